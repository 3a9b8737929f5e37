#include "interop/ffi/loading/dll_map.h"

#include "metadata/error.h"
#include "metadata/text.h"
#include "registry-free-resolver/config_file.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::ffi {
namespace {

// `list` is like "linux,osx", or like "!windows" for all but those.
bool admits(std::string list, std::string_view ours) {
  std::erase(list, ' ');
  if (list.empty()) return true;
  const bool isNegated = list.starts_with('!');
  const std::string members = fmt::format(",{},", toLowerAscii(list.substr(isNegated ? 1 : 0)));
  return (members.find(fmt::format(",{},", ours)) != std::string::npos) != isNegated;
}

bool isForThisPlatform(const resolver::ConfigElement& element) {
  return admits(element.attribute("os"), "linux") && admits(element.attribute("cpu"), "x86-64") &&
         admits(element.attribute("wordsize"), "64");
}

bool matchesLibrary(std::string_view pattern, std::string_view library) {
  constexpr std::string_view kAnyCase = "i:";
  return pattern.starts_with(kAnyCase) ? equalsIgnoringCase(pattern.substr(kAnyCase.size()), library)
                                       : pattern == library;
}

resolver::ConfigElement readMapFile(const std::string& path) {
  try {
    return resolver::readConfigFile(path);
  } catch (const Error& error) {
    fail(ErrorKind::DllNotFound, "Unable to read the <dllmap> elements of {}", error.what());
  }
}

}  // namespace

void DllMap::addConfigOf(std::string_view assemblyPath) {
  const std::string path = fmt::format("{}.config", assemblyPath);
  if (!path.starts_with('/') || !resolver::isFile(path)) return;
  const resolver::ConfigElement document = readMapFile(path);
  for (const resolver::ConfigElement* map : document.descendantsNamed("dllmap")) {
    const std::string library = map->attribute("dll");
    if (!isForThisPlatform(*map)) continue;
    rules_.push_back({{library, {}}, {map->attribute("target"), {}}});
    for (const resolver::ConfigElement* entry : map->descendantsNamed("dllentry")) {
      if (!isForThisPlatform(*entry)) continue;
      rules_.push_back({{library, entry->attribute("name")}, {entry->attribute("dll"), entry->attribute("target")}});
    }
  }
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
