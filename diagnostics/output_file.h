#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>

#include "metadata/error.h"
#include "metadata/printable.h"

namespace cilbridge::diagnostics {

// A file that cannot be opened stops the run before it starts. One that fails later is reported once, and the program
// goes on.
class OutputFile {
 public:
  OutputFile(std::string path, const char* mode)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), mode), &std::fclose) {
    if (file_ == nullptr) throw Error(ErrorKind::Usage, failure());
  }

  // For one thread at a time.
  void write(std::string_view text) {
    if (file_ == nullptr) return;
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size() && std::fflush(file_.get()) == 0) return;
    std::fprintf(stderr, "cilbridge: %s\n", printable(failure()).c_str());
    file_.reset();
  }

 private:
  std::string failure() const {
    return fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno));
  }

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace cilbridge::diagnostics
