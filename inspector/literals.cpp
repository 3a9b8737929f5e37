#include "inspector/literals.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "metadata/text.h"

namespace cilbridge::inspector {
namespace {

bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool isLower(char c) { return c >= 'a' && c <= 'z'; }
bool isDigit(char c) { return c >= '0' && c <= '9'; }

// The assemblers differ in their keywords, but none has a capital or an underscore.
bool needsQuotes(std::string_view name) {
  bool mayBeKeyword = true;
  char previous = '.';
  for (const char c : name) {
    const bool canStart = isUpper(c) || isLower(c) || c == '_';
    if (!canStart && (previous == '.' || !(isDigit(c) || c == '`' || c == '.'))) return true;
    mayBeKeyword = mayBeKeyword && !isUpper(c) && c != '_';
    previous = c;
  }
  return mayBeKeyword || previous == '.';
}

std::string enclosedIn(char quote, std::string_view text) {
  std::string result(1, quote);
  for (const char c : text) {
    if (c == quote || c == '\\') {
      (result += '\\') += c;
    } else if (c == '\n' || c == '\t') {
      result += c == '\n' ? "\\n" : "\\t";
    } else if (static_cast<unsigned char>(c) < ' ') {
      result += fmt::format("\\{:03o}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result + quote;
}

template <class T>
metadata::Blob bytesOf(const T* values, size_t count) {
  return {reinterpret_cast<const uint8_t*>(values), count * sizeof(T)};
}

// Decimal where every assembler reads that back exactly.
template <class Real>
std::string realText(Real value) {
  const std::string text = fmt::format("{}", value);
  const bool isPlain = text.find_first_not_of("-0123456789.") == std::string::npos && text != "-0";
  if (!isPlain) return fmt::format("{} // {}", byteList(bytesOf(&value, 1)), text);
  return text.find('.') == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string identifier(std::string_view name) { return needsQuotes(name) ? enclosedIn('\'', name) : std::string(name); }

std::string quotedText(std::string_view text) { return enclosedIn('"', text); }

std::string stringLiteral(std::u16string_view text) {
  const auto isPlain = [](char16_t c) { return (c >= u' ' && c <= u'~') || c == u'\n' || c == u'\t'; };
  std::string readable = quotedText(toUtf8(text));
  if (std::all_of(text.begin(), text.end(), isPlain)) return readable;
  return fmt::format("bytearray {} // {}", byteList(bytesOf(text.data(), text.size())), readable);
}

std::string byteList(metadata::Blob bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string text = "(";
  for (const uint8_t byte : bytes) {
    if (text.size() > 1) text += ' ';
    (text += kDigits[byte / kDigits.size()]) += kDigits[byte % kDigits.size()];
  }
  return text + ')';
}

std::string realOperand(float value) { return realText(value); }
std::string realOperand(double value) { return realText(value); }

std::string constantLiteral(const metadata::ConstantRow& constant, std::string_view origin) {
  using enum metadata::ElementType;
  metadata::BlobReader value(constant.value, origin);
  switch (constant.type) {
    case Boolean: return value.readByte() != 0 ? "bool(true)" : "bool(false)";
    case Char: return fmt::format("char(0x{:04X})", value.read<uint16_t>());
    case I1: return fmt::format("int8({})", value.read<int8_t>());
    case U1: return fmt::format("uint8({})", value.read<uint8_t>());
    case I2: return fmt::format("int16({})", value.read<int16_t>());
    case U2: return fmt::format("uint16({})", value.read<uint16_t>());
    case I4: return fmt::format("int32({})", value.read<int32_t>());
    case U4: return fmt::format("uint32({})", value.read<uint32_t>());
    case I8: return fmt::format("int64({})", value.read<int64_t>());
    case U8: return fmt::format("uint64(0x{:X})", value.read<uint64_t>());
    case R4: {
      const auto bits = value.read<uint32_t>();
      return fmt::format("float32(0x{:08X}) // {}", bits, std::bit_cast<float>(bits));
    }
    case R8: {
      const auto bits = value.read<uint64_t>();
      return fmt::format("float64(0x{:016X}) // {}", bits, std::bit_cast<double>(bits));
    }
    case String: {
      std::u16string text(constant.value.size() / sizeof(char16_t), u'\0');
      for (char16_t& unit : text) unit = value.read<char16_t>();
      return stringLiteral(text);
    }
    case Class: return "nullref";
    default: value.reject("a constant has a type that constants cannot have");
  }
}

std::string guidText(const metadata::Guid& guid) {
  constexpr size_t kNodeSize = 6;
  metadata::BlobReader reader(guid);
  std::string text = fmt::format("{:08x}", reader.read<uint32_t>());
  text += fmt::format("-{:04x}", reader.read<uint16_t>());
  text += fmt::format("-{:04x}-", reader.read<uint16_t>());
  while (!reader.atEnd()) {
    if (reader.rest().size() == kNodeSize) text += '-';
    text += fmt::format("{:02x}", reader.readByte());
  }
  return text;
}

std::string flagWords(uint32_t flags, std::initializer_list<FlagWord> words) {
  std::string text;
  for (const FlagWord& word : words) {
    if ((flags & (word.mask != 0 ? word.mask : word.value)) == word.value) text.append(word.word) += ' ';
  }
  return text;
}

}  // namespace cilbridge::inspector
