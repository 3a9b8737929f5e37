#include "registry-free-resolver/identity.h"

#include <fmt/core.h>

#include "metadata/attributes.h"
#include "metadata/text.h"

namespace cilbridge::resolver {

std::string mismatchOf(const metadata::AssemblyName& found, const metadata::AssemblyName& wanted, KeyCheck keyCheck) {
  if (!equalsIgnoringCase(found.name, wanted.name)) return "it is the assembly " + found.name;
  if (!equalsIgnoringCase(found.culture, wanted.culture)) {
    return "its culture is " + (found.culture.empty() ? "neutral" : found.culture);
  }
  if (wanted.version && found.version && !satisfies(*found.version, *wanted.version)) {
    return fmt::format("it is version {}, older than {}", toString(*found.version), toString(*wanted.version));
  }
  const bool takesAnyKey = !wanted.publicKeyToken || (wanted.flags & metadata::AssemblyFlags::kRetargetable) != 0;
  if (keyCheck == KeyCheck::Made && !takesAnyKey && found.publicKeyToken != wanted.publicKeyToken) {
    return fmt::format("its public key token is {}, not {}", tokenTextOf(found), tokenTextOf(wanted));
  }
  return {};
}

std::string tokenTextOf(const metadata::AssemblyName& name) {
  if (!name.publicKeyToken) return "null";
  std::string text;
  for (const uint8_t byte : *name.publicKeyToken) text += fmt::format("{:02x}", byte);
  return text;
}

}  // namespace cilbridge::resolver
