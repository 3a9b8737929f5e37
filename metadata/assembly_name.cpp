#include "metadata/assembly_name.h"

#include <algorithm>
#include <boost/uuid/detail/sha1.hpp>
#include <charconv>
#include <set>
#include <vector>

#include "metadata/attributes.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "metadata/text.h"

namespace cilbridge::metadata {
namespace {

constexpr std::string_view kWhitespace = " \t\r\n";
// What a backslash may precede in a display name, and what each stands for.
constexpr std::string_view kEscapeLetters = "\\,='\"tnr";
constexpr std::string_view kEscapedCharacters = "\\,='\"\t\n\r";
constexpr int kHexBase = 16;

std::array<uint16_t, 4> partsOf(const Version& version) {
  return {version.major, version.minor, version.build, version.revision};
}

std::string escapeNamePart(std::string_view text) {
  const bool needsQuotes = text.find_first_of("'\"") != std::string_view::npos ||
                           (!text.empty() && (kWhitespace.find(text.front()) != std::string_view::npos ||
                                              kWhitespace.find(text.back()) != std::string_view::npos));
  std::string result;
  for (const char c : text) {
    const size_t escape = kEscapedCharacters.find(c);
    if (escape != std::string_view::npos) result += '\\';
    result += escape != std::string_view::npos ? kEscapeLetters[escape] : c;
  }
  return needsQuotes ? '"' + result + '"' : result;
}

AssemblyName nameFromRow(const Image& image, AssemblyName name, Blob keyOrToken, bool isFullKey) {
  name.flags &= ~AssemblyFlags::kPublicKey;
  if (keyOrToken.empty()) return name;
  if (!isFullKey && keyOrToken.size() != sizeof(PublicKeyToken)) {
    failBadImage(image.path(), fmt::format("the public key token of {} is not eight bytes long", name.name));
  }
  name.publicKeyToken = isFullKey ? publicKeyTokenOf(keyOrToken) : BlobReader(keyOrToken).read<PublicKeyToken>();
  return name;
}

class DisplayNameParser {
 public:
  explicit DisplayNameParser(std::string_view text) : text_(text), rest_(text) {}

  AssemblyName parse() {
    if (text_.find('\0') != std::string_view::npos) reject("it contains a NUL");
    result_.name = readPart();
    if (result_.name.empty()) reject("the name is empty");
    std::set<std::string> seen;
    while (skip(',')) {
      const std::string key = toLowerAscii(readPart());
      if (key.empty() || !skip('=')) reject("a comma is not followed by Key=Value");
      if (!seen.insert(key).second) reject(fmt::format("{} is given twice", key));
      apply(key, readPart());
    }
    if (!rest_.empty()) reject(fmt::format("'{}' is out of place", rest_.front()));
    return std::move(result_);
  }

 private:
  // Other keys, such as ProcessorArchitecture, play no part in binding.
  void apply(std::string_view key, const std::string& value) {
    if (key == "version") {
      result_.version = parseVersion(value);
      if (!result_.version) reject("the version is not two to four numbers up to 65535");
    } else if (key == "culture") {
      result_.culture = equalsIgnoringCase(value, "neutral") ? "" : value;
    } else if (key == "publickeytoken" || key == "publickey") {
      applyKey(value, key == "publickey");
    } else if (key == "retargetable") {
      if (!equalsIgnoringCase(value, "yes") && !equalsIgnoringCase(value, "no"))
        reject("Retargetable is not Yes or No");
      if (equalsIgnoringCase(value, "yes")) result_.flags |= AssemblyFlags::kRetargetable;
    } else if (key == "contenttype") {
      if (!equalsIgnoringCase(value, "WindowsRuntime")) reject("the content type is unknown");
      result_.flags |= AssemblyFlags::kWindowsRuntime;
    }
  }

  void applyKey(std::string_view hex, bool isFullKey) {
    if (hex.empty() || equalsIgnoringCase(hex, "null")) return;
    if (!isFullKey && hex.size() != 2 * sizeof(PublicKeyToken)) reject("the public key token is not 16 digits long");
    if (hex.size() % 2 != 0) reject("the public key has an odd number of digits");
    std::vector<uint8_t> bytes(hex.size() / 2);
    for (size_t i = 0; i < bytes.size(); ++i) {
      const char* digits = &hex[2 * i];
      if (std::from_chars(digits, digits + 2, bytes[i], kHexBase).ptr != digits + 2) reject("a key is not hexadecimal");
    }
    result_.publicKeyToken = isFullKey ? publicKeyTokenOf(bytes) : BlobReader(bytes).read<PublicKeyToken>();
  }

