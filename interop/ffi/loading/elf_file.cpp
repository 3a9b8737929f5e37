#include "interop/ffi/loading/elf_file.h"

#include <cstring>

#include "metadata/error.h"

namespace cilbridge::ffi {
namespace {

bool startsWithElfMagic(metadata::Blob bytes) {
  return bytes.size() >= SELFMAG && std::memcmp(bytes.data(), ELFMAG, SELFMAG) == 0;
}

}  // namespace

bool isElfFile(const std::string& path) {
  try {
    return startsWithElfMagic(metadata::FileBytes(path).bytes());
  } catch (const Error&) {
    return false;
  }
}

template <class T>
std::vector<T> ElfFile::readArray(uint64_t offset, uint64_t size) const {
  const metadata::Blob bytes = file_.bytes();
  if (offset > bytes.size() || size > bytes.size() - offset) fail(ErrorKind::BadImage, "it is cut short or corrupt");
  std::vector<T> items(size / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes.data() + offset, items.size() * sizeof(T));
  return items;
}

ElfFile::ElfFile(const std::string& path) : file_(path) {
  if (!startsWithElfMagic(file_.bytes())) fail(ErrorKind::BadImage, "it is not an ELF file");
  const Elf64_Ehdr header = readArray<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).front();
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64) {
    fail(ErrorKind::BadImage, "it is built for another architecture");
  }
  if (header.e_type != ET_DYN) fail(ErrorKind::BadImage, "it is not a shared library");
  sections_ = readArray<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
}

std::string ElfFile::stringAt(const Elf64_Shdr& user, uint64_t offset) const {
  const metadata::Blob bytes = file_.bytes();
  const uint64_t start = user.sh_link < sections_.size() ? sections_[user.sh_link].sh_offset + offset : bytes.size();
  if (start >= bytes.size()) fail(ErrorKind::BadImage, "a name lies outside the file");
  const auto* text = reinterpret_cast<const char*>(bytes.data() + start);
  return {text, strnlen(text, bytes.size() - start)};
}

ExportedSymbols ElfFile::exportedSymbols() const {
  constexpr Elf64_Half kHiddenVersion = 0x8000;
  std::vector<Elf64_Half> versions;
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type == SHT_GNU_versym) versions = readArray<Elf64_Half>(section.sh_offset, section.sh_size);
  }
  ExportedSymbols exported;
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type != SHT_DYNSYM) continue;
    const std::vector<Elf64_Sym> symbols = readArray<Elf64_Sym>(section.sh_offset, section.sh_size);
    for (size_t index = 0; index < symbols.size(); ++index) {
      const Elf64_Sym& symbol = symbols[index];
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL)
        continue;
      if (index < versions.size() && (versions[index] & kHiddenVersion) != 0) continue;
      exported.emplace(stringAt(section, symbol.st_name),
                       ELF64_ST_TYPE(symbol.st_info) == STT_FUNC ? symbol.st_value : 0);
    }
  }
  return exported;
}

std::vector<std::string> ElfFile::dynamicStrings(int64_t tag) const {
  std::vector<std::string> strings;
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type != SHT_DYNAMIC) continue;
    for (const Elf64_Dyn& entry : readArray<Elf64_Dyn>(section.sh_offset, section.sh_size)) {
      if (entry.d_tag == tag) strings.push_back(stringAt(section, entry.d_un.d_val));
    }
  }
  return strings;
}

}  // namespace cilbridge::ffi
