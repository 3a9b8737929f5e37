#include "interop/remoting/proxies/type_references.h"

#include "metadata/assembly_name.h"
#include "metadata/compressed.h"
#include "metadata/image.h"
#include "metadata/signature.h"
#include "runtime/types/type_system.h"

namespace cilbridge::remoting {
namespace {

using metadata::ElementType;
using metadata::Table;
using metadata::Token;

void appendElement(Bytes& out, ElementType element) { out.push_back(static_cast<uint8_t>(element)); }

void appendToken(Bytes& out, Token token) {
  metadata::appendCompressed(out, TypeReferences::typeDefOrRef(token).value);
}

// ECMA-335 II.23.2.16: these must be written as their element type alone.
std::optional<ElementType> shortFormOf(types::Type& type) {
  if (&type == &type.system().core(types::CoreType::Object)) return ElementType::Object;
  if (&type == &type.system().core(types::CoreType::String)) return ElementType::String;
  if (type.isPrimitive()) return type.elementType();
  return std::nullopt;
}

}  // namespace

// Copies a signature from its own module, with tokens of the new image in place of that module's.
class TypeReferences::SignatureCopy {
 public:
  SignatureCopy(TypeReferences& references, types::Method& method, types::TypeList typeArguments)
      : references_(references),
        module_(*method.module()),
        typeArguments_(typeArguments),
        in_(module_.image().methodDef(method.token()).signature) {}

  Bytes run() && {
    copyMethod(0);
    return std::move(out_);
  }

 private:
  template <class Read>
  auto verbatim(Read read) {
    const metadata::Blob before = in_.rest();
    auto result = read();
    out_.insert(out_.end(), before.begin(), before.end() - static_cast<ptrdiff_t>(in_.rest().size()));
    return result;
  }
  uint32_t copyCompressed() {
    return verbatim([&] { return in_.readCompressed(); });
  }
  void copyToken() { appendToken(out_, references_.typeRefOf(module_.resolveType(in_.readTypeToken()).definition())); }

  void copyMethod(uint32_t depth) {
    const auto header = verbatim([&] { return in_.readMethodHeader(); });
    for (uint32_t i = 0; i <= header.parameterCount; ++i) copyType(depth + 1);
  }

  void copyType(uint32_t depth) {
    in_.checkDepth(depth);
    const ElementType element = in_.readElementType();
    if (element == ElementType::Var && !typeArguments_.empty()) {
      const uint32_t index = in_.readCompressed();
      if (index >= typeArguments_.size()) in_.reject("a signature names a type parameter that does not exist");
      return references_.appendType(out_, *typeArguments_[index]);
    }
    appendElement(out_, element);
    switch (element) {
      case ElementType::Class:
      case ElementType::ValueType: copyToken(); break;
      case ElementType::Var:
      case ElementType::MVar: copyCompressed(); break;
      case ElementType::CModReqd:
      case ElementType::CModOpt: copyToken(); [[fallthrough]];
      case ElementType::Ptr:
      case ElementType::ByRef:
      case ElementType::SzArray:
      case ElementType::Sentinel: copyType(depth + 1); break;
      case ElementType::Array:
        copyType(depth + 1);
        verbatim([&] { return in_.readArrayShape(); });
        break;
      case ElementType::GenericInst:
        copyType(depth + 1);
        for (uint32_t count = copyCompressed(); count > 0; --count) copyType(depth + 1);
        break;
      case ElementType::FnPtr: copyMethod(depth); break;
      default: break;
    }
  }

  TypeReferences& references_;
  types::Module& module_;
  types::TypeList typeArguments_;
  metadata::SignatureReader in_;
  Bytes out_;
};

ImageWriter::Column TypeReferences::typeDefOrRef(Token token) {
  return ImageWriter::coded(token, {Table::TypeDef, Table::TypeRef, Table::TypeSpec});
}

Token TypeReferences::tokenOf(types::Type& type) {
  if (type.typeArguments().empty()) return typeRefOf(type);
  Token& token = typeSpecs_[&type];
  if (token.isNil()) {
    Bytes signature;
    appendType(signature, type);
    token = image_.addRow(Table::TypeSpec, {image_.blob(signature)});
  }
  return token;
}

Bytes TypeReferences::signatureOf(types::Method& method, types::TypeList typeArguments) {
  return SignatureCopy(*this, method, typeArguments).run();
}

Token TypeReferences::assemblyRefOf(types::Assembly& assembly) {
  Token& token = assemblyRefs_[&assembly];
  if (token.isNil()) {
    const metadata::AssemblyName& name = assembly.name();
    const metadata::Version version = name.version.value_or(metadata::Version{});
    const auto key = name.publicKeyToken ? image_.blob(*name.publicKeyToken) : image_.blob({});
    token = image_.addRow(Table::AssemblyRef,
                          {ImageWriter::u16(version.major), ImageWriter::u16(version.minor),
                           ImageWriter::u16(version.build), ImageWriter::u16(version.revision), ImageWriter::u32(0),
                           key, image_.string(name.name), image_.string(name.culture), image_.blob({})});
  }
  return token;
}

Token TypeReferences::typeRefOf(types::Type& definition) {
  Token& token = typeRefs_[&definition];
  if (token.isNil()) {
    types::Type* enclosing = definition.enclosingType();
    const Token scope = enclosing != nullptr ? typeRefOf(*enclosing) : assemblyRefOf(definition.module()->assembly());
    token =
        image_.addRow(Table::TypeRef,
                      {ImageWriter::coded(scope, {Table::Module, Table::ModuleRef, Table::AssemblyRef, Table::TypeRef}),
                       image_.string(definition.name()), image_.string(definition.nameSpace())});
  }
  return token;
}

// Type arguments are never pointers, byrefs or void.
void TypeReferences::appendType(Bytes& out, types::Type& closedType) {
  if (const auto element = shortFormOf(closedType)) return appendElement(out, *element);
  if (closedType.isArray()) {
    const bool isVector = closedType.kind() == types::TypeKind::Vector;
    appendElement(out, isVector ? ElementType::SzArray : ElementType::Array);
    appendType(out, *closedType.element());
    if (!isVector) out.insert(out.end(), {static_cast<uint8_t>(closedType.rank()), 0, 0});  // no sizes, no bounds
    return;
  }
  const types::TypeList arguments = closedType.typeArguments();
  if (!arguments.empty()) appendElement(out, ElementType::GenericInst);
  appendElement(out, closedType.isValueType() ? ElementType::ValueType : ElementType::Class);
  appendToken(out, typeRefOf(closedType.definition()));
  if (!arguments.empty()) metadata::appendCompressed(out, arguments.size());
  for (types::Type* argument : arguments) appendType(out, *argument);
}

}  // namespace cilbridge::remoting
