#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "metadata/rows.h"

// Names, values and flags in ILAsm's syntax (ECMA-335 II.5).
namespace cilbridge::inspector {

std::string identifier(std::string_view name);  // quoted if need be; it may be dotted
std::string quotedText(std::string_view text);
std::string stringLiteral(std::u16string_view text);
std::string byteList(metadata::Blob bytes);  // "(01 00)"
std::string realOperand(float value);
std::string realOperand(double value);
std::string constantLiteral(const metadata::ConstantRow& constant, std::string_view origin);
std::string guidText(const metadata::Guid& guid);

// A keyword that stands for `value` under `mask`, or for all the bits of `value` if there is no mask.
struct FlagWord {
  std::string_view word;
  uint32_t value;
  uint32_t mask = 0;
};

// Each word is followed by a space.
std::string flagWords(uint32_t flags, std::initializer_list<FlagWord> words);

}  // namespace cilbridge::inspector
