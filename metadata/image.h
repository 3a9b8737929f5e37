#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metadata/blob.h"
#include "metadata/method_body.h"
#include "metadata/rows.h"
#include "metadata/signature.h"
#include "metadata/token.h"

namespace cilbridge::metadata {

class FileBytes;
class GrowingTables;
class PeFile;
class Tables;

struct TypeName {
  std::string_view typeNamespace;
  std::string_view name;

  bool operator==(const TypeName&) const = default;
};

// One managed module, which any thread may use. Rows are decoded on demand and point into the image.
// Every method checks its arguments and what it reads, and throws BadImage with the file's name.
class Image {
 public:
  // Maps the file. Throws FileNotFound, FileLoad if it cannot be read, or BadImage.
  static std::unique_ptr<Image> open(const std::string& path);
  // `name` stands in for the path in errors.
  static std::unique_ptr<Image> fromBytes(std::vector<uint8_t> bytes, std::string name);
  // A module with no file, and as yet no rows: they are added through growth().
  static std::unique_ptr<Image> makeGrowing(std::string name);

  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  GrowingTables* growth() const { return growth_.get(); }  // null unless it was made to grow

  // The file and its headers. A growing image has empty ones.
  const std::string& path() const { return path_; }
  Blob bytes() const;
  uint16_t machine() const;
  bool isPe32Plus() const;
  bool isReadyToRun() const;
  uint32_t cliFlags() const;
  std::string_view metadataVersion() const;  // "v4.0.30319"
  Blob metadataBytes() const;
  Token entryPoint() const;  // a MethodDef or File; nil in a library
  Guid mvid() const { return module().mvid; }
  bool isAssembly() const { return rowCount(Table::Assembly) != 0; }

  // Data. It is read-only memory.
  Blob dataAt(uint32_t rva, uint32_t size) const;
  MethodBody methodBody(Token methodDef) const;     // the method's RVA must not be 0
  Blob resourceData(Token manifestResource) const;  // the resource must be embedded
  Token findResource(std::string_view name) const;  // nil if there is none
  std::u16string userString(Token token) const;
  SignatureReader signatureReader(Blob signature) const { return SignatureReader(signature, path_); }

  // Tables. A row's method takes a token of that table.
  uint32_t rowCount(Table table) const;
  TokenRange rows(Table table) const { return {table, 1, rowCount(table) + 1}; }
  bool contains(Token token) const { return !token.isNil() && token.row() <= rowCount(token.table()); }

  ModuleRow module() const;
  AssemblyRow assembly() const;
  TypeRefRow typeRef(Token token) const;
  TypeDefRow typeDef(Token token) const;
  FieldRow field(Token token) const;
  MethodDefRow methodDef(Token token) const;
  uint32_t methodFlags(Token token) const;  // the same row's, without touching the heaps
  ParamRow param(Token token) const;
  InterfaceImplRow interfaceImpl(Token token) const;
  MemberRefRow memberRef(Token token) const;
  ConstantRow constant(Token token) const;
  CustomAttributeRow customAttribute(Token token) const;
  FieldMarshalRow fieldMarshal(Token token) const;
  DeclSecurityRow declSecurity(Token token) const;
  ClassLayoutRow classLayout(Token token) const;
  FieldLayoutRow fieldLayout(Token token) const;
  StandAloneSigRow standAloneSig(Token token) const;
  EventRow event(Token token) const;
  PropertyRow property(Token token) const;
  MethodSemanticsRow methodSemantics(Token token) const;
  MethodImplRow methodImpl(Token token) const;
  ModuleRefRow moduleRef(Token token) const;
  TypeSpecRow typeSpec(Token token) const;
  ImplMapRow implMap(Token token) const;
  FieldRvaRow fieldRva(Token token) const;
  AssemblyRefRow assemblyRef(Token token) const;
  FileRow file(Token token) const;
  ExportedTypeRow exportedType(Token token) const;
  ManifestResourceRow manifestResource(Token token) const;
  NestedClassRow nestedClass(Token token) const;
  GenericParamRow genericParam(Token token) const;
  MethodSpecRow methodSpec(Token token) const;
  GenericParamConstraintRow genericParamConstraint(Token token) const;

  // Of a TypeDef, TypeRef or ExportedType, without any enclosing type.
  TypeName typeName(Token type) const;

  // Members, in the order of declaration.
  TokenRange fieldsOf(Token typeDef) const;
  TokenRange methodsOf(Token typeDef) const;
  TokenRange propertiesOf(Token typeDef) const;
  TokenRange eventsOf(Token typeDef) const;
  TokenRange paramsOf(Token methodDef) const;
  // The TypeDef of a Field, MethodDef, Property or Event; the MethodDef of a Param.
  Token ownerOf(Token member) const;

  // Rows that belong to another row, found by binary search.
  TokenRange customAttributesOf(Token parent) const;
  TokenRange interfaceImplsOf(Token typeDef) const;
  TokenRange methodImplsOf(Token typeDef) const;
  TokenRange genericParamsOf(Token typeOrMethodDef) const;
  TokenRange constraintsOf(Token genericParam) const;
  TokenRange semanticsOf(Token propertyOrEvent) const;
  std::optional<ConstantRow> constantOf(Token fieldParamOrProperty) const;
  std::optional<ClassLayoutRow> classLayoutOf(Token typeDef) const;
  std::optional<uint32_t> fieldOffsetOf(Token field) const;
  std::optional<uint32_t> fieldRvaOf(Token field) const;
  std::optional<Blob> marshalDescriptorOf(Token fieldOrParam) const;
  std::optional<ImplMapRow> implMapOf(Token methodDef) const;
  Token enclosingTypeOf(Token typeDef) const;             // nil if it is not nested
  std::vector<Token> nestedTypesOf(Token typeDef) const;  // scans the NestedClass table

 private:
  Image(std::string path, std::unique_ptr<FileBytes> bytes);
  explicit Image(std::string name);

  std::string path_;
  std::unique_ptr<FileBytes> bytes_;
  std::unique_ptr<PeFile> pe_;
  std::unique_ptr<GrowingTables> growth_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace cilbridge::metadata
