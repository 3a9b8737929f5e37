#include "metadata/image.h"

#include "metadata/attributes.h"
#include "metadata/error.h"
#include "metadata/file_bytes.h"
#include "metadata/growing_tables.h"
#include "metadata/pe_file.h"
#include "metadata/tables.h"

namespace cilbridge::metadata {
namespace {

constexpr std::string_view kGrowingMetadataVersion = "v4.0.30319";

// The row of a table that has at most one for each owner, or nil.
Token soleRow(const Tables& tables, Table table, Token owner) {
  const TokenRange rows = tables.rowsKeyedBy(table, owner);
  return rows.empty() ? Token() : rows[0];
}

// Properties and events hang from a row of a map table, which names the type.
TokenRange mappedMembers(const Tables& tables, Table mapTable, Table memberTable, Token typeDef) {
  const Token map = soleRow(tables, mapTable, typeDef);
  return map.isNil() ? TokenRange() : tables.members(memberTable, map);
}

}  // namespace

std::unique_ptr<Image> Image::open(const std::string& path) {
  return std::unique_ptr<Image>(new Image(path, std::make_unique<FileBytes>(path)));
}

std::unique_ptr<Image> Image::fromBytes(std::vector<uint8_t> bytes, std::string name) {
  return std::unique_ptr<Image>(new Image(std::move(name), std::make_unique<FileBytes>(std::move(bytes))));
}

Image::Image(std::string path, std::unique_ptr<FileBytes> bytes)
    : path_(std::move(path)),
      bytes_(std::move(bytes)),
      pe_(std::make_unique<PeFile>(bytes_->bytes(), path_)),
      tables_(std::make_unique<Tables>(metadataBytes(), path_)) {}

std::unique_ptr<Image> Image::makeGrowing(std::string name) {
  return std::unique_ptr<Image>(new Image(std::move(name)));
}

Image::Image(std::string name)
    : path_(std::move(name)),
      growth_(std::make_unique<GrowingTables>()),
      tables_(std::make_unique<Tables>(*growth_, path_)) {}

Image::~Image() = default;

Blob Image::bytes() const { return growth_ ? Blob() : bytes_->bytes(); }
uint16_t Image::machine() const { return pe_ ? pe_->machine() : 0; }
bool Image::isPe32Plus() const { return pe_ && pe_->isPe32Plus(); }
bool Image::isReadyToRun() const { return pe_ && pe_->isReadyToRun(); }
uint32_t Image::cliFlags() const { return pe_ ? pe_->cliHeader().flags : 0; }
std::string_view Image::metadataVersion() const { return pe_ ? tables_->streams().version() : kGrowingMetadataVersion; }
Blob Image::metadataBytes() const { return pe_ ? pe_->bytesOf(pe_->cliHeader().metadata, "the metadata") : Blob(); }
uint32_t Image::rowCount(Table table) const { return tables_->rowCount(table); }

Token Image::entryPoint() const {
  const Token token(pe_ ? pe_->cliHeader().entryPointToken : 0);
  if ((cliFlags() & CliFlags::kNativeEntryPoint) != 0 || token.isNil()) return {};
  tables_->check(token, token.table() == Table::File ? Table::File : Table::MethodDef);
  return token;
}

Blob Image::dataAt(uint32_t rva, uint32_t size) const {
  return growth_ ? growth_->data(rva, size) : pe_->bytesOf({rva, size}, "a field's data");
}

MethodBody Image::methodBody(Token methodDef) const {
  const uint32_t rva = tables_->row(methodDef, Table::MethodDef).number();
  if (rva == 0) failBadImage(path_, fmt::format("method 0x{:08X} has no body", methodDef.value));
  if (growth_) return growth_->body(rva);
  return readMethodBody(pe_->bytesFrom(rva, "a method's body"), path_);
}

Blob Image::resourceData(Token manifestResource) const {
  const ManifestResourceRow resource = this->manifestResource(manifestResource);
  if (!pe_ || !resource.implementation.isNil())
    failBadImage(path_, fmt::format("resource {} is not embedded", resource.name));
  BlobReader reader(pe_->bytesOf(pe_->cliHeader().resources, "the resource data"), path_);
  reader.readBytes(resource.offset);
  return reader.readBytes(reader.read<uint32_t>());
}

Token Image::findResource(std::string_view name) const {
  for (const Token resource : rows(Table::ManifestResource)) {
    if (manifestResource(resource).name == name) return resource;
  }
  return {};
}

std::u16string Image::userString(Token token) const {
  if (token.table() != Table::UserString)
    failBadImage(path_, fmt::format("token 0x{:08X} is not a string", token.value));
  // The odd last byte is a hint for sorting, not text.
  const Blob bytes = growth_ ? growth_->heapEntry(token.row()) : tables_->streams().userString(token.row());
  std::u16string text(bytes.size() / sizeof(char16_t), u'\0');
  std::memcpy(text.data(), bytes.data(), text.size() * sizeof(char16_t));
  return text;
}

TypeName Image::typeName(Token type) const {
  const auto nameOf = [](const auto& row) { return TypeName{row.typeNamespace, row.name}; };
  switch (type.table()) {
    case Table::TypeRef: return nameOf(typeRef(type));
    case Table::ExportedType: return nameOf(exportedType(type));
    default: return nameOf(typeDef(type));
  }
}

TokenRange Image::fieldsOf(Token typeDef) const { return tables_->members(Table::Field, typeDef); }
TokenRange Image::methodsOf(Token typeDef) const { return tables_->members(Table::MethodDef, typeDef); }
TokenRange Image::paramsOf(Token methodDef) const { return tables_->members(Table::Param, methodDef); }

TokenRange Image::propertiesOf(Token typeDef) const {
  return mappedMembers(*tables_, Table::PropertyMap, Table::Property, typeDef);
}

TokenRange Image::eventsOf(Token typeDef) const {
  return mappedMembers(*tables_, Table::EventMap, Table::Event, typeDef);
}

Token Image::ownerOf(Token member) const {
  const Token owner = tables_->listOwner(member);
  if (owner.table() != Table::PropertyMap && owner.table() != Table::EventMap) return owner;
  const Token type = tables_->row(owner, owner.table()).token();
  tables_->check(type, Table::TypeDef);
  return type;
}

TokenRange Image::customAttributesOf(Token parent) const {
  return tables_->rowsKeyedBy(Table::CustomAttribute, parent);
}
TokenRange Image::interfaceImplsOf(Token typeDef) const { return tables_->rowsKeyedBy(Table::InterfaceImpl, typeDef); }
TokenRange Image::methodImplsOf(Token typeDef) const { return tables_->rowsKeyedBy(Table::MethodImpl, typeDef); }

TokenRange Image::genericParamsOf(Token typeOrMethodDef) const {
  return tables_->rowsKeyedBy(Table::GenericParam, typeOrMethodDef);
}

TokenRange Image::constraintsOf(Token genericParam) const {
  return tables_->rowsKeyedBy(Table::GenericParamConstraint, genericParam);
}

TokenRange Image::semanticsOf(Token propertyOrEvent) const {
  return tables_->rowsKeyedBy(Table::MethodSemantics, propertyOrEvent);
}

std::optional<ConstantRow> Image::constantOf(Token fieldParamOrProperty) const {
  const Token row = soleRow(*tables_, Table::Constant, fieldParamOrProperty);
  return row.isNil() ? std::nullopt : std::optional(constant(row));
}

std::optional<ClassLayoutRow> Image::classLayoutOf(Token typeDef) const {
  const Token row = soleRow(*tables_, Table::ClassLayout, typeDef);
  return row.isNil() ? std::nullopt : std::optional(classLayout(row));
}

std::optional<uint32_t> Image::fieldOffsetOf(Token field) const {
  const Token row = soleRow(*tables_, Table::FieldLayout, field);
  return row.isNil() ? std::nullopt : std::optional(fieldLayout(row).offset);
}

std::optional<uint32_t> Image::fieldRvaOf(Token field) const {
  const Token row = soleRow(*tables_, Table::FieldRva, field);
  return row.isNil() ? std::nullopt : std::optional(fieldRva(row).rva);
}

std::optional<Blob> Image::marshalDescriptorOf(Token fieldOrParam) const {
  const Token row = soleRow(*tables_, Table::FieldMarshal, fieldOrParam);
  return row.isNil() ? std::nullopt : std::optional(fieldMarshal(row).nativeType);
}

std::optional<ImplMapRow> Image::implMapOf(Token methodDef) const {
  const Token row = soleRow(*tables_, Table::ImplMap, methodDef);
  return row.isNil() ? std::nullopt : std::optional(implMap(row));
}

Token Image::enclosingTypeOf(Token typeDef) const {
  const Token row = soleRow(*tables_, Table::NestedClass, typeDef);
  return row.isNil() ? Token() : nestedClass(row).enclosing;
}

std::vector<Token> Image::nestedTypesOf(Token typeDef) const {
  if (growth_) {
    const TokenRange nested = growth_->rowsOf(Table::TypeDef, typeDef);
    return {nested.begin(), nested.end()};
  }
  std::vector<Token> nestedTypes;
  for (const Token token : rows(Table::NestedClass)) {
    const NestedClassRow row = nestedClass(token);
    if (row.enclosing == typeDef) nestedTypes.push_back(row.nested);
  }
  return nestedTypes;
}

}  // namespace cilbridge::metadata
