#include "metadata/schema.h"

#include <bit>

namespace cilbridge::metadata {
namespace {

template <Table... Tables>
constexpr std::array<Table, sizeof...(Tables)> kTargets = {Tables...};

template <Table... Tables>
constexpr Column kIndex{Column::Kind::Index, static_cast<uint8_t>(std::bit_width(sizeof...(Tables) - 1)),
                        kTargets<Tables...>};

template <Table Member>
constexpr Column kList{Column::Kind::List, 0, kTargets<Member>};

constexpr Column kU16{Column::Kind::U16};
constexpr Column kU32{Column::Kind::U32};
constexpr Column kString{Column::Kind::String};
constexpr Column kGuid{Column::Kind::Guid};
constexpr Column kBlob{Column::Kind::Blob};

constexpr Column kTypeDefOrRef = kIndex<Table::TypeDef, Table::TypeRef, Table::TypeSpec>;
constexpr Column kHasConstant = kIndex<Table::Field, Table::Param, Table::Property>;
constexpr Column kHasCustomAttribute =
    kIndex<Table::MethodDef, Table::Field, Table::TypeRef, Table::TypeDef, Table::Param, Table::InterfaceImpl,
           Table::MemberRef, Table::Module, Table::DeclSecurity, Table::Property, Table::Event, Table::StandAloneSig,
           Table::ModuleRef, Table::TypeSpec, Table::Assembly, Table::AssemblyRef, Table::File, Table::ExportedType,
           Table::ManifestResource, Table::GenericParam, Table::GenericParamConstraint, Table::MethodSpec>;
constexpr Column kHasFieldMarshal = kIndex<Table::Field, Table::Param>;
constexpr Column kHasDeclSecurity = kIndex<Table::TypeDef, Table::MethodDef, Table::Assembly>;
constexpr Column kMemberRefParent =
    kIndex<Table::TypeDef, Table::TypeRef, Table::ModuleRef, Table::MethodDef, Table::TypeSpec>;
constexpr Column kHasSemantics = kIndex<Table::Event, Table::Property>;
constexpr Column kMethodDefOrRef = kIndex<Table::MethodDef, Table::MemberRef>;
constexpr Column kMemberForwarded = kIndex<Table::Field, Table::MethodDef>;
constexpr Column kImplementation = kIndex<Table::File, Table::AssemblyRef, Table::ExportedType>;
constexpr Column kCustomAttributeType = kIndex<kNoTable, kNoTable, Table::MethodDef, Table::MemberRef, kNoTable>;
constexpr Column kResolutionScope = kIndex<Table::Module, Table::ModuleRef, Table::AssemblyRef, Table::TypeRef>;
constexpr Column kTypeOrMethodDef = kIndex<Table::TypeDef, Table::MethodDef>;

// In the order of table numbers.
constexpr std::array<TableSchema, kTableCount> kSchemas = {{
    {"Module", {kU16, kString, kGuid, kGuid, kGuid}},
    {"TypeRef", {kResolutionScope, kString, kString}},
    {"TypeDef", {kU32, kString, kString, kTypeDefOrRef, kList<Table::Field>, kList<Table::MethodDef>}},
    {"FieldPtr", {kIndex<Table::Field>}},
    {"Field", {kU16, kString, kBlob}},
    {"MethodPtr", {kIndex<Table::MethodDef>}},
    {"MethodDef", {kU32, kU16, kU16, kString, kBlob, kList<Table::Param>}},
    {"ParamPtr", {kIndex<Table::Param>}},
    {"Param", {kU16, kU16, kString}},
    {"InterfaceImpl", {kIndex<Table::TypeDef>, kTypeDefOrRef}, 0},
    {"MemberRef", {kMemberRefParent, kString, kBlob}},
    {"Constant", {kU16, kHasConstant, kBlob}, 1},
    {"CustomAttribute", {kHasCustomAttribute, kCustomAttributeType, kBlob}, 0},
    {"FieldMarshal", {kHasFieldMarshal, kBlob}, 0},
    {"DeclSecurity", {kU16, kHasDeclSecurity, kBlob}, 1},
    {"ClassLayout", {kU16, kU32, kIndex<Table::TypeDef>}, 2},
    {"FieldLayout", {kU32, kIndex<Table::Field>}, 1},
    {"StandAloneSig", {kBlob}},
    {"EventMap", {kIndex<Table::TypeDef>, kList<Table::Event>}, 0},
    {"EventPtr", {kIndex<Table::Event>}},
    {"Event", {kU16, kString, kTypeDefOrRef}},
    {"PropertyMap", {kIndex<Table::TypeDef>, kList<Table::Property>}, 0},
    {"PropertyPtr", {kIndex<Table::Property>}},
    {"Property", {kU16, kString, kBlob}},
    {"MethodSemantics", {kU16, kIndex<Table::MethodDef>, kHasSemantics}, 2},
    {"MethodImpl", {kIndex<Table::TypeDef>, kMethodDefOrRef, kMethodDefOrRef}, 0},
    {"ModuleRef", {kString}},
    {"TypeSpec", {kBlob}},
    {"ImplMap", {kU16, kMemberForwarded, kString, kIndex<Table::ModuleRef>}, 1},
    {"FieldRVA", {kU32, kIndex<Table::Field>}, 1},
    {"EncLog", {kU32, kU32}},
    {"EncMap", {kU32}},
    {"Assembly", {kU32, kU16, kU16, kU16, kU16, kU32, kBlob, kString, kString}},
    {"AssemblyProcessor", {kU32}},
    {"AssemblyOS", {kU32, kU32, kU32}},
    {"AssemblyRef", {kU16, kU16, kU16, kU16, kU32, kBlob, kString, kString, kBlob}},
    {"AssemblyRefProcessor", {kU32, kIndex<Table::AssemblyRef>}},
    {"AssemblyRefOS", {kU32, kU32, kU32, kIndex<Table::AssemblyRef>}},
    {"File", {kU32, kString, kBlob}},
    {"ExportedType", {kU32, kU32, kString, kString, kImplementation}},
    {"ManifestResource", {kU32, kU32, kString, kImplementation}},
    {"NestedClass", {kIndex<Table::TypeDef>, kIndex<Table::TypeDef>}, 0},
    {"GenericParam", {kU16, kU16, kTypeOrMethodDef, kString}, 2},
    {"MethodSpec", {kMethodDefOrRef, kBlob}},
    {"GenericParamConstraint", {kIndex<Table::GenericParam>, kTypeDefOrRef}, 0},
}};

}  // namespace

const TableSchema& schemaOf(Table table) { return kSchemas.at(static_cast<size_t>(table)); }

std::string_view tableName(Table table) {
  if (static_cast<size_t>(table) < kTableCount) return schemaOf(table).name;
  return table == Table::UserString ? "UserString" : "unknown";
}

}  // namespace cilbridge::metadata
