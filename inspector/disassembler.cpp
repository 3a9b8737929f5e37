#include <map>

#include "inspector/headings.h"
#include "inspector/inspector.h"
#include "inspector/literals.h"
#include "inspector/method_body.h"
#include "inspector/outline.h"
#include "metadata/attributes.h"
#include "metadata/error.h"

namespace cilbridge::inspector {
namespace {

std::string_view accessorDirective(uint32_t semantics) {
  using A = metadata::MethodSemanticsAttributes;
  switch (semantics) {
    case A::kGetter: return ".get";
    case A::kSetter: return ".set";
    case A::kAddOn: return ".addon";
    case A::kRemoveOn: return ".removeon";
    case A::kFire: return ".fire";
    default: return ".other";
  }
}

// Of a field with initial data. 0 if only a type's layout could tell.
uint32_t dataSizeOf(const metadata::Image& image, Token field) {
  using enum metadata::ElementType;
  metadata::SignatureReader signature = image.signatureReader(image.field(field).signature);
  signature.readFieldHeader();
  signature.skipCustomModifiers();
  switch (signature.readElementType()) {
    case Boolean:
    case I1:
    case U1: return sizeof(int8_t);
    case Char:
    case I2:
    case U2: return sizeof(int16_t);
    case I4:
    case U4:
    case R4: return sizeof(int32_t);
    case I8:
    case U8:
    case R8: return sizeof(int64_t);
    case ValueType: {
      const auto layout = image.classLayoutOf(signature.readTypeToken());
      return layout ? layout->classSize : 0;
    }
    default: return 0;
  }
}

class Disassembler {
 public:
  Disassembler(const Names& names, const Outline& outline, Output& output)
      : names_(names), image_(names.image()), outline_(outline), output_(output) {
    for (const Token token : image_.rows(Table::MethodImpl)) {
      const metadata::MethodImplRow row = image_.methodImpl(token);
      overrides_.emplace(row.body.table() == Table::MethodDef ? row.body.value : row.type.value, row);
    }
  }

  void writeEverything() {
    writeExternals();
    writeAssembly();
    if (image_.contains(kGlobalType)) writeType(kGlobalType);
    for (const Token type : outline_.topLevelTypes()) writeType(type);
    writeData();
  }

  // Each inside the classes that hold it.
  void writeChosen(const std::vector<Token>& typesAndMethods) {
    writeExternals();
    for (const Token token : typesAndMethods) {
      const bool isType = token.table() == Table::TypeDef;
      size_t depth = openEnclosing(isType ? image_.enclosingTypeOf(token) : image_.ownerOf(token));
      isType ? writeType(token) : writeMethod(token);
      for (; depth > 0; --depth) output_.close();
    }
    writeData();
  }

 private:
  size_t openEnclosing(Token type) {
    if (type.isNil() || type == kGlobalType) return 0;
    const size_t depth = openEnclosing(image_.enclosingTypeOf(type));
    output_.open(classHeading(names_, type));
    return depth + 1;
  }

  void writeIdentity(const metadata::Version& version, std::string_view culture) {
    output_.line(".ver {}:{}:{}:{}", version.major, version.minor, version.build, version.revision);
    if (!culture.empty()) output_.line(".locale {}", quotedText(culture));
  }

  void writeExternals() {
    for (const Token token : image_.rows(Table::ModuleRef))
      output_.line(".module extern {}", identifier(image_.moduleRef(token).name));
    for (const Token token : image_.rows(Table::AssemblyRef)) {
      const metadata::AssemblyRefRow row = image_.assemblyRef(token);
      output_.open(".assembly extern " + identifier(row.name));
      if (!row.publicKeyOrToken.empty()) {
        const bool isWholeKey = (row.flags & metadata::AssemblyFlags::kPublicKey) != 0;
        output_.line(".{} = {}", isWholeKey ? "publickey" : "publickeytoken", byteList(row.publicKeyOrToken));
      }
      writeIdentity(row.version, row.culture);
      output_.close();
    }
  }

  void writeAssembly() {
    if (image_.isAssembly()) {
      const metadata::AssemblyRow row = image_.assembly();
      output_.open(".assembly " + identifier(row.name));
      writeAttributes({Table::Assembly, 1});
      if (!row.publicKey.empty()) output_.line(".publickey = {}", byteList(row.publicKey));
      output_.line(".hash algorithm 0x{:08X}", row.hashAlgorithm);
      writeIdentity(row.version, row.culture);
      output_.close();
    }
    output_.line(".module {}", identifier(image_.module().name));
    writeAttributes({Table::Module, 1});
    for (const Token token : image_.rows(Table::ExportedType)) {
      const Token home = image_.exportedType(token).implementation;
      if (home.table() != Table::AssemblyRef) continue;  // A nested type follows its enclosing one.
      output_.line(".class extern forwarder {} {{ .assembly extern {} }}", names_.declaredName(token),
                   identifier(image_.assemblyRef(home).name));
    }
    for (const Token token : image_.rows(Table::ManifestResource)) {
      output_.line("// The resource {} is left out.", image_.manifestResource(token).name);
    }
  }

