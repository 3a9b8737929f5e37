#include "interop/remoting/description/schema.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "interop/remoting/encoding/interface_ids.h"
#include "metadata/printable.h"

namespace cilbridge::remoting {
namespace {

// Stock libraries give up looking for a method by name after this many superclasses.
constexpr size_t kMethodsPerInterface = 63;
constexpr size_t kMaxListDepth = 32;

constexpr auto kBuiltInNames = std::to_array<std::string_view>(
    {"AnyList", "AnyPointer", "AnyStruct", "Bool", "Capability", "Data",  "Float32", "Float64", "Gate",   "Int8",
     "Int16",   "Int32",      "Int64",     "List", "Text",       "UInt8", "UInt16",  "UInt32",  "UInt64", "Void"});
constexpr auto kKeywords = std::to_array<std::string_view>(
    {"annotation", "const", "enum", "group", "import", "interface", "struct", "union", "using"});

bool isAsciiDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isAsciiUpper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool isAsciiLower(char letter) { return letter >= 'a' && letter <= 'z'; }

// Cap'n Proto's names are ASCII letters and digits, and the case of the first tells a type from a member.
std::string typeIdentifierOf(std::string_view name) {
  std::string identifier;
  bool startsWord = true;
  for (const char letter : name) {
    const bool isKept = isAsciiDigit(letter) || isAsciiUpper(letter) || isAsciiLower(letter);
    if (isKept) identifier += startsWord && isAsciiLower(letter) ? static_cast<char>(letter - 'a' + 'A') : letter;
    startsWord = !isKept;
  }
  return identifier.empty() || isAsciiDigit(identifier[0]) ? "X" + identifier : identifier;
}

std::string memberIdentifierOf(std::string_view name) {
  std::string identifier = typeIdentifierOf(name);
  identifier[0] = static_cast<char>(identifier[0] - 'A' + 'a');
  return std::count(kKeywords.begin(), kKeywords.end(), identifier) != 0 ? identifier + "Value" : identifier;
}

std::string spokenNameOf(std::string_view typeName) {
  std::string name = shortNameOf(typeName);
  for (size_t at = 0; (at = name.find("[]", at)) != std::string::npos;) name.replace(at, 2, "Array");
  return typeIdentifierOf(name);
}

std::string literalOf(const Primitive& primitive, uint64_t bits) {
  if (primitive.kind == Primitive::Kind::Boolean) return bits != 0 ? "true" : "false";
  return primitive.kind == Primitive::Kind::Signed ? std::to_string(primitive.signExtended(bits))
                                                   : std::to_string(bits);
}

class Scope {
 public:
  std::string claim(const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; !taken_.insert(name).second; ++number) name = wanted + std::to_string(number);
    return name;
  }

 private:
  std::set<std::string> taken_;
};

class SchemaWriter {
 public:
  explicit SchemaWriter(const Description& description) : description_(description) {
    for (const std::string_view name : kBuiltInNames) topLevel_.claim(std::string(name));
  }

  Schema write() && {
    line("@{:#x};", interfaceIdOf("schema of " + description_.root));
    line("# Written by `cilbridge schema`. On a Unix socket the bootstrap capability is a {}.",
         nameOf(description_.root));
    line("\n# Over TCP and TLS it is this.\ninterface Gate @{:#x} {{", encoding::kGateInterfaceId);
    line("  enter @0 (token :Text) -> (service :{});\n}}", nameOf(description_.root));
    writeNamedTypes();
    for (const auto& [name, type] : description_.types) {
      if (type.form == Form::Interface) nameOf(name);
    }
    writeNamedTypes();
    return std::move(schema_);
  }

 private:
  struct Declared {
    std::string interface;
    std::string method;
  };

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    schema_.text += fmt::vformat(format, fmt::make_format_args(arguments...)) + "\n";
  }

  void omit(const std::string& member, const std::string& reason) {
    const std::string text = printable(member + ": " + reason);
    if (std::count(schema_.omissions.begin(), schema_.omissions.end(), text) != 0) return;
    schema_.omissions.push_back(text);
    line("# Not expressed: {}", text);
  }

  const std::string& nameOf(const std::string& typeName) {
    const auto [entry, isNew] = names_.try_emplace(typeName);
    if (isNew) {
      entry->second = topLevel_.claim(spokenNameOf(typeName));
      unwritten_.push_back(typeName);
    }
    return entry->second;
  }

  // Why a schema has no word for the type; empty if it has one.
  std::string obstacleOf(const std::string& typeName, size_t depth = 0) const {
    const TypeDescription& type = description_.typeNamed(typeName);
    if (depth == kMaxListDepth) return "its lists are nested too deep";
    if (type.form == Form::List) return obstacleOf(type.detail, depth + 1);
    if (type.form == Form::Any) return fmt::format("a value of {} may be of any subtype", typeName);
    return type.form == Form::Opaque ? fmt::format("{} has no counterpart, as {}", typeName, type.detail) : "";
  }

  std::string obstacleOf(const MethodDescription& method) const {
    std::string obstacle = method.obstacle;
    for (const auto* fields : {&method.parameters, &method.results}) {
      for (const FieldDescription& field : *fields) obstacle = obstacle.empty() ? obstacleOf(field.type) : obstacle;
    }
    return obstacle;
  }

