#pragma once

#include <elf.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "metadata/file_bytes.h"

namespace cilbridge::ffi {

// Whether the file starts as ELF files do, which a linker script such as libm.so does not.
bool isElfFile(const std::string& path);

// What dlsym can find, each with its address in the file, or 0 if that is not where a function starts.
using ExportedSymbols = std::map<std::string, uint64_t>;

// What a shared library exports and needs, read without loading it.
class ElfFile {
 public:
  // Throws Error, with the bare reason, unless the file is a shared library for x86-64.
  explicit ElfFile(const std::string& path);

  [[nodiscard]] ExportedSymbols exportedSymbols() const;
  // The strings of the dynamic section's entries with this tag, such as DT_NEEDED.
  [[nodiscard]] std::vector<std::string> dynamicStrings(int64_t tag) const;

 private:
  template <class T>
  [[nodiscard]] std::vector<T> readArray(uint64_t offset, uint64_t size) const;
  [[nodiscard]] std::string stringAt(const Elf64_Shdr& user, uint64_t offset) const;

  metadata::FileBytes file_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace cilbridge::ffi
