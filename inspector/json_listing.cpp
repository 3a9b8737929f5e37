#include <nlohmann/json.hpp>

#include "inspector/headings.h"
#include "inspector/inspector.h"
#include "inspector/listing.h"
#include "inspector/literals.h"
#include "inspector/outline.h"
#include "metadata/assembly_name.h"
#include "metadata/attributes.h"
#include "metadata/tables.h"

namespace cilbridge::inspector {
namespace {

using Json = nlohmann::ordered_json;

Json manifestJson(const metadata::Image& image) {
  Json json;
  if (image.isAssembly()) json["assembly"] = metadata::AssemblyName::ofAssembly(image).displayName();
  json["module"] = image.module().name;
  json["mvid"] = guidText(image.mvid());
  json["machine"] = image.machine();
  json["cliFlags"] = image.cliFlags();
  json["readyToRun"] = image.isReadyToRun();
  if (!image.entryPoint().isNil()) json["entryPoint"] = entryPointText(image);
  json["attributes"] = manifestAttributes(image);
  return json;
}

Json referencesJson(const metadata::Image& image) {
  Json json = {{"assemblies", Json::array()}, {"modules", Json::array()}};
  for (const Token token : image.rows(Table::AssemblyRef)) {
    json["assemblies"].push_back(metadata::AssemblyName::ofReference(image, token).displayName());
  }
  for (const Token token : image.rows(Table::ModuleRef)) json["modules"].push_back(image.moduleRef(token).name);
  return json;
}

Json resourcesJson(const metadata::Image& image) {
  Json resources = Json::array();
  for (const Token token : image.rows(Table::ManifestResource)) {
    const metadata::ManifestResourceRow row = image.manifestResource(token);
    Json& json = resources.emplace_back();
    json["name"] = row.name;
    json["public"] = (row.flags & metadata::ManifestResourceAttributes::kPublic) != 0;
    if (row.implementation.isNil()) {
      json["size"] = image.resourceData(token).size();
    } else {
      json["in"] = homeOf(image, row.implementation);
    }
  }
  return resources;
}

Json memberJson(const Names& names, Token member) {
  const metadata::Image& image = names.image();
  const auto entry = [](std::string_view kind, std::string_view name, const std::string& declaration) {
    return Json{{"kind", kind}, {"name", name}, {"declaration", declaration}};
  };
  switch (member.table()) {
    case Table::Field: return entry("field", image.field(member).name, fieldHeading(names, member));
    case Table::Property: return entry("property", image.property(member).name, propertyHeading(names, member));
    case Table::Event: return entry("event", image.event(member).name, eventHeading(names, member));
    default: return entry("method", image.methodDef(member).name, methodHeading(names, member));
  }
}

Json& addTypeEntry(const Names& names, Token type, Json& types) {
  types.push_back(
      {{"name", names.plainName(type)}, {"declaration", classHeading(names, type)}, {"members", Json::array()}});
  return types.back()["members"];
}

void addTypeTree(const Names& names, const Outline& outline, Token type, Json& types) {
  const metadata::Image& image = names.image();
  Json& members = addTypeEntry(names, type, types);
  for (const metadata::TokenRange range :
       {image.fieldsOf(type), image.methodsOf(type), image.propertiesOf(type), image.eventsOf(type)}) {
    for (const Token member : range) members.push_back(memberJson(names, member));
  }
  for (const Token nested : outline.nestedTypesOf(type)) addTypeTree(names, outline, nested, types);
}

Json typesJson(const metadata::Image& image, Selection& selection) {
  const Names names(image);
  const Outline outline(names);
  Json types = Json::array();
  const bool wantsAll = selection.name.empty();
  if (wantsAll && image.contains(kGlobalType)) addTypeTree(names, outline, kGlobalType, types);
  for (const Token token : wantsAll ? outline.topLevelTypes() : outline.select(selection.name)) {
    if (token.table() == Table::TypeDef) {
      addTypeTree(names, outline, token, types);
    } else {
      addTypeEntry(names, image.ownerOf(token), types).push_back(memberJson(names, token));
    }
  }
  selection.isFound |= wantsAll || !types.empty();
  return types;
}

Json exportedTypesJson(const metadata::Image& image) {
  const Names names(image);
  Json types = Json::array();
  for (const Token exported : image.rows(Table::ExportedType)) {
    const Token home = image.exportedType(exported).implementation;
    if (home.table() == Table::ExportedType) continue;  // It goes with its enclosing type.
    types.push_back({{"name", names.plainName(exported)}, {"in", homeOf(image, home)}});
  }
  return types;
}

Json cellJson(metadata::Tables::Cursor& row, const metadata::Column& column) {
  using enum metadata::Column::Kind;
  switch (column.kind) {
    case String: return row.string();
    case Guid: return guidText(row.guid());
    case Blob: return byteList(row.blob());
    case Index: return row.token().value;
    default: return row.number();
  }
}

Json tablesJson(const metadata::Image& image, Selection& selection) {
  const metadata::Tables tables(image.metadataBytes(), image.path());
  Json json = Json::array();
  for (const Table table : selectTables(tables, selection.name)) {
    Json rows = Json::array();
    for (const Token token : metadata::TokenRange(table, 1, tables.rowCount(table) + 1)) {
      metadata::Tables::Cursor row = tables.row(token, table);
      Json& cells = rows.emplace_back();
      for (const metadata::Column& column : schemaOf(table).columns) {
        if (column.kind != metadata::Column::Kind::None) cells.push_back(cellJson(row, column));
      }
    }
    json.push_back({{"name", tableName(table)}, {"columns", columnNamesOf(table)}, {"rows", std::move(rows)}});
    selection.isFound = true;
  }
  return json;
}

std::string ilText(const metadata::Image& image, Selection& selection) {
  std::string text;
  Output output([&text](std::string_view piece) { text += piece; });
  selection.isFound |= writeIl(image, selection.name, output);
  output.flush();
  return text;
}

}  // namespace

std::string listingInJson(const metadata::Image& image, Listing& listing) {
  Json json;
  json["file"] = image.path();
  if (listing.wantsManifest) json["manifest"] = manifestJson(image);
  if (listing.wantsReferences) json["references"] = referencesJson(image);
  if (listing.wantsResources) json["resources"] = resourcesJson(image);
  if (listing.types.isWanted) json["types"] = typesJson(image, listing.types);
  if (listing.types.isWanted && listing.types.name.empty()) json["exportedTypes"] = exportedTypesJson(image);
  if (listing.tables.isWanted) json["tables"] = tablesJson(image, listing.tables);
  if (listing.il.isWanted) json["il"] = ilText(image, listing.il);
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace cilbridge::inspector
