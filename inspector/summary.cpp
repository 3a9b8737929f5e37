#include "inspector/headings.h"
#include "inspector/inspector.h"
#include "inspector/literals.h"
#include "inspector/outline.h"
#include "metadata/assembly_name.h"
#include "metadata/attributes.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"

namespace cilbridge::inspector {
namespace {

std::string argumentText(const metadata::AttributeValue& value) {
  using enum metadata::ElementType;
  if (value.isNull) return "null";
  if (value.type.isArray) {
    std::vector<std::string> elements;
    elements.reserve(value.elements.size());
    for (const metadata::AttributeValue& element : value.elements) elements.push_back(argumentText(element));
    return fmt::format("[{}]", joined(elements));
  }
  switch (value.type.element) {
    case Boolean: return value.integer != 0 ? "true" : "false";
    case String: return quotedText(value.text);
    case Class: return fmt::format("typeof({})", value.text);
    case R4:
    case R8: return fmt::format("{}", value.real);
    case U8: return std::to_string(static_cast<uint64_t>(value.integer));
    default: return std::to_string(value.integer);
  }
}

// An enum's size is not in the blob. Nearly all have four bytes; if that does not fit, the bytes are shown.
std::string attributeText(const metadata::Image& image, Token attribute) {
  const metadata::TypeName name = metadata::attributeTypeName(image, attribute);
  try {
    const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image, attribute);
    std::vector<std::string> parts;
    parts.reserve(arguments.fixed.size() + arguments.named.size());
    for (const metadata::AttributeValue& value : arguments.fixed) parts.push_back(argumentText(value));
    for (const auto& named : arguments.named)
      parts.push_back(fmt::format("{} = {}", named.name, argumentText(named.value)));
    return fmt::format("{}({})", name.name, joined(parts));
  } catch (const Error&) {
    return fmt::format("{} = {}", name.name, byteList(image.customAttribute(attribute).value));
  }
}

void writeFormat(const metadata::Image& image, Output& output) {
  using F = metadata::CliFlags;
  const std::string words = flagWords(image.cliFlags(), {{"il-only", F::kIlOnly},
                                                         {"32-bit", F::kRequires32Bit},
                                                         {"prefers-32-bit", F::kPrefers32Bit},
                                                         {"strong-name-signed", F::kStrongNameSigned}});
  output.line("  format       {} {}{}machine 0x{:04X}, metadata {}", image.isPe32Plus() ? "PE32+" : "PE32", words,
              image.isReadyToRun() ? "ready-to-run " : "", image.machine(), image.metadataVersion());
}

void listType(const Names& names, const Outline& outline, Token type, Output& output) {
  const metadata::Image& image = names.image();
  output.write(type == kGlobalType ? "<Module>" : classHeading(names, type));
  output.indent();
  for (const Token field : image.fieldsOf(type)) output.write(fieldHeading(names, field));
  for (const Token method : image.methodsOf(type)) output.write(methodHeading(names, method));
  for (const Token property : image.propertiesOf(type)) output.write(propertyHeading(names, property));
  for (const Token event : image.eventsOf(type)) output.write(eventHeading(names, event));
  for (const Token nested : outline.nestedTypesOf(type)) listType(names, outline, nested, output);
  output.outdent();
}

void listAllTypes(const Names& names, const Outline& outline, Output& output) {
  const metadata::Image& image = names.image();
  if (image.contains(kGlobalType) && !(image.fieldsOf(kGlobalType).empty() && image.methodsOf(kGlobalType).empty())) {
    listType(names, outline, kGlobalType, output);
  }
  for (const Token type : outline.topLevelTypes()) listType(names, outline, type, output);
  for (const Token exported : image.rows(Table::ExportedType)) {
    const Token implementation = image.exportedType(exported).implementation;
    if (implementation.table() == Table::ExportedType) continue;  // It goes with its enclosing type.
    output.line("{} is in {}", names.plainName(exported), homeOf(image, implementation));
  }
}

}  // namespace

std::string homeOf(const metadata::Image& image, Token fileOrAssemblyRef) {
  if (fileOrAssemblyRef.table() == Table::File) return fmt::format("file {}", image.file(fileOrAssemblyRef).name);
  return fmt::format("assembly {}", image.assemblyRef(fileOrAssemblyRef).name);
}

std::string entryPointText(const metadata::Image& image) {
  const Token entry = image.entryPoint();
  return entry.table() == Table::File ? homeOf(image, entry) : Names(image).method(entry);
}

std::vector<std::string> manifestAttributes(const metadata::Image& image) {
  std::vector<std::string> texts;
  for (const Table parent : {Table::Assembly, Table::Module}) {
    for (const Token attribute : image.customAttributesOf({parent, 1}))
      texts.push_back(attributeText(image, attribute));
  }
  return texts;
}

void writeManifest(const metadata::Image& image, Output& output) {
  output.write("Manifest");
  if (image.isAssembly()) output.line("  assembly     {}", metadata::AssemblyName::ofAssembly(image).displayName());
  output.line("  module       {}, MVID {}", image.module().name, guidText(image.mvid()));
  writeFormat(image, output);
  if (!image.entryPoint().isNil()) output.line("  entry point  {}", entryPointText(image));
  for (const Token file : image.rows(Table::File)) output.line("  file         {}", image.file(file).name);
  for (const std::string& attribute : manifestAttributes(image)) output.line("  attribute    {}", attribute);
}

void writeReferences(const metadata::Image& image, Output& output) {
  output.write("References");
  for (const Token token : image.rows(Table::AssemblyRef)) {
    output.line("  assembly     {}", metadata::AssemblyName::ofReference(image, token).displayName());
  }
  for (const Token token : image.rows(Table::ModuleRef)) output.line("  module       {}", image.moduleRef(token).name);
  if (image.rowCount(Table::AssemblyRef) + image.rowCount(Table::ModuleRef) == 0) output.write("  none");
}

void writeResources(const metadata::Image& image, Output& output) {
  output.write("Resources");
  for (const Token token : image.rows(Table::ManifestResource)) {
    const metadata::ManifestResourceRow row = image.manifestResource(token);
    const bool isPublic = (row.flags & metadata::ManifestResourceAttributes::kPublic) != 0;
    output.line("  {}: {}, {}", row.name, isPublic ? "public" : "private",
                row.implementation.isNil() ? fmt::format("{} bytes", image.resourceData(token).size())
                                           : "in " + homeOf(image, row.implementation));
  }
  if (image.rowCount(Table::ManifestResource) == 0) output.write("  none");
}

bool writeTypes(const metadata::Image& image, std::string_view name, Output& output) {
  const Names names(image);
  const Outline outline(names);
  const std::vector<Token> chosen = name.empty() ? std::vector<Token>() : outline.select(name);
  if (!name.empty() && chosen.empty()) return false;
  output.write("Types");
  output.indent();
  if (name.empty()) listAllTypes(names, outline, output);
  for (const Token token : chosen) {
    if (token.table() == Table::TypeDef) {
      listType(names, outline, token, output);
    } else {
      output.write(methodHeading(names, token));
    }
  }
  output.outdent();
  return true;
}

}  // namespace cilbridge::inspector
