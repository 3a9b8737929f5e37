#include "interop/ffi/loading/dll_map.h"

#include <expat.h>

#include <climits>
#include <memory>

#include "metadata/error.h"
#include "metadata/file_bytes.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::ffi {
namespace {

std::string attributeOf(const XML_Char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (attributes[0] == name) return attributes[1];
  }
  return {};
}

// `list` is like "linux,osx", or like "!windows" for all but those.
bool admits(std::string list, std::string_view ours) {
  std::erase(list, ' ');
  if (list.empty()) return true;
  const bool isNegated = list.starts_with('!');
  const std::string members = fmt::format(",{},", toLowerAscii(list.substr(isNegated ? 1 : 0)));
  return (members.find(fmt::format(",{},", ours)) != std::string::npos) != isNegated;
}

bool isForThisPlatform(const XML_Char** attributes) {
  return admits(attributeOf(attributes, "os"), "linux") && admits(attributeOf(attributes, "cpu"), "x86-64") &&
         admits(attributeOf(attributes, "wordsize"), "64");
}

bool matchesLibrary(std::string_view pattern, std::string_view library) {
  constexpr std::string_view kAnyCase = "i:";
  return pattern.starts_with(kAnyCase) ? equalsIgnoringCase(pattern.substr(kAnyCase.size()), library)
                                       : pattern == library;
}

}  // namespace

class DllMap::Reader {
 public:
  explicit Reader(std::vector<Rule>& rules) : rules_(rules) {}

  void read(const std::string& path) {
    const metadata::FileBytes file(path);
    if (file.bytes().size() > INT_MAX) fail(ErrorKind::DllNotFound, "Unable to read {}: it is over 2 GiB", path);
    const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr), &XML_ParserFree);
    if (!parser) throw std::bad_alloc();
    XML_SetUserData(parser.get(), this);
    XML_SetElementHandler(parser.get(), &onStart, &onEnd);
    const auto* text = reinterpret_cast<const char*>(file.bytes().data());
    const auto size = static_cast<int>(file.bytes().size());
    if (size == 0 || XML_Parse(parser.get(), text, size, XML_TRUE) == XML_STATUS_OK) return;
    fail(ErrorKind::DllNotFound, "Unable to read the <dllmap> elements of {}: line {}: {}", path,
         XML_GetCurrentLineNumber(parser.get()), XML_ErrorString(XML_GetErrorCode(parser.get())));
  }

 private:
  static void onStart(void* reader, const XML_Char* element, const XML_Char** attributes) {
    if (isForThisPlatform(attributes)) static_cast<Reader*>(reader)->add(element, attributes);
  }

  static void onEnd(void* reader, const XML_Char* element) {
    if (std::string_view(element) == "dllmap") static_cast<Reader*>(reader)->library_.clear();
  }

  void add(std::string_view element, const XML_Char** attributes) {
    const std::string dll = attributeOf(attributes, "dll");
    const std::string target = attributeOf(attributes, "target");
    if (element == "dllmap") {
      library_ = dll;
      rules_.push_back({{dll, {}}, {target, {}}});
    } else if (element == "dllentry" && !library_.empty()) {
      rules_.push_back({{library_, attributeOf(attributes, "name")}, {dll, target}});
    }
  }

  std::vector<Rule>& rules_;
  std::string library_;  // of the enclosing <dllmap>
};

void DllMap::addConfigOf(std::string_view assemblyPath) {
  const std::string path = fmt::format("{}.config", assemblyPath);
  if (path.starts_with('/') && resolver::isFile(path)) Reader(rules_).read(path);
}

ImportName DllMap::apply(const ImportName& declared) const {
  ImportName mapped = declared;
  for (const bool isForSymbol : {false, true}) {
    for (const Rule& rule : rules_) {
      if (rule.from.symbol != (isForSymbol ? declared.symbol : "")) continue;
      if (!matchesLibrary(rule.from.library, declared.library)) continue;
      if (!rule.to.library.empty()) mapped.library = rule.to.library;
      if (!rule.to.symbol.empty()) mapped.symbol = rule.to.symbol;
    }
  }
  return mapped;
}

}  // namespace cilbridge::ffi
