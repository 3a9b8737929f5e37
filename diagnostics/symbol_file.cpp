#include "diagnostics/symbol_file.h"

#include <elf.h>

#include <cstring>

#include "diagnostics/dwarf.h"
#include "metadata/arena.h"

namespace cilbridge::diagnostics {
namespace {

// The sections are added in this order.
constexpr Elf64_Half kTextSection = 1;
constexpr Elf64_Half kSymbolNamesSection = 2;

class ElfWriter {
 public:
  void addSection(std::string_view name, Elf64_Shdr section, const std::string& content) {
    section.sh_name = sectionNames_.size();
    sectionNames_.append(name).push_back('\0');
    section.sh_offset = align();
    if (section.sh_type != SHT_NOBITS) section.sh_size = content.size();
    bytes_ += content;
    sections_.push_back(section);
  }

  std::string finish() {
    addSection("", {.sh_type = SHT_STRTAB}, std::string(sectionNames_ + '\0'));
    const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                            .e_type = ET_REL,
                            .e_machine = EM_X86_64,
                            .e_version = EV_CURRENT,
                            .e_shoff = align(),
                            .e_ehsize = sizeof(Elf64_Ehdr),
                            .e_shentsize = sizeof(Elf64_Shdr),
                            .e_shnum = static_cast<Elf64_Half>(sections_.size()),
                            .e_shstrndx = static_cast<Elf64_Half>(sections_.size() - 1)};
    std::memcpy(bytes_.data(), &header, sizeof header);
    for (const Elf64_Shdr& section : sections_) appendBytes(bytes_, section);
    return std::move(bytes_);
  }

 private:
  size_t align() {
    bytes_.resize(alignUp(bytes_.size(), alignof(Elf64_Shdr)));
    return bytes_.size();
  }

  std::string bytes_ = std::string(sizeof(Elf64_Ehdr), '\0');
  std::string sectionNames_ = std::string(1, '\0');
  std::vector<Elf64_Shdr> sections_ = std::vector<Elf64_Shdr>(1);
};

std::string symbolTableOf(const CodeDescription& code) {
  std::string table;
  appendBytes(table, Elf64_Sym{});
  appendBytes(table, Elf64_Sym{.st_name = 1,
                               .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                               .st_shndx = kTextSection,
                               .st_size = code.size});
  return table;
}

}  // namespace

std::string toSymbolFile(const CodeDescription& code) {
  ElfWriter elf;
  elf.addSection(
      ".text",
      {.sh_type = SHT_NOBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR, .sh_addr = code.address, .sh_size = code.size},
      {});
  elf.addSection(".strtab", {.sh_type = SHT_STRTAB}, '\0' + code.name + '\0');
  elf.addSection(".symtab",
                 {.sh_type = SHT_SYMTAB, .sh_link = kSymbolNamesSection, .sh_info = 1, .sh_entsize = sizeof(Elf64_Sym)},
                 symbolTableOf(code));
  if (const DwarfSections dwarf = toDwarf(code); !dwarf.info.empty()) {
    elf.addSection(".debug_abbrev", {.sh_type = SHT_PROGBITS}, dwarf.abbreviations);
    elf.addSection(".debug_info", {.sh_type = SHT_PROGBITS}, dwarf.info);
    elf.addSection(".debug_line", {.sh_type = SHT_PROGBITS}, dwarf.lines);
  }
  return elf.finish();
}

}  // namespace cilbridge::diagnostics
