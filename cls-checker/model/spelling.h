#pragma once

#include <string>

#include "cls-checker/model/item.h"
#include "cls-checker/model/type.h"

// Types and members as a C# programmer writes them.
namespace cilbridge::cls {

// "Lib.Vault.Key", "Lib.Vault.Borrow": no type parameters and no signature.
std::string dottedName(const Definition& type);
std::string dottedName(const Item& item);

// "System.Collections.Generic.List<T>[]". The item lends its names to type parameters.
std::string spell(const Type& type, const Item& context);
// "Lib.Vault<T>.Borrow(ref int)"
std::string spell(Types& types, const Item& item);

std::string_view spell(ItemKind kind);
std::string_view spell(Access access);

}  // namespace cilbridge::cls
