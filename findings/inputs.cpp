#include "findings/inputs.h"

#include <algorithm>
#include <filesystem>

#include "metadata/error.h"
#include "metadata/pe_file.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::findings {
namespace {

namespace fs = std::filesystem;
using resolver::hasExtension;

class Expansion {
 public:
  explicit Expansion(Report& report) : report_(report) {}

  void addPath(const std::string& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return reject(path, error.message());
    if (!fs::is_directory(status) && !hasExtension(path, ".nupkg")) return addFile(path);

    const size_t before = groups_.size() + report_.errors.size();
    if (fs::is_directory(status)) {
      addDirectory(path);
    } else {
      addPackage(path);
    }
    if (groups_.size() + report_.errors.size() == before) reject(path, "it holds no .dll or .exe file");
  }

  std::vector<InputGroup> take() { return std::move(groups_); }

 private:
  void reject(const std::string& path, std::string_view cause) {
    report_.errors.push_back(fmt::format("{}: {}", path, cause));
  }

  void addFile(const fs::path& path) {
    const bool joinsLast =
        !groups_.empty() && groups_.back().isNamedByUser && groups_.back().folder.pathOf(path.filename()) == path;
    if (!joinsLast) groups_.push_back({Folder::onDisk(path.parent_path()), {}, true});
    groups_.back().names.push_back(path.filename());
  }

  void addAssemblies(const Folder& folder) {
    std::vector<std::string> names;
    for (const std::string& name : folder.fileNames()) {
      if (isAssemblyFileName(name) && !(folder.isOnDisk() && isDirectory(folder.pathOf(name)))) names.push_back(name);
    }
    if (!names.empty()) groups_.push_back({folder, std::move(names)});
  }

  void addPackage(const std::string& path) {
    try {
      for (const Folder& folder : Folder::inPackage(path)) addAssemblies(folder);
    } catch (const Error& error) {
      report_.errors.emplace_back(error.what());
    }
  }

  void addDirectory(const std::string& path) {
    std::error_code error;
    if (const fs::directory_iterator probe(path, error); error) return reject(path, error.message());
    const Folder folder = Folder::onDisk(path);
    addAssemblies(folder);
    for (const std::string& name : folder.fileNames()) {
      if (isDirectory(folder.pathOf(name))) {
        addDirectory(folder.pathOf(name));
      } else if (hasExtension(name, ".nupkg")) {
        addPackage(folder.pathOf(name));
      }
    }
  }

  // A link to a folder does not count, since it may lead in a circle.
  static bool isDirectory(const std::string& path) {
    std::error_code ignored;
    return fs::is_directory(fs::symlink_status(path, ignored));
  }

  Report& report_;
  std::vector<InputGroup> groups_;
};

bool isNativeFile(const Folder& folder, const std::string& name) {
  try {
    return metadata::PeFile::isNative(folder.read(name)->bytes());
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<InputGroup> expandInputs(const std::vector<std::string>& paths, Report& report) {
  Expansion expansion(report);
  for (const std::string& path : paths) expansion.addPath(path);
  return expansion.take();
}

void forEachImage(const InputGroup& group, Report& report,
                  const std::function<void(const std::string&, const metadata::Image&)>& visit) {
  for (const std::string& name : group.names) {
    const std::string path = group.folder.pathOf(name);
    try {
      visit(name, *group.folder.openImage(name));
      ++report.assemblyCount;
    } catch (const Error& error) {
      const std::string_view cause = error.what();
      if (!group.isNamedByUser && isNativeFile(group.folder, name)) {
        report.notes.push_back(fmt::format("{}: skipped, since it is a native binary", path));
      } else {
        report.errors.push_back(cause.starts_with(path) ? std::string(cause) : fmt::format("{}: {}", path, cause));
      }
    }
  }
}

}  // namespace cilbridge::findings
