#include "interop/remoting/proxies/type_names.h"

namespace cilbridge::remoting {

types::Type* findTypeByName(types::Assembly& assembly, std::string_view name) {
  size_t plus = name.find('+');
  const std::string_view outermost = name.substr(0, plus);
  const size_t dot = outermost.rfind('.');
  types::Type* type = dot == std::string_view::npos
                          ? assembly.findType({}, outermost)
                          : assembly.findType(outermost.substr(0, dot), outermost.substr(dot + 1));
  while (type != nullptr && plus != std::string_view::npos) {
    name.remove_prefix(plus + 1);
    plus = name.find('+');
    type = type->module()->findNestedType(*type, name.substr(0, plus));
  }
  return type;
}

}  // namespace cilbridge::remoting
