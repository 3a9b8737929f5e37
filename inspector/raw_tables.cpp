#include "inspector/inspector.h"
#include "inspector/literals.h"
#include "inspector/names.h"
#include "metadata/tables.h"
#include "metadata/text.h"

namespace cilbridge::inspector {
namespace {

// ECMA-335 II.22, in the order of table numbers.
constexpr std::array<std::string_view, metadata::kTableCount> kColumnNames = {
    "Generation Name Mvid EncId EncBaseId",
    "ResolutionScope TypeName TypeNamespace",
    "Flags TypeName TypeNamespace Extends FieldList MethodList",
    "Field",
    "Flags Name Signature",
    "Method",
    "RVA ImplFlags Flags Name Signature ParamList",
    "Param",
    "Flags Sequence Name",
    "Class Interface",
    "Class Name Signature",
    "Type Parent Value",
    "Parent Type Value",
    "Parent NativeType",
    "Action Parent PermissionSet",
    "PackingSize ClassSize Parent",
    "Offset Field",
    "Signature",
    "Parent EventList",
    "Event",
    "EventFlags Name EventType",
    "Parent PropertyList",
    "Property",
    "Flags Name Type",
    "Semantics Method Association",
    "Class MethodBody MethodDeclaration",
    "Name",
    "Signature",
    "MappingFlags MemberForwarded ImportName ImportScope",
    "RVA Field",
    "Token FuncCode",
    "Token",
    "HashAlgId MajorVersion MinorVersion BuildNumber RevisionNumber Flags PublicKey Name Culture",
    "Processor",
    "OSPlatformID OSMajorVersion OSMinorVersion",
    "MajorVersion MinorVersion BuildNumber RevisionNumber Flags PublicKeyOrToken Name Culture HashValue",
    "Processor AssemblyRef",
    "OSPlatformID OSMajorVersion OSMinorVersion AssemblyRef",
    "Flags Name HashValue",
    "Flags TypeDefId TypeName TypeNamespace Implementation",
    "Offset Flags Name Implementation",
    "NestedClass EnclosingClass",
    "Number Flags Owner Name",
    "Method Instantiation",
    "Owner Constraint",
};

std::string readCell(metadata::Tables::Cursor& row, const metadata::Column& column) {
  using enum metadata::Column::Kind;
  switch (column.kind) {
    case U16: return fmt::format("0x{:04X}", row.number());
    case String: return quotedText(row.string());
    case Guid: return guidText(row.guid());
    case Blob: return byteList(row.blob());
    case List: return fmt::format("{}[{}]", tableName(column.targets.front()), row.number());
    case Index: {
      const Token token = row.token();
      return token.isNil() ? "nil" : fmt::format("{}[{}]", tableName(token.table()), token.row());
    }
    default: return fmt::format("0x{:08X}", row.number());
  }
}

void writeTable(const metadata::Tables& tables, Table table, Output& output) {
  const uint32_t count = tables.rowCount(table);
  output.line("Table {}, {} {}: {}", tableName(table), count, count == 1 ? "row" : "rows",
              kColumnNames.at(static_cast<size_t>(table)));
  for (const Token token : metadata::TokenRange(table, 1, count + 1)) {
    metadata::Tables::Cursor row = tables.row(token, table);
    std::string text = fmt::format("  {}:", token.row());
    for (const metadata::Column& column : schemaOf(table).columns) {
      if (column.kind != metadata::Column::Kind::None) text.append(" ").append(readCell(row, column));
    }
    output.write(text);
  }
}

}  // namespace

std::vector<Table> selectTables(const metadata::Tables& tables, std::string_view name) {
  std::vector<Table> chosen;
  for (size_t number = 0; number < metadata::kTableCount; ++number) {
    const auto table = static_cast<Table>(number);
    if (name.empty() ? tables.rowCount(table) != 0 : equalsIgnoringCase(name, tableName(table)))
      chosen.push_back(table);
  }
  return chosen;
}

std::vector<std::string_view> columnNamesOf(Table table) {
  const std::string_view all = kColumnNames.at(static_cast<size_t>(table));
  std::vector<std::string_view> names;
  for (size_t start = 0; start < all.size(); start += names.back().size() + 1) {
    names.push_back(all.substr(start, all.find(' ', start) - start));
  }
  return names;
}

bool writeTables(const metadata::Image& image, std::string_view name, Output& output) {
  const metadata::Tables tables(image.metadataBytes(), image.path());
  const std::vector<Table> chosen = selectTables(tables, name);
  for (const Table table : chosen) writeTable(tables, table, output);
  return !chosen.empty();
}

}  // namespace cilbridge::inspector
