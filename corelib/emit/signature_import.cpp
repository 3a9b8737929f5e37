#include "corelib/emit/signature_import.h"

#include <algorithm>
#include <array>

#include "metadata/compressed.h"
#include "metadata/growing_tables.h"
#include "metadata/image.h"

namespace cilbridge::corelib {
namespace {

using metadata::ElementType;
using metadata::Table;
using metadata::Token;

// Copies a signature's bytes as they are, except for its tokens.
class SignatureImport {
 public:
  SignatureImport(types::Module& target, types::Module& source, metadata::Blob signature)
      : target_(target), source_(source), reader_(source.image().signatureReader(signature)), uncopied_(signature) {}

  std::vector<uint8_t> member() {
    if (reader_.peekConvention() == metadata::CallingConvention::Field) {
      reader_.readFieldHeader();
      type(0);
    } else {
      method(0);
    }
    return finish();
  }

 private:
  std::vector<uint8_t> finish() {
    copyWhatWasRead();
    return std::move(bytes_);
  }

  void copyWhatWasRead() {
    bytes_.insert(bytes_.end(), uncopied_.begin(), uncopied_.end() - std::ssize(reader_.rest()));
    uncopied_ = reader_.rest();
  }

  void method(uint32_t depth) { typeList(reader_.readMethodHeader().parameterCount + 1, depth); }

  void typeList(uint32_t count, uint32_t depth) {
    for (uint32_t i = 0; i < count; ++i) type(depth);
  }

  void type(uint32_t depth) {
    reader_.checkDepth(++depth);
    switch (reader_.readElementType()) {
      case ElementType::Class:
      case ElementType::ValueType: token(depth); break;
      case ElementType::CModReqd:
      case ElementType::CModOpt: token(depth); [[fallthrough]];
      case ElementType::Ptr:
      case ElementType::ByRef:
      case ElementType::SzArray:
      case ElementType::Sentinel: type(depth); break;
      case ElementType::Var:
      case ElementType::MVar: reader_.readCompressed(); break;
      case ElementType::Array:
        type(depth);
        reader_.readArrayShape();
        break;
      case ElementType::GenericInst:
        type(depth);
        typeList(reader_.readCount(), depth);
        break;
      case ElementType::FnPtr: method(depth); break;
      default: break;
    }
  }

  // II.23.2.8.
  void token(uint32_t depth) {
    constexpr std::array kTables = {Table::TypeDef, Table::TypeRef, Table::TypeSpec};
    constexpr uint32_t kTagBits = 2;
    copyWhatWasRead();
    const Token imported = importType(reader_.readTypeToken(), depth);
    uncopied_ = reader_.rest();
    const auto tag = std::find(kTables.begin(), kTables.end(), imported.table()) - kTables.begin();
    metadata::appendCompressed(bytes_, imported.row() << kTagBits | static_cast<uint32_t>(tag));
  }

  Token importType(Token type, uint32_t depth) {
    reader_.checkDepth(++depth);
    const metadata::Image& image = source_.image();
    metadata::GrowingTables& tables = *target_.image().growth();
    if (type.table() == Table::TypeSpec) {
      SignatureImport specification(target_, source_, image.typeSpec(type).signature);
      specification.type(depth);
      return tables.intern(Table::TypeSpec, {specification.finish()});
    }
    const Token scope =
        type.table() == Table::TypeDef ? image.enclosingTypeOf(type) : image.typeRef(type).resolutionScope;
    const metadata::TypeName name = image.typeName(type);
    return tables.intern(Table::TypeRef, {importScope(scope, depth), name.name, name.typeNamespace});
  }

  Token importScope(Token scope, uint32_t depth) {
    if (scope.table() == Table::TypeDef || scope.table() == Table::TypeRef) return importType(scope, depth);
    return scopeOf(target_, scope.table() == Table::AssemblyRef ? source_.resolveAssembly(scope) : source_.assembly());
  }

  types::Module& target_;
  types::Module& source_;
  metadata::SignatureReader reader_;
  metadata::Blob uncopied_;
  std::vector<uint8_t> bytes_;
};

}  // namespace

Token scopeOf(types::Module& target, types::Assembly& assembly) {
  return &assembly == &target.assembly() ? Token(Table::Module, 1) : target.referTo(assembly);
}

std::vector<uint8_t> importSignature(types::Module& target, types::Module& source, metadata::Blob signature) {
  if (&target == &source) return {signature.begin(), signature.end()};
  return SignatureImport(target, source, signature).member();
}

}  // namespace cilbridge::corelib
