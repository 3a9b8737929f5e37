#include "registry-free-resolver/native_probing.h"

#include <gnu/lib-names.h>

#include "registry-free-resolver/directory.h"

namespace cilbridge::resolver {
namespace {

bool hasDirectoryPart(std::string_view name) { return name.find('/') != std::string_view::npos; }

std::vector<std::string> spellingsOf(const std::string& name) {
  const bool hasSuffix = name.ends_with(".so") || name.find(".so.") != std::string::npos;
  std::vector<std::string> spellings;
  for (const bool addSuffix : {!hasSuffix, hasSuffix}) {
    const std::string spelling = addSuffix ? name + ".so" : name;
    spellings.push_back(spelling);
    if (!hasDirectoryPart(name)) spellings.push_back("lib" + spelling);
  }
  return spellings;
}

}  // namespace

std::vector<std::string> nativeProbingOrder(std::string_view name, const std::vector<std::string>& directories) {
  // dlopen would take an empty name for the program itself, and would stop reading at a NUL.
  if (name.empty() || name.find('\0') != std::string_view::npos) return {};
  if (name.starts_with('/')) return {std::string(name)};

  std::vector<std::string> candidates;
  for (const std::string& spelling : spellingsOf(std::string(name))) {
    for (const std::string& directory : directories) candidates.push_back(joinPath(directory, spelling));
    // dlopen would take a relative path from the current directory.
    if (hasDirectoryPart(spelling)) continue;
    // libc.so is a linker script, so dotnet knows the real file by name.
    candidates.push_back(spelling == "libc" ? LIBC_SO : spelling);
  }
  return candidates;
}

}  // namespace cilbridge::resolver
