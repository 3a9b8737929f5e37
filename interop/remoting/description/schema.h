#pragma once

#include "interop/remoting/description/description.h"

namespace cilbridge::remoting {

struct Schema {
  std::string text;                    // a .capnp file
  std::vector<std::string> omissions;  // the members that it cannot express, each with the reason
};

Schema toSchema(const Description& description);

}  // namespace cilbridge::remoting
