#include "corelib/reflection/type_names.h"

#include <string_view>

#include "metadata/assembly_name.h"
#include "runtime/types/module.h"
#include "runtime/types/signature.h"

namespace cilbridge::corelib {
namespace {

using types::Type;
using types::TypeKind;

std::string escaped(std::string_view text, std::string_view reserved) {
  std::string result;
  for (const char character : text) {
    if (reserved.find(character) != std::string_view::npos) result += '\\';
    result += character;
  }
  return result;
}

std::string escapedIdentifier(std::string_view text) { return escaped(text, ",[]&*+\\"); }

std::string assemblyNameOf(Type& type) { return type.module()->assembly().name().displayName(); }

std::string nestedName(Type& definition) {
  std::string result;
  if (Type* enclosing = definition.enclosingType()) result = nestedName(enclosing->definition()) + '+';
  if (!definition.nameSpace().empty()) result += escapedIdentifier(definition.nameSpace()) + '.';
  return result + escapedIdentifier(definition.name());
}

std::string definedTypeName(Type& type, uint32_t format) {
  if ((format & NameFormat::kNamespace) == 0) return escapedIdentifier(type.definition().name());
  std::string result = nestedName(type.definition());
  // Only Type.ToString() shows a definition's parameters.
  const bool showsArguments = !type.isGenericDefinition() || format == NameFormat::kNamespace;
  if (showsArguments && !type.typeArguments().empty()) result += formatTypeArguments(type.typeArguments(), format);
  return result;
}

std::string functionPointerName(const types::Signature& signature, uint32_t format) {
  if ((format & NameFormat::kNamespace) == 0) return {};
  std::string result = formatTypeName(*signature.returnType, format) + '(';
  std::string_view separator;
  for (Type* parameter : signature.parameters) {
    result += separator;
    result += formatTypeName(*parameter, format);
    separator = ", ";
  }
  return result + ')';
}

std::string arraySuffix(uint32_t rank) { return rank == 1 ? "[*]" : '[' + std::string(rank - 1, ',') + ']'; }

std::string nameWithoutAssembly(Type& type, uint32_t format) {
  switch (type.kind()) {
    case TypeKind::Vector: return nameWithoutAssembly(*type.element(), format) + "[]";
    case TypeKind::Array: return nameWithoutAssembly(*type.element(), format) + arraySuffix(type.rank());
    case TypeKind::Pointer: return nameWithoutAssembly(*type.element(), format) + '*';
    case TypeKind::ByRef: return nameWithoutAssembly(*type.element(), format) + '&';
    case TypeKind::FunctionPointer: return functionPointerName(type.pointedSignature(), format);
    case TypeKind::TypeParameter:
    case TypeKind::MethodParameter: return escapedIdentifier(type.name());
    default: return definedTypeName(type, format);
  }
}

std::string typeArgumentName(Type& argument, uint32_t format) {
  if ((format & NameFormat::kQualifiedArguments) == 0 || argument.isGenericParameter()) {
    return nameWithoutAssembly(argument, format & NameFormat::kNamespace);
  }
  std::string result = '[' + nameWithoutAssembly(argument, NameFormat::kNamespace | NameFormat::kQualifiedArguments);
  if (argument.module() != nullptr) result += ", " + escaped(assemblyNameOf(argument), "]");
  return result + ']';
}

}  // namespace

std::string formatTypeName(Type& type, uint32_t format) {
  std::string result = nameWithoutAssembly(type, format & ~NameFormat::kAssembly);
  if ((format & NameFormat::kAssembly) != 0 && type.module() != nullptr) result += ", " + assemblyNameOf(type);
  return result;
}

std::string formatTypeArguments(types::TypeList arguments, uint32_t format) {
  std::string result = "[";
  for (Type* argument : arguments) {
    if (result.size() > 1) result += ',';
    result += typeArgumentName(*argument, format);
  }
  return result + ']';
}

}  // namespace cilbridge::corelib
