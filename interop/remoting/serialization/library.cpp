#include "interop/remoting/serialization/library.h"

#include "metadata/assembly_name.h"
#include "metadata/attributes.h"
#include "metadata/error.h"
#include "runtime/types/method.h"
#include "runtime/types/type_system.h"

namespace cilbridge::remoting {

types::Type& libraryType(vm::Thread& thread, std::string_view name, types::TypeList arguments) {
  types::Assembly& library = thread.types().defaultContext().bind({.name = std::string(kLibraryName)});
  types::Type* type = library.findType(kLibraryName, name);
  if (type == nullptr) fail(ErrorKind::TypeLoad, "Cilbridge.dll has no type {}", name);
  return (arguments.empty() ? *type : type->instantiate(arguments)).load();
}

types::Method& libraryMethod(types::Type& type, std::string_view name) {
  types::Method* method = type.findMethod(name);
  if (method == nullptr) fail(ErrorKind::MissingMethod, "{} has no method {}", type.displayName(), name);
  return *method;
}

std::string definitionNameOf(types::Type& type) {
  types::Type& definition = type.definition();
  const std::string name(definition.name());
  if (types::Type* outer = definition.enclosingType()) return definitionNameOf(*outer) + "+" + name;
  return definition.nameSpace().empty() ? name : std::string(definition.nameSpace()) + "." + name;
}

bool isFrameworkType(types::Type& type) { return type.module() != nullptr && type.module()->assembly().isFramework(); }

bool isFrameworkType(types::Type& type, std::string_view nameSpace, std::string_view name) {
  return type.definition().name() == name && type.definition().nameSpace() == nameSpace && isFrameworkType(type);
}

bool isPublic(const types::Method& method) {
  using metadata::MethodAttributes;
  return (method.attributes() & MethodAttributes::kMemberAccessMask) == MethodAttributes::kPublic;
}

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
