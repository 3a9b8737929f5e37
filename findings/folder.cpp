#include "findings/folder.h"

#include <zip.h>

#include <algorithm>

#include "metadata/error.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::findings {

// A zip archive. Its entries are unpacked into memory only, so their names never reach the file system.
class Package {
 public:
  explicit Package(const std::string& path) {
    int code = 0;
    archive_.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
    if (archive_ != nullptr) return;
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    fail(ErrorKind::FileLoad, "{}: cannot be read as a package: {}", path, cause);
  }

  uint64_t entryCount() const { return static_cast<uint64_t>(zip_get_num_entries(archive_.get(), 0)); }

  std::string_view entryName(uint64_t index) const {
    const char* name = zip_get_name(archive_.get(), index, ZIP_FL_ENC_GUESS);
    return name != nullptr ? name : "";
  }

  std::vector<uint8_t> unpack(uint64_t index, const std::string& path) const {
    zip_stat_t entry;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive_.get(), index, 0), zip_fclose);
    if (file == nullptr || zip_stat_index(archive_.get(), index, 0, &entry) != 0) {
      fail(ErrorKind::FileLoad, "{}: cannot be unpacked: {}", path, zip_strerror(archive_.get()));
    }
    if (entry.size > kMaxEntrySize) {
      fail(ErrorKind::FileLoad, "{}: it unpacks to {} bytes; the limit is {}", path, entry.size, kMaxEntrySize);
    }
    std::vector<uint8_t> bytes(entry.size);
    uint8_t beyond = 0;  // reading to the very end makes libzip compare the checksum
    if (zip_fread(file.get(), bytes.data(), bytes.size()) != static_cast<zip_int64_t>(bytes.size()) ||
        zip_fread(file.get(), &beyond, 1) != 0) {
      fail(ErrorKind::FileLoad, "{}: cannot be unpacked: the package is damaged", path);
    }
    return bytes;
  }

 private:
  static constexpr uint64_t kMaxEntrySize = uint64_t{512} << 20U;

  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
};

Folder Folder::onDisk(const std::string& path) {
  Folder folder;
  folder.prefix_ = path.empty() || path.ends_with('/') ? path : path + '/';
  for (const std::string& name : resolver::listDirectory(path.empty() ? "." : path)) folder.add(name);
  return folder;
}

std::vector<Folder> Folder::inPackage(const std::string& path) {
  const auto package = std::make_shared<Package>(path);
  std::map<std::string, Folder> byPath;
  for (uint64_t index = 0; index < package->entryCount(); ++index) {
    std::string entry(package->entryName(index));
    std::replace(entry.begin(), entry.end(), '\\', '/');  // as some Windows archivers write them
    const size_t nameStart = entry.rfind('/') + 1;
    const std::string name = entry.substr(nameStart);
    Folder& folder = byPath[entry.substr(0, nameStart)];
    if (folder.packageIndexes_.emplace(name, index).second) folder.add(name);
  }
  std::vector<Folder> folders;
  for (auto& [inner, folder] : byPath) {
    folder.prefix_ = fmt::format("{}/{}", path, inner);
    folder.package_ = package;
    folders.push_back(std::move(folder));
  }
  return folders;
}

void Folder::add(const std::string& name) {
  fileNames_.push_back(name);
  byLowerCase_.emplace(toLowerAscii(name), name);
}

const std::string* Folder::find(std::string_view name) const {
  const auto found = byLowerCase_.find(toLowerAscii(name));
  return found == byLowerCase_.end() ? nullptr : &found->second;
}

std::unique_ptr<metadata::FileBytes> Folder::read(const std::string& name) const {
  if (isOnDisk()) return std::make_unique<metadata::FileBytes>(pathOf(name));
  return std::make_unique<metadata::FileBytes>(package_->unpack(packageIndexes_.at(name), pathOf(name)));
}

std::unique_ptr<metadata::Image> Folder::openImage(const std::string& name) const {
  if (isOnDisk()) return metadata::Image::open(pathOf(name));
  return metadata::Image::fromBytes(package_->unpack(packageIndexes_.at(name), pathOf(name)), pathOf(name));
}

bool isAssemblyFileName(std::string_view name) {
  return resolver::hasExtension(name, ".dll") || resolver::hasExtension(name, ".exe");
}

}  // namespace cilbridge::findings
