#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "metadata/file_descriptor.h"

namespace cilbridge::corelib {

// A page that processes share by name, for as long as one of them has it open. The files lie where dotnet keeps its
// own, under the same locks, so the two runtimes see each other's. Failures throw std::system_error.
class SharedFile {
 public:
  struct Name {
    std::string file;
    bool isGlobal = false;  // otherwise it belongs to this process's session
    bool isPrivateToUser = false;

    auto operator<=>(const Name&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
  };
  using Initializer = void (*)(void* page);

  // If no process has the file open, `initialize` fills a new one; without an initializer the result is then null.
  static std::unique_ptr<SharedFile> open(const Name& name, Initializer initialize);
  ~SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  [[nodiscard]] void* page() const { return page_; }
  [[nodiscard]] bool isNew() const { return isNew_; }

 private:
  explicit SharedFile(Name name) : name_(std::move(name)) {}

  Name name_;
  FileDescriptor file_;
  void* page_ = nullptr;
  bool isNew_ = false;
};

}  // namespace cilbridge::corelib