  void writeAttributes(Token parent) {
    for (const Token token : image_.customAttributesOf(parent)) {
      const metadata::CustomAttributeRow row = image_.customAttribute(token);
      output_.line(".custom {}{}", names_.method(row.constructor),
                   row.value.empty() ? "" : " = " + byteList(row.value));
    }
  }

  void writeTypeParameterAttributes(Token owner) {
    for (const Token parameter : image_.genericParamsOf(owner)) {
      if (image_.customAttributesOf(parameter).empty()) continue;
      output_.line(".param type {}", identifier(image_.genericParam(parameter).name));
      writeAttributes(parameter);
    }
  }

  void writeType(Token type) {
    if (type == kGlobalType) return writeMembers(type);
    output_.open(classHeading(names_, type));
    writeAttributes(type);
    if (const auto layout = image_.classLayoutOf(type)) {
      output_.line(".pack {}", layout->packingSize);
      output_.line(".size {}", layout->classSize);
    }
    writeTypeParameterAttributes(type);
    for (auto [entry, end] = overrides_.equal_range(type.value); entry != end; ++entry) {
      output_.line(".override method {} with method {}", names_.method(entry->second.declaration),
                   names_.method(entry->second.body));
    }
    writeMembers(type);
    output_.close();
  }

  void writeMembers(Token type) {
    for (const Token field : image_.fieldsOf(type)) {
      output_.write(fieldHeading(names_, field));
      writeAttributes(field);
      if (const auto rva = image_.fieldRvaOf(field)) data_[*rva] = std::max(data_[*rva], dataSizeOf(image_, field));
    }
    for (const Token method : image_.methodsOf(type)) writeMethod(method);
    for (const Token property : image_.propertiesOf(type)) writeAccessors(propertyHeading(names_, property), property);
    for (const Token event : image_.eventsOf(type)) writeAccessors(eventHeading(names_, event), event);
    for (const Token nested : outline_.nestedTypesOf(type)) writeType(nested);
  }

  void writeAccessors(const std::string& heading, Token propertyOrEvent) {
    output_.open(heading);
    writeAttributes(propertyOrEvent);
    for (const Token token : image_.semanticsOf(propertyOrEvent)) {
      const metadata::MethodSemanticsRow row = image_.methodSemantics(token);
      output_.line("{} {}", accessorDirective(row.semantics), names_.method(row.method));
    }
    output_.close();
  }

  void writeParameters(Token method) {
    for (const Token parameter : image_.paramsOf(method)) {
      const auto constant = image_.constantOf(parameter);
      if (!constant && image_.customAttributesOf(parameter).empty()) continue;
      output_.line(".param [{}]{}", image_.param(parameter).sequence,
                   constant ? " = " + constantLiteral(*constant, image_.path()) : "");
      writeAttributes(parameter);
    }
  }

  void writeMethod(Token method) {
    output_.open(methodHeading(names_, method));
    if (method == image_.entryPoint()) output_.write(".entrypoint");
    writeAttributes(method);
    writeTypeParameterAttributes(method);
    writeParameters(method);
    for (auto [entry, end] = overrides_.equal_range(method.value); entry != end; ++entry) {
      output_.line(".override method {}", names_.method(entry->second.declaration));
    }
    const metadata::MethodDefRow row = image_.methodDef(method);
    using A = metadata::MethodImplAttributes;
    try {
      if (row.rva != 0 && (row.implFlags & A::kCodeTypeMask) == A::kIl) writeMethodBody(names_, method, output_);
    } catch (const Error& error) {
      output_.line("// The rest is malformed: {}", error.what());
    }
    output_.close();
  }

  void writeData() {
    for (const auto& [rva, size] : data_) {
      if (size == 0) {
        output_.line("// {} is left out: its size is not recorded.", dataLabel(rva));
      } else {
        output_.line(".data {} = bytearray {}", dataLabel(rva), byteList(image_.dataAt(rva, size)));
      }
    }
  }

  const Names& names_;
  const metadata::Image& image_;
  const Outline& outline_;
  Output& output_;
  std::multimap<uint32_t, metadata::MethodImplRow> overrides_;  // by the body if it is defined here, else by the type
  std::map<uint32_t, uint32_t> data_;                           // sizes by RVA
};

}  // namespace

bool writeIl(const metadata::Image& image, std::string_view name, Output& output) {
  const Names names(image);
  const Outline outline(names);
  Disassembler disassembler(names, outline, output);
  if (name.empty()) {
    disassembler.writeEverything();
    return true;
  }
  const std::vector<Token> chosen = outline.select(name);
  if (!chosen.empty()) disassembler.writeChosen(chosen);
  return !chosen.empty();
}

}  // namespace cilbridge::inspector
