#pragma once

#include <string_view>
#include <vector>

#include "inspector/names.h"

namespace cilbridge::inspector {

// How the types of an image nest.
class Outline {
 public:
  explicit Outline(const Names& names);

  const std::vector<Token>& topLevelTypes() const { return children_.front(); }  // without <Module>
  const std::vector<Token>& nestedTypesOf(Token typeDef) const { return children_[typeDef.row()]; }

  // The types and methods that a user means by "Ns.Type", "Ns.Type::Method" or "Ns.Type.Method". The namespace and
  // the arity may be left out, and '.', '+' and '/' all lead to a nested type.
  std::vector<Token> select(std::string_view name) const;

 private:
  std::vector<Token> selectTypes(std::string_view name) const;

  const Names& names_;
  std::vector<std::vector<Token>> children_;  // by row
};

inline constexpr Token kGlobalType(Table::TypeDef, 1);

}  // namespace cilbridge::inspector
