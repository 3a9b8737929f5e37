// Image's row decoders. A braced list is evaluated from left to right, which is the order of the columns.
#include "metadata/image.h"
#include "metadata/tables.h"

namespace cilbridge::metadata {
namespace {

Version readVersion(Tables::Cursor& row) {
  const auto part = [&row] { return static_cast<uint16_t>(row.number()); };
  return {part(), part(), part(), part()};
}

}  // namespace

ModuleRow Image::module() const {
  auto row = tables_->row({Table::Module, 1}, Table::Module);
  row.number();  // Generation, reserved
  return {row.string(), row.guid()};
}

AssemblyRow Image::assembly() const {
  if (!isAssembly()) failBadImage(path_, "it is a module with no assembly manifest");
  auto row = tables_->row({Table::Assembly, 1}, Table::Assembly);
  return {row.number(), readVersion(row), row.number(), row.blob(), row.string(), row.string()};
}

TypeRefRow Image::typeRef(Token token) const {
  auto row = tables_->row(token, Table::TypeRef);
  return {row.token(), row.string(), row.string()};
}

TypeDefRow Image::typeDef(Token token) const {
  auto row = tables_->row(token, Table::TypeDef);
  return {row.number(), row.string(), row.string(), row.token()};
}

FieldRow Image::field(Token token) const {
  auto row = tables_->row(token, Table::Field);
  return {row.number(), row.string(), row.blob()};
}

MethodDefRow Image::methodDef(Token token) const {
  auto row = tables_->row(token, Table::MethodDef);
  return {row.number(), row.number(), row.number(), row.string(), row.blob()};
}

uint32_t Image::methodFlags(Token token) const {
  auto row = tables_->row(token, Table::MethodDef);
  return MethodDefRow{row.number(), row.number(), row.number()}.flags;
}

ParamRow Image::param(Token token) const {
  auto row = tables_->row(token, Table::Param);
  return {row.number(), row.number(), row.string()};
}

InterfaceImplRow Image::interfaceImpl(Token token) const {
  auto row = tables_->row(token, Table::InterfaceImpl);
  return {row.token(), row.token()};
}

MemberRefRow Image::memberRef(Token token) const {
  auto row = tables_->row(token, Table::MemberRef);
  return {row.token(), row.string(), row.blob()};
}

ConstantRow Image::constant(Token token) const {
  auto row = tables_->row(token, Table::Constant);
  return {static_cast<ElementType>(static_cast<uint8_t>(row.number())), row.token(), row.blob()};
}

CustomAttributeRow Image::customAttribute(Token token) const {
  auto row = tables_->row(token, Table::CustomAttribute);
  return {row.token(), row.token(), row.blob()};
}

FieldMarshalRow Image::fieldMarshal(Token token) const {
  auto row = tables_->row(token, Table::FieldMarshal);
  return {row.token(), row.blob()};
}

DeclSecurityRow Image::declSecurity(Token token) const {
  auto row = tables_->row(token, Table::DeclSecurity);
  return {row.number(), row.token(), row.blob()};
}

ClassLayoutRow Image::classLayout(Token token) const {
  auto row = tables_->row(token, Table::ClassLayout);
  return {row.number(), row.number(), row.token()};
}

FieldLayoutRow Image::fieldLayout(Token token) const {
  auto row = tables_->row(token, Table::FieldLayout);
  return {row.number(), row.token()};
}

StandAloneSigRow Image::standAloneSig(Token token) const {
  auto row = tables_->row(token, Table::StandAloneSig);
  return {row.blob()};
}

EventRow Image::event(Token token) const {
  auto row = tables_->row(token, Table::Event);
  return {row.number(), row.string(), row.token()};
}

PropertyRow Image::property(Token token) const {
  auto row = tables_->row(token, Table::Property);
  return {row.number(), row.string(), row.blob()};
}

MethodSemanticsRow Image::methodSemantics(Token token) const {
  auto row = tables_->row(token, Table::MethodSemantics);
  return {row.number(), row.token(), row.token()};
}

MethodImplRow Image::methodImpl(Token token) const {
  auto row = tables_->row(token, Table::MethodImpl);
  return {row.token(), row.token(), row.token()};
}

ModuleRefRow Image::moduleRef(Token token) const {
  auto row = tables_->row(token, Table::ModuleRef);
  return {row.string()};
}

TypeSpecRow Image::typeSpec(Token token) const {
  auto row = tables_->row(token, Table::TypeSpec);
  return {row.blob()};
}

ImplMapRow Image::implMap(Token token) const {
  auto row = tables_->row(token, Table::ImplMap);
  return {row.number(), row.token(), row.string(), row.token()};
}

FieldRvaRow Image::fieldRva(Token token) const {
  auto row = tables_->row(token, Table::FieldRva);
  return {row.number(), row.token()};
}

AssemblyRefRow Image::assemblyRef(Token token) const {
  auto row = tables_->row(token, Table::AssemblyRef);
  return {readVersion(row), row.number(), row.blob(), row.string(), row.string(), row.blob()};
}

FileRow Image::file(Token token) const {
  auto row = tables_->row(token, Table::File);
  return {row.number(), row.string(), row.blob()};
}

ExportedTypeRow Image::exportedType(Token token) const {
  auto row = tables_->row(token, Table::ExportedType);
  return {row.number(), row.number(), row.string(), row.string(), row.token()};
}

ManifestResourceRow Image::manifestResource(Token token) const {
  auto row = tables_->row(token, Table::ManifestResource);
  return {row.number(), row.number(), row.string(), row.token()};
}

NestedClassRow Image::nestedClass(Token token) const {
  auto row = tables_->row(token, Table::NestedClass);
  return {row.token(), row.token()};
}

GenericParamRow Image::genericParam(Token token) const {
  auto row = tables_->row(token, Table::GenericParam);
  return {row.number(), row.number(), row.token(), row.string()};
}

MethodSpecRow Image::methodSpec(Token token) const {
  auto row = tables_->row(token, Table::MethodSpec);
  return {row.token(), row.blob()};
}

GenericParamConstraintRow Image::genericParamConstraint(Token token) const {
  auto row = tables_->row(token, Table::GenericParamConstraint);
  return {row.token(), row.token()};
}

}  // namespace cilbridge::metadata
