#include "corelib/reflection/type_name_parser.h"

#include <charconv>
#include <string>
#include <vector>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/signature.h"
#include "runtime/types/type_system.h"

namespace cilbridge::corelib {
namespace {

using types::Type;

// A name's assembly comes last, so the text is parsed whole before anything in it is looked up.
struct ParsedTypeName {
  struct Suffix {
    types::TypeKind kind;
    uint32_t rank;
  };

  std::vector<std::string> names;  // from the outermost type inwards
  std::vector<ParsedTypeName> arguments;
  std::vector<Suffix> suffixes;
  std::string assembly;
};

class TypeNameParser {
 public:
  explicit TypeNameParser(std::string_view text) : text_(text), rest_(text) {}

  ParsedTypeName parse() {
    ParsedTypeName result = parseQualified(0);
    if (!rest_.empty()) reject();
    return result;
  }

 private:
  ParsedTypeName parseQualified(uint32_t depth) {
    ParsedTypeName result = parseUnqualified(depth);
    if (accept(',')) result.assembly = readUntil("]");
    return result;
  }

  ParsedTypeName parseUnqualified(uint32_t depth) {
    if (depth > metadata::kMaxSignatureDepth) reject();
    ParsedTypeName result;
    do {
      result.names.push_back(readUntil(",[]&*+"));
    } while (accept('+'));
    if (atTypeArguments()) result.arguments = parseArguments(depth + 1);
    while (parseSuffix(result.suffixes)) {
      if (result.suffixes.size() > metadata::kMaxSignatureDepth) reject();
    }
    return result;
  }

  std::vector<ParsedTypeName> parseArguments(uint32_t depth) {
    std::vector<ParsedTypeName> arguments;
    expect('[');
    do {
      const bool isBracketed = accept('[');
      arguments.push_back(isBracketed ? parseQualified(depth) : parseUnqualified(depth));
      if (isBracketed) expect(']');
    } while (accept(','));
    expect(']');
    return arguments;
  }

  bool parseSuffix(std::vector<ParsedTypeName::Suffix>& suffixes) {
    if (accept('*')) {
      suffixes.push_back({types::TypeKind::Pointer, 0});
    } else if (accept('&')) {
      suffixes.push_back({types::TypeKind::ByRef, 0});
    } else if (accept('[')) {
      const bool hasBounds = accept('*');
      uint32_t rank = 1;
      while (accept(',')) ++rank;
      expect(']');
      suffixes.push_back({hasBounds || rank > 1 ? types::TypeKind::Array : types::TypeKind::Vector, rank});
    } else {
      return false;
    }
    return true;
  }

  [[nodiscard]] bool atTypeArguments() const {
    const size_t next = rest_.find_first_not_of(' ', 1);
    return rest_.starts_with('[') && next != std::string_view::npos &&
           std::string_view("],*").find(rest_[next]) == std::string_view::npos;
  }

  std::string readUntil(std::string_view delimiters) {
    skipSpaces();
    std::string result;
    while (!rest_.empty() && delimiters.find(rest_.front()) == std::string_view::npos) {
      if (rest_.front() == '\\' && rest_.size() > 1) rest_.remove_prefix(1);
      result += rest_.front();
      rest_.remove_prefix(1);
    }
    if (result.empty()) reject();
    return result;
  }

  void skipSpaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  bool accept(char wanted) {
    skipSpaces();
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char wanted) {
    if (!accept(wanted)) reject();
  }

  [[noreturn]] void reject() const { fail(ErrorKind::TypeLoad, "'{}' is not a valid type name.", text_); }

  std::string_view text_;
  std::string_view rest_;
};

Type* findGenericArgument(std::string_view name, const types::GenericContext& context) {
  const bool ofMethod = name.starts_with("!!");
  const types::TypeList arguments = ofMethod ? context.methodArguments : context.typeArguments;
  name.remove_prefix(ofMethod ? 2 : 1);
  size_t index = 0;
  const auto parsed = std::from_chars(name.begin(), name.end(), index);
  return parsed.ec == std::errc() && parsed.ptr == name.end() && index < arguments.size() ? arguments[index] : nullptr;
}

Type& resolveDefinition(types::Assembly& scope, const ParsedTypeName& parsed, const types::GenericContext& context) {
  const bool isQualified = !parsed.assembly.empty();
  types::LoadContext& loadContext = scope.loadContext();
  types::Assembly& assembly =
      isQualified ? loadContext.bind(metadata::AssemblyName::parse(parsed.assembly), &scope) : scope;

  std::string name = parsed.names.front();
  Type* type = name.starts_with('!') ? findGenericArgument(name, context) : findTopLevelType(assembly, name);
  if (type == nullptr && !isQualified) type = findTopLevelType(loadContext.system().coreLib(), name);
  for (size_t i = 1; i < parsed.names.size(); ++i) {
    name += '+' + parsed.names[i];
    if (type != nullptr) type = type->module()->findNestedType(*type, parsed.names[i]);
  }
  if (type != nullptr) return *type;
  throw Error(ErrorKind::TypeLoad,
              fmt::format("Could not resolve type '{}' in assembly '{}'.", name, assembly.name().displayName()), name);
}

Type& applySuffix(Type& type, ParsedTypeName::Suffix suffix) {
  switch (suffix.kind) {
    case types::TypeKind::Pointer: return type.pointerType();
    case types::TypeKind::ByRef: return type.byRefType();
    case types::TypeKind::Vector: return type.vectorType();
    default: return type.arrayType(suffix.rank);
  }
}

Type& resolveParsed(types::Assembly& scope, const ParsedTypeName& parsed, const types::GenericContext& context) {
  Type* type = &resolveDefinition(scope, parsed, context);
  if (!parsed.arguments.empty()) {
    if (!type->isGenericDefinition() || type->typeArguments().size() != parsed.arguments.size()) {
      fail(ErrorKind::TypeLoad, "{} does not take {} type arguments.", type->displayName(), parsed.arguments.size());
    }
    std::vector<Type*> arguments;
    arguments.reserve(parsed.arguments.size());
    for (const ParsedTypeName& argument : parsed.arguments)
      arguments.push_back(&resolveParsed(scope, argument, context));
    type = &type->instantiate(arguments);
  }
  for (const ParsedTypeName::Suffix suffix : parsed.suffixes) type = &applySuffix(*type, suffix);
  return *type;
}

}  // namespace

Type& resolveTypeName(types::Assembly& scope, std::string_view name, const types::GenericContext& context) {
  return resolveParsed(scope, TypeNameParser(name).parse(), context);
}

Type* findTopLevelType(types::Assembly& assembly, std::string_view fullName, types::LetterCase letterCase) {
  const size_t dot = fullName.rfind('.');
  if (dot == std::string_view::npos) return assembly.findType("", fullName, letterCase);
  Type* type = assembly.findType(fullName.substr(0, dot), fullName.substr(dot + 1), letterCase);
  return type != nullptr ? type : assembly.findType("", fullName, letterCase);
}

}  // namespace cilbridge::corelib
