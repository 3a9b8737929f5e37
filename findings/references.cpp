#include "findings/references.h"

#include "metadata/error.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::findings {
namespace {

constexpr std::string_view kWebFrameworkName = "Microsoft.AspNetCore.App";

std::optional<References::File> findAssemblyIn(const Folder& folder, const std::string& simpleName) {
  for (const char* extension : {".dll", ".exe"}) {
    if (const std::string* name = folder.find(simpleName + extension)) return References::File{&folder, *name};
  }
  return std::nullopt;
}

}  // namespace

References::References(const std::vector<std::string>& paths, const resolver::ResolverOptions& options)
    : resolver_(options) {
  Report problems;
  given_ = expandInputs(paths, problems);
  if (!problems.errors.empty()) fail(ErrorKind::Usage, "--reference {}", problems.errors.front());
  for (const InputGroup& group : given_) {
    for (const std::string& name : group.names) {
      if (group.isNamedByUser) group.folder.openImage(name);  // refuses what is no assembly
      givenByStem_.emplace(toLowerAscii(resolver::stemOf(name)), File{&group.folder, name});
    }
  }

  installed_.push_back(Folder::onDisk(resolver_.coreFramework().directory));
  for (const std::string& path : options.runtimeAssemblies) {
    installed_.push_back(Folder::onDisk(resolver::parentOf(path)));
  }
  try {
    const resolver::Framework web = resolver::findFrameworkBeside(resolver_.coreFramework(), kWebFrameworkName);
    installed_.push_back(Folder::onDisk(web.directory));
  } catch (const Error&) {
    return;  // It is optional.
  }
}

std::optional<References::File> References::find(const std::string& simpleName, const Folder& home) const {
  if (const auto given = givenByStem_.find(toLowerAscii(simpleName)); given != givenByStem_.end()) return given->second;
  if (auto file = findAssemblyIn(home, simpleName)) return file;
  return findInstalled(simpleName);
}

std::optional<References::File> References::findInstalled(const std::string& simpleName) const {
  for (const Folder& folder : installed_) {
    if (auto file = findAssemblyIn(folder, simpleName)) return file;
  }
  return std::nullopt;
}

const metadata::Image* References::imageOf(const File& file) {
  const auto [entry, isNew] = images_.try_emplace(file.folder->pathOf(file.name));
  try {
    if (isNew) entry->second = file.folder->openImage(file.name);
  } catch (const Error&) {
    return nullptr;
  }
  return entry->second.get();
}

}  // namespace cilbridge::findings