  std::string referenceTo(const std::string& typeName) {
    const TypeDescription& type = description_.typeNamed(typeName);
    if (type.form == Form::Text) return "Text";
    if (type.form == Form::List)
      return type.detail == "System.Byte" ? "Data" : "List(" + referenceTo(type.detail) + ")";
    if (type.form != Form::Scalar) return nameOf(typeName);
    if (!type.enumerators.empty()) nameOf(typeName);
    return std::string(Primitive::of(type).schemaName);
  }

  void writeNamedTypes() {
    while (!unwritten_.empty()) {
      for (const std::string& name : std::exchange(unwritten_, {})) {
        const TypeDescription& type = description_.typeNamed(name);
        line("\n# {}", printable(name));
        if (type.form == Form::Interface) writeInterface(name, type);
        if (type.form == Form::Scalar) writeConstants(name, type);
        if (type.form == Form::Struct || type.form == Form::Class) writeStruct(name, type);
      }
    }
  }

  // An enum of Cap'n Proto's is always 16 bits, numbered from zero.
  void writeConstants(const std::string& name, const TypeDescription& type) {
    const Primitive& primitive = Primitive::of(type);
    Scope members;
    line("struct {} {{", nameOf(name));
    for (const Enumerator& enumerator : type.enumerators) {
      line("  const {} :{} = {};", members.claim(memberIdentifierOf(enumerator.name)), primitive.schemaName,
           literalOf(primitive, enumerator.bits));
    }
    line("}}");
  }

  void writeStruct(const std::string& name, const TypeDescription& type) {
    for (const FieldDescription& field : type.fields) {
      if (const std::string obstacle = obstacleOf(field.type); !obstacle.empty())
        omit(name + "." + field.name, obstacle);
    }
    Scope members;
    std::vector<std::string> identifiers;
    identifiers.reserve(type.fields.size());
    for (const FieldDescription& field : type.fields)
      identifiers.push_back(members.claim(memberIdentifierOf(field.name)));
    line("struct {} {{", nameOf(name));
    size_t ordinal = 0;
    if (type.form == Form::Class) line("  {} @{} :UInt32;  # leave it unset", members.claim("typeNumber"), ordinal++);
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const std::string& fieldType = type.fields[i].type;
      line("  {} @{} :{};", identifiers[i], ordinal++,
           obstacleOf(fieldType).empty() ? referenceTo(fieldType) : "AnyPointer");
    }
    line("}}");
  }

  std::string parameterListOf(const std::vector<FieldDescription>& fields) {
    Scope members;
    std::string text;
    for (const FieldDescription& field : fields) {
      text += fmt::format("{}{} :{}", text.empty() ? "" : ", ", members.claim(memberIdentifierOf(field.name)),
                          referenceTo(field.type));
    }
    return "(" + text + ")";
  }

  static std::string wantedNameOf(const MethodDescription& method, const TypeDescription& type) {
    const auto isNamesake = [&](const MethodDescription& other) { return other.name == method.name; };
    const bool isOverloaded = std::count_if(type.methods.begin(), type.methods.end(), isNamesake) > 1;
    std::string name = method.name;
    for (const FieldDescription& parameter : method.parameters)
      name += isOverloaded ? spokenNameOf(parameter.type) : "";
    return memberIdentifierOf(name);
  }

  // Each method is an interface of its own, written once however many types have it.
  void writeInterface(const std::string& name, const TypeDescription& type) {
    Scope members;
    for (const MethodDescription& method : type.methods) {
      if (const auto known = declared_.find(method.id); known != declared_.end()) members.claim(known->second.method);
    }
    std::vector<std::string> parts;
    for (const MethodDescription& method : type.methods) {
      if (const std::string obstacle = obstacleOf(method); !obstacle.empty()) {
        omit(method.owner + "::" + method.name, obstacle);
        continue;
      }
      const auto [entry, isNew] = declared_.try_emplace(method.id);
      if (isNew) entry->second = writeMethod(method, members.claim(wantedNameOf(method, type)));
      parts.push_back(entry->second.interface);
    }
    writeUmbrellas(nameOf(name), parts);
  }

  Declared writeMethod(const MethodDescription& method, const std::string& identifier) {
    const std::string parameters = parameterListOf(method.parameters);
    const std::string results = parameterListOf(method.results);
    const std::string interface = topLevel_.claim(spokenNameOf(method.owner) + typeIdentifierOf(identifier) + "Method");
    line("interface {} @{:#x} {{ {} @0 {} -> {}; }}", interface, method.schemaId, identifier, parameters, results);
    return {interface, identifier};
  }

  void writeUmbrellas(const std::string& name, const std::vector<std::string>& parts) {
    if (parts.empty()) line("interface {} {{}}", name);
    for (size_t first = 0; first < parts.size(); first += kMethodsPerInterface) {
      std::string list;
      for (size_t i = first; i < std::min(first + kMethodsPerInterface, parts.size()); ++i) {
        list += (i == first ? "\n  " : ",\n  ") + parts[i];
      }
      if (first != 0) line("# More of the methods of {}: cast one to this.", name);
      const size_t part = first / kMethodsPerInterface + 1;
      line("interface {} extends({}) {{}}", first == 0 ? name : topLevel_.claim(fmt::format("{}Part{}", name, part)),
           list);
    }
  }

  const Description& description_;
  Schema schema_;
  Scope topLevel_;
  std::map<std::string, std::string> names_;
  std::vector<std::string> unwritten_;
  std::map<uint64_t, Declared> declared_;
};

}  // namespace

Schema toSchema(const Description& description) { return SchemaWriter(description).write(); }

}  // namespace cilbridge::remoting
