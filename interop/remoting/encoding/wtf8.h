#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// UTF-8 that also encodes unpaired surrogates, so that every .NET string survives, and every well-formed one is
// ordinary Cap'n Proto text.
namespace cilbridge::encoding {

size_t wtf8Length(std::u16string_view text);
void encodeWtf8(std::u16string_view text, char* out);

std::optional<size_t> utf16Length(std::string_view wtf8);  // nothing if it is ill-formed
void decodeWtf8(std::string_view wtf8, char16_t* out);

}  // namespace cilbridge::encoding
