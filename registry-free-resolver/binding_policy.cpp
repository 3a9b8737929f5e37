#include "registry-free-resolver/binding_policy.h"

#include <charconv>
#include <sstream>

#include "metadata/error.h"
#include "metadata/text.h"
#include "registry-free-resolver/config_file.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/identity.h"

namespace cilbridge::resolver {
namespace {

std::string withoutMargins(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  return std::string(first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first));
}

// Unlike an assembly's version, one of these may have parts of 65535, and those left out are zero.
std::optional<metadata::Version> parsePolicyVersion(const std::string& text) {
  metadata::Version version;
  const char* next = text.data();
  const char* end = next + text.size();
  for (uint16_t* part : {&version.major, &version.minor, &version.build, &version.revision}) {
    const auto [stop, fault] = std::from_chars(next, end, *part);
    if (fault != std::errc()) break;
    if (stop == end) return version;
    if (*stop != '.') break;
    next = stop + 1;
  }
  return std::nullopt;
}

}  // namespace

class BindingPolicy::Reader {
 public:
  explicit Reader(BindingPolicy& policy) : policy_(policy), directory_(parentOf(policy.path_)) {}

  void readBinding(const ConfigElement& binding) {
    for (const ConfigElement& element : binding.children) {
      if (element.name == "probing") readProbing(element);
      if (element.name == "dependentAssembly") readDependentAssembly(element);
    }
  }

 private:
  void readProbing(const ConfigElement& probing) {
    std::istringstream entries(probing.attribute("privatePath"));
    for (std::string entry; std::getline(entries, entry, ';');) {
      entry = withoutMargins(entry);
      if (!entry.empty()) policy_.privatePaths_.push_back(locate(directory_, entry));
    }
  }

  void readDependentAssembly(const ConfigElement& dependent) {
    if (dependent.children.empty()) return;
    const Identity identity = identityOf(dependent);
    for (const ConfigElement& element : dependent.children) {
      if (element.name == "bindingRedirect") readRedirect(element, identity);
      if (element.name == "codeBase") readCodeBase(element, identity);
    }
  }

  Identity identityOf(const ConfigElement& dependent) const {
    const auto found = dependent.descendantsNamed("assemblyIdentity");
    if (found.empty() || found[0]->attribute("name").empty()) reject(dependent, "lacks an <assemblyIdentity name>");
    Identity identity{withoutMargins(found[0]->attribute("name")), found[0]->attribute("culture"),
                      found[0]->attribute("publicKeyToken")};
    if (equalsIgnoringCase(identity.culture, "neutral")) identity.culture.clear();
    return identity;
  }

  void readRedirect(const ConfigElement& element, const Identity& identity) {
    const std::string range = element.attribute("oldVersion");
    const size_t dash = range.find('-');
    policy_.redirects_.push_back({identity, versionIn(element, range.substr(0, dash)),
                                  versionIn(element, range.substr(dash + 1)),
                                  versionIn(element, element.attribute("newVersion"))});
  }

  // Nothing is downloaded, so an address of another scheme is a path that will not be found.
  void readCodeBase(const ConfigElement& element, const Identity& identity) {
    constexpr std::string_view kFileScheme = "file://";
    std::string href = element.attribute("href");
    if (href.empty()) reject(element, "lacks its href");
    if (toLowerAscii(href).starts_with(kFileScheme)) href.erase(0, kFileScheme.size());
    const std::string version = element.attribute("version");
    policy_.codeBases_.push_back({identity, version.empty() ? std::nullopt : std::optional(versionIn(element, version)),
                                  locate(directory_, href)});
  }

  metadata::Version versionIn(const ConfigElement& element, const std::string& text) const {
    const std::optional<metadata::Version> version = parsePolicyVersion(withoutMargins(text));
    if (!version) reject(element, fmt::format("has \"{}\" where a version belongs", text));
    return *version;
  }

  [[noreturn]] void reject(const ConfigElement& element, std::string_view cause) const {
    throw Error(ErrorKind::FileLoad,
                fmt::format("{}: line {}: <{}> {}", policy_.path_, element.line, element.name, cause), policy_.path_);
  }

  BindingPolicy& policy_;
  std::string directory_;
};

bool BindingPolicy::Identity::matches(const metadata::AssemblyName& wanted) const {
  return equalsIgnoringCase(name, wanted.name) && equalsIgnoringCase(culture, wanted.culture) &&
         (publicKeyToken.empty() || equalsIgnoringCase(publicKeyToken, tokenTextOf(wanted)));
}

BindingPolicy BindingPolicy::read(const std::string& path) {
  BindingPolicy policy;
  policy.path_ = path;
  try {
    const ConfigElement document = readConfigFile(path);
    for (const ConfigElement* binding : document.descendantsNamed("assemblyBinding")) {
      Reader(policy).readBinding(*binding);
    }
  } catch (const Error& error) {
    policy = {};
    policy.path_ = path;
    policy.fault_ = error.what();
  }
  return policy;
}

std::optional<metadata::Version> BindingPolicy::redirect(const metadata::AssemblyName& wanted) const {
  for (const Redirect& rule : redirects_) {
    const bool isCovered = wanted.version && rule.lowest <= *wanted.version && *wanted.version <= rule.highest;
    if (isCovered && rule.identity.matches(wanted)) return rule.target;
  }
  return std::nullopt;
}

std::vector<std::string> BindingPolicy::codeBases(const metadata::AssemblyName& wanted) const {
  std::vector<std::string> paths;
  for (const CodeBase& rule : codeBases_) {
    const bool isCovered = !rule.version || !wanted.version || metadata::satisfies(*rule.version, *wanted.version);
    if (isCovered && rule.identity.matches(wanted)) paths.push_back(rule.path);
  }
  return paths;
}

}  // namespace cilbridge::resolver
