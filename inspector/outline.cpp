#include "inspector/outline.h"

#include <algorithm>

namespace cilbridge::inspector {
namespace {

std::string withDots(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '/' || c == '+'; }, '.');
  return name;
}

std::string withoutArities(std::string name) {
  for (size_t tick = name.find('`'); tick != std::string::npos; tick = name.find('`', tick)) {
    name.erase(tick, name.find_first_not_of("0123456789", tick + 1) - tick);
  }
  return name;
}

}  // namespace

Outline::Outline(const Names& names) : names_(names), children_(names.image().rowCount(Table::TypeDef) + 1) {
  for (const Token type : names.image().rows(Table::TypeDef)) {
    names.plainName(type);  // refuses nesting that is circular or too deep to recurse over
    if (type != kGlobalType) children_[names.image().enclosingTypeOf(type).row()].push_back(type);
  }
}

// A whole name wins over those that merely end alike.
std::vector<Token> Outline::selectTypes(std::string_view name) const {
  const std::string wanted = withDots(std::string(name));
  std::vector<Token> whole;
  std::vector<Token> partial;
  for (const Token type : names_.image().rows(Table::TypeDef)) {
    std::string candidate = withDots(names_.plainName(type));
    if (wanted.find('`') == std::string::npos) candidate = withoutArities(candidate);
    if (candidate == wanted) whole.push_back(type);
    if (candidate.ends_with('.' + wanted)) partial.push_back(type);
  }
  return whole.empty() ? partial : whole;
}

std::vector<Token> Outline::select(std::string_view name) const {
  size_t typeEnd = name.find("::");
  size_t methodStart = typeEnd + 2;
  if (typeEnd == std::string_view::npos) {
    if (std::vector<Token> types = selectTypes(name); !types.empty()) return types;
    typeEnd = std::min(name.find(".."), name.rfind('.'));  // "Type..ctor"
    methodStart = typeEnd + 1;
  }
  std::vector<Token> methods;
  const auto addMatches = [&](metadata::TokenRange candidates) {
    for (const Token method : candidates) {
      if (names_.image().methodDef(method).name == name.substr(methodStart)) methods.push_back(method);
    }
  };
  if (typeEnd == std::string_view::npos) {
    addMatches(names_.image().rows(Table::MethodDef));
  } else {
    for (const Token type : selectTypes(name.substr(0, typeEnd))) addMatches(names_.image().methodsOf(type));
  }
  return methods;
}

}  // namespace cilbridge::inspector
