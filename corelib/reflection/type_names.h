#pragma once

#include <cstdint>
#include <string>

#include "runtime/types/type.h"

namespace cilbridge::corelib {

// System.TypeNameFormatFlags. With none of them, a name is Type.Name.
struct NameFormat {
  static constexpr uint32_t kNamespace = 0x1;
  static constexpr uint32_t kQualifiedArguments = 0x2;
  static constexpr uint32_t kAssembly = 0x4;
};

// A name in the grammar that Type.GetType reads.
std::string formatTypeName(types::Type& type, uint32_t format);

// "[A,B]".
std::string formatTypeArguments(types::TypeList arguments, uint32_t format);

}  // namespace cilbridge::corelib
