#include "registry-free-resolver/json_text.h"

#include <cstring>
#include <string_view>

#include "metadata/error.h"
#include "metadata/file_bytes.h"
#include "metadata/text.h"

namespace cilbridge::resolver {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// The position after the string or comment that starts at `start`, or else after that one character.
size_t endOfLexeme(std::string_view text, size_t start) {
  const auto after = [text](size_t found, size_t length) { return found == kNowhere ? text.size() : found + length; };
  if (text.substr(start).starts_with("//")) return after(text.find_first_of("\r\n", start), 1);
  if (text.substr(start).starts_with("/*")) return after(text.find("*/", start + 2), 2);
  size_t position = start + 1;
  if (text[start] != '"') return position;
  while (position < text.size() && text[position] != '"') position += text[position] == '\\' ? 2 : 1;
  return position + 1;
}

}  // namespace

std::string decodeText(std::span<const uint8_t> bytes) {
  const std::string_view narrow(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (!narrow.starts_with("\xFF\xFE")) return std::string(narrow);
  std::u16string text(bytes.size() / sizeof(char16_t), u'\0');
  std::memcpy(text.data(), bytes.data(), text.size() * sizeof(char16_t));
  return toUtf8(text);
}

std::string readJsonText(const std::string& path) {
  const metadata::FileBytes file(path);
  if (file.bytes().size() > kMaxJsonFileSize) {
    throw Error(ErrorKind::FileLoad, fmt::format("{}: larger than the limit of {} bytes", path, kMaxJsonFileSize),
                path);
  }
  std::string text = decodeText(file.bytes());

  // nlohmann-json accepts trailing commas only from 3.12 on.
  size_t lastComma = kNowhere;
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); i = endOfLexeme(text, i)) {
    const char c = text[i];
    if (c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '/') continue;
    if ((c == '}' || c == ']') && depth > 0) {
      --depth;
      if (lastComma != kNowhere) text[lastComma] = ' ';
    } else if ((c == '{' || c == '[') && ++depth > kMaxJsonDepth) {
      throw Error(ErrorKind::FileLoad, fmt::format("{}: nested more than {} levels deep", path, kMaxJsonDepth), path);
    }
    lastComma = c == ',' ? i : kNowhere;
  }
  return text;
}

}  // namespace cilbridge::resolver
