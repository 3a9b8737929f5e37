#pragma once

#include <string_view>
#include <vector>

#include "runtime/types/method.h"

namespace cilbridge::types {

// Makes new methods. The caller holds the loader lock and remembers the result.
class MethodFactory {
 public:
  static Method& defined(Type& owner, metadata::Token token);
  static Method& instantiation(LoadContext& context, Method& generic, TypeList keptArguments);
  static Method& synthetic(LoadContext& context, Type& owner, MethodKind kind, std::string_view name,
                           const Signature& signature);
  static std::vector<Method*> ofArray(Type& array);  // ECMA-335 II.14.2

 private:
  static Method& allocate(LoadContext& context, Type& owner, MethodKind kind);
  static Method& copy(LoadContext& context, Type& owner, Method& original);
};

}  // namespace cilbridge::types
