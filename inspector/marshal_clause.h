#pragma once

#include <string>

#include "metadata/image.h"

namespace cilbridge::inspector {

// "marshal(lpwstr)" (ECMA-335 II.7.4); empty if the field or parameter has no descriptor.
std::string marshalClause(const metadata::Image& image, metadata::Token fieldOrParam);

}  // namespace cilbridge::inspector