  // A name, key or value, without the space around it.
  std::string readPart() {
    skipWhitespace();
    const bool isQuoted = rest_.starts_with('"') || rest_.starts_with('\'');
    const std::string_view terminators = isQuoted ? rest_.substr(0, 1) : ",=\"'";
    if (isQuoted) take();
    std::string part;
    while (!rest_.empty() && terminators.find(rest_.front()) == std::string_view::npos) {
      part += skip('\\') ? takeEscaped() : take();
    }
    if (!isQuoted) return part.substr(0, part.find_last_not_of(kWhitespace) + 1);
    if (!skip(terminators.front())) reject("a quote is not closed");
    skipWhitespace();
    return part;
  }

  char takeEscaped() {
    const size_t escape = rest_.empty() ? std::string_view::npos : kEscapeLetters.find(take());
    if (escape == std::string_view::npos) reject("a backslash escapes nothing that needs it");
    return kEscapedCharacters[escape];
  }

  char take() { return std::exchange(rest_, rest_.substr(1)).front(); }

  bool skip(char expected) {
    if (!rest_.starts_with(expected)) return false;
    take();
    return true;
  }

  void skipWhitespace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(kWhitespace), rest_.size())); }

  [[noreturn]] void reject(std::string_view cause) const {
    throw Error(ErrorKind::FileLoad, fmt::format("'{}' is not a valid assembly name: {}", text_, cause),
                std::string(text_));
  }

  std::string_view text_;
  std::string_view rest_;
  AssemblyName result_;
};

}  // namespace

PublicKeyToken publicKeyTokenOf(Blob publicKey) {
  boost::uuids::detail::sha1 sha1;
  sha1.process_bytes(publicKey.data(), publicKey.size());
  boost::uuids::detail::sha1::digest_type digest;
  sha1.get_digest(digest);

  // The digest is made of words before Boost 1.86, and of bytes since.
  constexpr size_t kUnitSize = sizeof digest[0];
  PublicKeyToken token{};
  for (size_t i = 0; i < token.size(); ++i) {
    token[i] = static_cast<uint8_t>(digest[std::size(digest) - 1 - i / kUnitSize] >> (i % kUnitSize * UINT8_WIDTH));
  }
  return token;
}

std::string toString(const Version& version) {
  std::string text;
  for (const uint16_t part : partsOf(version)) {
    if (part == Version::kUnspecified) break;
    text += (text.empty() ? "" : ".") + std::to_string(part);
  }
  return text;
}

std::optional<Version> parseVersion(std::string_view text) {
  std::array<uint16_t, 4> parts{};
  parts.fill(Version::kUnspecified);
  const char* position = text.data();
  const char* end = position + text.size();
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::from_chars_result number = std::from_chars(position, end, parts[i]);
    if (number.ec != std::errc()) break;
    if (number.ptr == end && i > 0) return Version{parts[0], parts[1], parts[2], parts[3]};
    if (number.ptr == end || *number.ptr != '.') break;
    position = number.ptr + 1;
  }
  return std::nullopt;
}

bool satisfies(const Version& found, const Version& wanted) {
  const auto foundParts = partsOf(found);
  const auto wantedParts = partsOf(wanted);
  for (size_t i = 0; i < wantedParts.size() && wantedParts[i] != Version::kUnspecified; ++i) {
    if (foundParts[i] != wantedParts[i])
      return foundParts[i] != Version::kUnspecified && foundParts[i] > wantedParts[i];
  }
  return true;
}

AssemblyName AssemblyName::parse(std::string_view displayName) { return DisplayNameParser(displayName).parse(); }

AssemblyName AssemblyName::ofAssembly(const Image& image) {
  const AssemblyRow row = image.assembly();
  return nameFromRow(image, {std::string(row.name), row.version, std::string(row.culture), {}, row.flags},
                     row.publicKey, true);
}

AssemblyName AssemblyName::ofReference(const Image& image, Token assemblyRef) {
  const AssemblyRefRow row = image.assemblyRef(assemblyRef);
  return nameFromRow(image, {std::string(row.name), row.version, std::string(row.culture), {}, row.flags},
                     row.publicKeyOrToken, (row.flags & AssemblyFlags::kPublicKey) != 0);
}

std::string AssemblyName::displayName() const {
  std::string text = escapeNamePart(name);
  if (!version && culture.empty() && !publicKeyToken) return text;
  if (version && version->major != Version::kUnspecified) text += ", Version=" + toString(*version);
  text += ", Culture=" + (culture.empty() ? "neutral" : escapeNamePart(culture));
  text += ", PublicKeyToken=";
  if (publicKeyToken) {
    for (const uint8_t byte : *publicKeyToken) text += fmt::format("{:02x}", byte);
  } else {
    text += "null";
  }
  if ((flags & AssemblyFlags::kRetargetable) != 0) text += ", Retargetable=Yes";
  if ((flags & AssemblyFlags::kContentTypeMask) == AssemblyFlags::kWindowsRuntime)
    text += ", ContentType=WindowsRuntime";
  return text;
}

}  // namespace cilbridge::metadata
