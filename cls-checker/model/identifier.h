#pragma once

#include <optional>
#include <string>
#include <string_view>

// Identifiers as ECMA-335 I.8.5.1 wants them.
namespace cilbridge::cls {

// What is wrong with it, such as "starts with '_'"; nothing if it is sound.
std::optional<std::string> identifierFault(std::string_view name);

// In form NFC, in lower case and without formatting characters: two names that share this clash.
std::string foldedName(std::string_view name);

// "List" of "List`1".
std::string_view withoutArity(std::string_view typeName);

}  // namespace cilbridge::cls
