#include "cls-checker/model/spelling.h"

#include <fmt/core.h>

#include <charconv>

#include "cls-checker/model/identifier.h"

namespace cilbridge::cls {
namespace {

std::string_view keywordOf(ElementType element) {
  using enum ElementType;
  switch (element) {
    case Void: return "void";
    case Boolean: return "bool";
    case Char: return "char";
    case I1: return "sbyte";
    case U1: return "byte";
    case I2: return "short";
    case U2: return "ushort";
    case I4: return "int";
    case U4: return "uint";
    case I8: return "long";
    case U8: return "ulong";
    case R4: return "float";
    case R8: return "double";
    case I: return "nint";
    case U: return "nuint";
    case String: return "string";
    case Object: return "object";
    case TypedByRef: return "System.TypedReference";
    default: return "?";
  }
}

bool isGlobalType(const Definition& type) { return type.token == Token(Table::TypeDef, 1); }

std::string spellList(TypeList types, const Item& context) {
  std::string text;
  for (const Type* type : types) text += (text.empty() ? "" : ", ") + spell(*type, context);
  return text;
}

// A missing type tells only by its name how many of the arguments are its own.
size_t ownArity(const Definition& type) {
  if (!type.isMissing())
    return type.arity - std::min(type.arity, type.enclosing != nullptr ? type.enclosing->arity : 0);
  const std::string_view digits = type.name.substr(std::min(withoutArity(type.name).size() + 1, type.name.size()));
  size_t count = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), count);
  return count;
}

std::string spellNamed(const Definition& type, TypeList arguments, const Item& context) {
  const size_t own = type.enclosing == nullptr ? arguments.size() : std::min(ownArity(type), arguments.size());
  std::string text = type.enclosing != nullptr
                         ? spellNamed(*type.enclosing, arguments.first(arguments.size() - own), context)
                         : std::string(type.typeNamespace);
  if (!text.empty()) text += '.';
  text += withoutArity(type.name);
  return own == 0 ? text : fmt::format("{}<{}>", text, spellList(arguments.last(own), context));
}

std::string spellParameter(const Type& parameter, const Item& context) {
  const bool isOfMethod = parameter.element == ElementType::MVar;
  if (context.type != nullptr && (!isOfMethod || context.kind == ItemKind::Method)) {
    const metadata::Image& image = context.type->image();
    const metadata::TokenRange all = image.genericParamsOf(isOfMethod ? context.token : context.type->token);
    if (parameter.number < all.size()) return std::string(image.genericParam(all[parameter.number]).name);
  }
  return fmt::format("{}{}", isOfMethod ? "!!" : "!", parameter.number);
}

std::string spellArray(const Type& array, const Item& context) {
  std::string ranks;
  const Type* type = &array;
  for (; type->isArray(); type = type->inner().plain) {
    if (type->element == ElementType::SzArray) {
      ranks += "[]";
    } else {
      ranks += type->number > 1 ? fmt::format("[{}]", std::string(type->number - 1, ',')) : "[*]";
    }
  }
  return spell(*type, context) + ranks;
}

// Only a parameter's row tells `out` and `in` from `ref`.
std::string spellParameterList(TypeList types, const Item& method) {
  using metadata::ParamAttributes;
  std::vector<uint32_t> directions(types.size() + 1);
  for (const Token token : method.type->image().paramsOf(method.token)) {
    const metadata::ParamRow row = method.type->image().param(token);
    if (row.sequence < directions.size())
      directions[row.sequence] = row.flags & (ParamAttributes::kIn | ParamAttributes::kOut);
  }
  std::string text;
  for (size_t i = 0; i < types.size(); ++i) {
    const Type& type = *types[i]->plain;
    const uint32_t direction = type.element == ElementType::ByRef ? directions[i + 1] : 0;
    if (i != 0) text += ", ";
    if (direction == ParamAttributes::kIn || direction == ParamAttributes::kOut) {
      text += (direction == ParamAttributes::kIn ? "in " : "out ") + spell(type.inner(), method);
    } else {
      text += spell(type, method);
    }
  }
  return text;
}

std::string spellMethodTail(Types& types, const Item& method) {
  const Type& signature = types.ofSignature(*method.type->library, method.signature);
  std::string text;
  for (uint32_t i = 0; i < method.type->image().genericParamsOf(method.token).size(); ++i) {
    text += (i == 0 ? "<" : ", ") + spellParameter({.element = ElementType::MVar, .number = i}, method);
  }
  if (!text.empty()) text += '>';
  std::string parameters = spellParameterList(signature.parameters(), method);
  if (signature.isVarArg) parameters += parameters.empty() ? "__arglist" : ", __arglist";
  text += fmt::format("({})", parameters);
  const bool isConversion = method.name.starts_with("op_") && method.name.ends_with("plicit");
  return isConversion ? fmt::format("{} to {}", text, spell(signature.result(), method)) : text;
}

}  // namespace

std::string dottedName(const Definition& type) { return spellNamed(type, {}, {}); }

std::string dottedName(const Item& item) {
  if (item.type == nullptr || isGlobalType(*item.type)) return std::string(item.name);
  return item.kind == ItemKind::Type ? dottedName(*item.type) : fmt::format("{}.{}", dottedName(*item.type), item.name);
}

std::string spell(const Type& type, const Item& context) {
  using enum ElementType;
  switch (type.element) {
    case Class:
    case ValueType: return spellNamed(*type.definition, type.parts, context);
    case Var:
    case MVar: return spellParameter(type, context);
    case CModReqd:
    case CModOpt: return spell(type.inner(), context);
    case ByRef: return "ref " + spell(type.inner(), context);
    case Ptr: return spell(type.inner(), context) + '*';
    case SzArray:
    case Array: return spellArray(type, context);
    case FnPtr:
      return fmt::format("delegate*<{}{}{}>", spellList(type.parameters(), context),
                         type.parameters().empty() ? "" : ", ", spell(type.result(), context));
    default: return std::string(keywordOf(type.element));
  }
}

std::string spell(Types& types, const Item& item) {
  if (item.type == nullptr) return fmt::format("{} {}", spell(item.kind), item.name);
  std::string text = isGlobalType(*item.type) ? "" : spell(types.ownInstance(*item.type), item);
  if (item.kind == ItemKind::Type) return text;
  if (!text.empty()) text += '.';
  text += item.isConstructor() ? withoutArity(item.type->name) : item.name;
  if (item.kind == ItemKind::Method) return text + spellMethodTail(types, item);
  if (item.kind != ItemKind::Property) return text;
  const TypeList indexes = types.ofSignature(*item.type->library, item.signature).parameters();
  return indexes.empty() ? text : fmt::format("{}[{}]", text, spellList(indexes, item));
}

std::string_view spell(ItemKind kind) {
  constexpr std::array kNames = {"assembly", "namespace", "type", "field", "method", "property", "event"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string_view spell(Access access) {
  constexpr std::array kNames = {"compiler-controlled", "private", "private protected", "internal", "protected",
                                 "protected internal",  "public"};
  return kNames.at(static_cast<size_t>(access));
}

}  // namespace cilbridge::cls
