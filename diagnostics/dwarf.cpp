#include "diagnostics/dwarf.h"

#include <dwarf.h>

#include <algorithm>
#include <initializer_list>

namespace cilbridge::diagnostics {
namespace {

constexpr uint16_t kDwarfVersion = 4;

enum Abbreviation : uint8_t { EndOfChildren, UnitEntry, MethodEntry, InlinedEntry };

class DwarfWriter {
 public:
  DwarfWriter& bytes(std::initializer_list<uint8_t> values) {
    bytes_.append(values.begin(), values.end());
    return *this;
  }

  template <class T>
  DwarfWriter& fixed(T value) {
    appendBytes(bytes_, value);
    return *this;
  }

  // LEB128, which reads the same signed as unsigned: the last byte's sign bit is clear.
  DwarfWriter& number(uint32_t value) {
    constexpr uint8_t kSignBit = 0x40;
    constexpr uint8_t kMoreBit = 0x80;
    for (; value >= kSignBit; value /= kMoreBit) fixed<uint8_t>(value | kMoreBit);
    return fixed<uint8_t>(value);
  }

  DwarfWriter& text(const std::string& value) { return append(value).bytes({0}); }
  DwarfWriter& withLength(const DwarfWriter& part) { return fixed<uint32_t>(part.bytes_.size()).append(part.bytes_); }
  const std::string& result() const { return bytes_; }

 private:
  DwarfWriter& append(const std::string& more) {
    bytes_ += more;
    return *this;
  }

  std::string bytes_;
};

class SourceFiles {
 public:
  explicit SourceFiles(const CodeDescription& code) {
    for (const CodeRow& row : code.rows) {
      for (const SourceFrame& frame : row.frames) {
        if (frame.line != 0 && numberOf(frame) == 0) names_.push_back(frame.file);
      }
    }
  }

  const std::vector<std::string>& names() const { return names_; }

  // From 1; 0 for none.
  uint32_t numberOf(const SourceFrame& frame) const {
    const auto found = std::ranges::find(names_, frame.file);
    return found != names_.end() ? found - names_.begin() + 1 : 0;
  }

 private:
  std::vector<std::string> names_;
};

std::string abbreviationsSection() {
  DwarfWriter out;
  const auto declare = [&out](Abbreviation code, uint8_t tag, std::initializer_list<uint8_t> further) {
    out.bytes({code, tag, DW_CHILDREN_yes, DW_AT_name, DW_FORM_string});
    out.bytes({DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_udata}).bytes(further).bytes({0, 0});
  };
  declare(UnitEntry, DW_TAG_compile_unit, {DW_AT_stmt_list, DW_FORM_sec_offset});
  declare(MethodEntry, DW_TAG_subprogram, {});
  declare(InlinedEntry, DW_TAG_inlined_subroutine, {DW_AT_call_file, DW_FORM_udata, DW_AT_call_line, DW_FORM_udata});
  return out.bytes({0}).result();
}

std::string infoSection(const CodeDescription& code, const SourceFiles& files) {
  DwarfWriter unit;
  const auto open = [&](Abbreviation kind, const std::string& name, uint32_t start, uint32_t end) -> DwarfWriter& {
    return unit.bytes({kind}).text(name).fixed(code.address + start).number(end - start);
  };
  constexpr uint32_t kStartOfSection = 0;
  unit.fixed(kDwarfVersion).fixed(kStartOfSection).bytes({sizeof(void*)});
  open(UnitEntry, files.names().front(), 0, code.size).fixed(kStartOfSection);
  open(MethodEntry, code.name, 0, code.size);
  for (const CodeRow& row : code.rows) {
    for (size_t depth = row.frames.size(); depth > 1; --depth) {
      const SourceFrame& caller = row.frames[depth - 1];
      open(InlinedEntry, row.frames[depth - 2].method, row.start, row.end);
      unit.number(files.numberOf(caller)).number(caller.line);
    }
    for (size_t depth = row.frames.size(); depth > 1; --depth) unit.bytes({EndOfChildren});
  }
  return DwarfWriter().withLength(unit.bytes({EndOfChildren, EndOfChildren})).result();
}

DwarfWriter lineHeader(const SourceFiles& files) {
  DwarfWriter header;
  // The least instruction, operations in one, is_stmt, line_base and line_range. Then the operands of the opcodes.
  header.bytes({1, 1, 1, 0, 1}).bytes({DW_LNS_set_file + 1, 0, 1, 1, 1});
  header.bytes({0});  // no directories
  for (const std::string& name : files.names()) header.text(name).bytes({0, 0, 0});
  return header.bytes({0});
}

// A sequence for each row, so that code with no line does not inherit one.
std::string lineSection(const CodeDescription& code, const SourceFiles& files) {
  DwarfWriter unit;
  unit.fixed(kDwarfVersion).withLength(lineHeader(files));
  for (const CodeRow& row : code.rows) {
    if (row.frames.empty() || row.frames.front().line == 0) continue;
    const SourceFrame& frame = row.frames.front();
    unit.bytes({0, 1 + sizeof(void*), DW_LNE_set_address}).fixed(code.address + row.start);
    unit.bytes({DW_LNS_set_file}).number(files.numberOf(frame));
    unit.bytes({DW_LNS_advance_line}).number(frame.line - 1);
    unit.bytes({DW_LNS_copy, DW_LNS_advance_pc}).number(row.end - row.start);
    unit.bytes({0, 1, DW_LNE_end_sequence});
  }
  return DwarfWriter().withLength(unit).result();
}

}  // namespace

DwarfSections toDwarf(const CodeDescription& code) {
  const SourceFiles files(code);
  if (files.names().empty()) return {};
  return {abbreviationsSection(), infoSection(code, files), lineSection(code, files)};
}

}  // namespace cilbridge::diagnostics
