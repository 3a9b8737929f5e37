#include "runtime/types/load_errors.h"

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

using metadata::ElementType;

namespace {

// Writes a signature from its tokens alone, since the types that it names may be missing too.
class SignatureWriter {
 public:
  SignatureWriter(const Module& module, metadata::Blob blob)
      : module_(module), reader_(module.image().signatureReader(blob)) {}

  std::string method(std::string_view name, uint32_t depth = 0) {
    const uint32_t count = reader_.readMethodHeader().parameterCount;
    const std::string result = type(depth);
    return fmt::format("{} {}({})", result, name, list(count, ", ", depth));
  }

 private:
  std::string type(uint32_t depth) {
    reader_.checkDepth(++depth);
    reader_.skipIf(ElementType::Sentinel);
    reader_.skipCustomModifiers();
    switch (const ElementType element = reader_.readElementType()) {
      case ElementType::Class:
      case ElementType::ValueType: return named(reader_.readTypeToken());
      case ElementType::String: return "System.String";
      case ElementType::Object: return "System.Object";
      case ElementType::Var: return fmt::format("!{}", reader_.readCompressed());
      case ElementType::MVar: return fmt::format("!!{}", reader_.readCompressed());
      case ElementType::Ptr: return type(depth) + "*";
      case ElementType::ByRef: return type(depth) + " ByRef";
      case ElementType::SzArray: return type(depth) + "[]";
      case ElementType::Array: return array(depth);
      case ElementType::GenericInst: return instantiation(depth);
      case ElementType::FnPtr: return method("", depth);
      default: return std::string(module_.loadContext().system().primitive(element).name());
    }
  }

  std::string named(metadata::Token token) const {
    if (token.table() == metadata::Table::TypeSpec) return "?";
    const metadata::TypeName name = module_.image().typeName(token);
    return qualifiedName(name.typeNamespace, name.name);
  }

  std::string array(uint32_t depth) {
    const std::string element = type(depth);
    const uint32_t rank = reader_.readArrayShape().rank;
    return fmt::format("{}[{}]", element, std::string(rank > 0 ? rank - 1 : 0, ','));
  }

  std::string instantiation(uint32_t depth) {
    const metadata::GenericInstHeader header = reader_.readGenericInstHeader();
    return fmt::format("{}<{}>", named(header.genericType), list(header.argumentCount, ",", depth));
  }

  std::string list(uint32_t count, std::string_view separator, uint32_t depth) {
    std::string text;
    for (uint32_t i = 0; i < count; ++i) text.append(i == 0 ? "" : separator).append(type(depth));
    return text;
  }

  const Module& module_;
  metadata::SignatureReader reader_;
};

std::string assemblyNameOf(const Type& type) { return type.module()->assembly().name().displayName(); }

// Without type arguments, whose size may be the very fault.
std::string plainNameOf(const Type& type) { return qualifiedName(type.nameSpace(), type.name()); }

}  // namespace

std::string qualifiedName(std::string_view nameSpace, std::string_view name) {
  return nameSpace.empty() ? std::string(name) : fmt::format("{}.{}", nameSpace, name);
}

void failTypeLoad(const Type& type, std::string_view cause) {
  const std::string name = plainNameOf(type);
  throw Error(ErrorKind::TypeLoad,
              fmt::format("Could not load type '{}' from assembly '{}' because {}.", name, assemblyNameOf(type), cause),
              name);
}

void failMissingType(const Assembly& assembly, std::string_view nameSpace, std::string_view name) {
  const std::string full = qualifiedName(nameSpace, name);
  throw Error(ErrorKind::TypeLoad,
              fmt::format("Could not load type '{}' from assembly '{}'.", full, assembly.name().displayName()), full);
}

void failBadMethod(const Type& type, std::string_view method, std::string_view complaint) {
  const std::string name = plainNameOf(type);
  throw Error(
      ErrorKind::TypeLoad,
      fmt::format("Method '{}' on type '{}' from assembly '{}' {}.", method, name, assemblyNameOf(type), complaint),
      name);
}

void failUnimplemented(const Type& type, std::string_view method) {
  const std::string name = plainNameOf(type);
  throw Error(ErrorKind::TypeLoad,
              fmt::format("Method '{}' in type '{}' from assembly '{}' does not have an implementation.", method, name,
                          assemblyNameOf(type)),
              name);
}

void failMissingMethod(Type& owner, std::string_view name, const Module& referrer, metadata::Blob signature) {
  fail(ErrorKind::MissingMethod, "Method not found: '{}'.",
       SignatureWriter(referrer, signature).method(qualifiedName(plainNameOf(owner), name)));
}

void failMissingField(Type& owner, std::string_view name) {
  fail(ErrorKind::MissingField, "Field not found: '{}.{}'.", plainNameOf(owner), name);
}

}  // namespace cilbridge::types
