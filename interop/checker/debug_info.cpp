#include "interop/checker/debug_info.h"

#include <dwarf.h>

#include <new>

namespace cilbridge::checker {
namespace {

constexpr uint64_t kBitsPerByte = 8;

constexpr Dwfl_Callbacks kOfflineCallbacks{.find_debuginfo = &dwfl_standard_find_debuginfo,
                                           .section_address = &dwfl_offline_section_address};

using OptionalDie = std::optional<Dwarf_Die>;

OptionalDie referenceOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  return dwarf_formref_die(dwarf_attr_integrate(&die, name, &attribute), &target) != nullptr ? OptionalDie(target)
                                                                                             : std::nullopt;
}

std::optional<uint64_t> numberOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) == 0 ? std::optional(value)
                                                                                    : std::nullopt;
}

std::string textOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

std::vector<Dwarf_Die> childrenOf(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&die, &child); end == 0; end = dwarf_siblingof(&child, &child)) children.push_back(child);
  return children;
}

bool isPointerTag(int tag) {
  return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

std::string spellingOf(OptionalDie type, uint32_t depth = 0) {
  if (!type || depth > Shape::kMaxDepth) return "void";
  if (std::string name = textOf(*type, DW_AT_name); !name.empty()) return name;
  const int tag = dwarf_tag(&*type);
  if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type) return "an unnamed struct";
  const char* suffix = tag == DW_TAG_array_type ? "[]" : "";
  return spellingOf(referenceOf(*type, DW_AT_type), depth + 1) + (isPointerTag(tag) ? "*" : suffix);
}

Shape::Kind kindOfBareType(Dwarf_Die type) {
  const int tag = dwarf_tag(&type);
  if (isPointerTag(tag) || tag == DW_TAG_enumeration_type) return Shape::Kind::Integer;
  if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type) return Shape::Kind::Struct;
  const std::optional<uint64_t> encoding = tag == DW_TAG_base_type ? numberOf(type, DW_AT_encoding) : std::nullopt;
  if (!encoding || encoding == DW_ATE_complex_float) return Shape::Kind::Unknown;
  return encoding == DW_ATE_float ? Shape::Kind::Float : Shape::Kind::Integer;
}

// Without its fields or its pointee. `bare` receives the type behind its typedefs and qualifiers.
Shape outlineOf(OptionalDie type, Dwarf_Die& bare) {
  Shape shape{.typeName = spellingOf(type)};
  const int peeled = type ? dwarf_peel_type(&*type, &bare) : 1;
  if (peeled == 1) shape.kind = Shape::Kind::Void;
  if (peeled == 0 && dwarf_aggregate_size(&bare, &shape.size) == 0) shape.kind = kindOfBareType(bare);
  return shape;
}

void addNativeFields(Shape& whole, Dwarf_Die type, const std::string& prefix, uint64_t start, uint32_t depth,
                     size_t& budget) {
  for (Dwarf_Die member : childrenOf(type)) {
    const bool isField = dwarf_tag(&member) == DW_TAG_member || dwarf_tag(&member) == DW_TAG_inheritance;
    if (!isField || dwarf_hasattr(&member, DW_AT_declaration) != 0) continue;
    if (budget == 0 || depth > Shape::kMaxDepth) {
      whole.isPartial = true;
      return;
    }
    --budget;

    Dwarf_Die bare;
    const Shape field = outlineOf(referenceOf(member, DW_AT_type), bare);
    const std::string name = textOf(member, DW_AT_name);
    const uint64_t offset = start + numberOf(member, DW_AT_data_member_location)
                                        .value_or(numberOf(member, DW_AT_data_bit_offset).value_or(0) / kBitsPerByte);
    if (field.kind == Shape::Kind::Struct) {
      addNativeFields(whole, bare, name.empty() ? prefix : prefix + name + ".", offset, depth + 1, budget);
    } else if (field.kind == Shape::Kind::Unknown || dwarf_hasattr(&member, DW_AT_bit_size) != 0) {
      whole.pieces.push_back({prefix + name, field.typeName, offset, field.size, Piece::Kind::Bytes});
      if (field.size == 0) whole.isOpenEnded = true;
    } else {
      whole.pieces.push_back({prefix + name, field.typeName, offset, field.size,
                              field.kind == Shape::Kind::Float ? Piece::Kind::Float : Piece::Kind::Integer});
    }
  }
}

Shape nativeShapeOf(OptionalDie type, uint32_t depth = 0) {
  Dwarf_Die bare;
  Shape shape = outlineOf(type, bare);
  if (shape.kind == Shape::Kind::Struct) {
    size_t budget = Shape::kMaxPieces;
    addNativeFields(shape, bare, "", 0, 0, budget);
  } else if (shape.kind == Shape::Kind::Integer && isPointerTag(dwarf_tag(&bare))) {
    shape.isPartial = depth == Shape::kMaxDepth;
    if (!shape.isPartial)
      shape.pointee = std::make_unique<Shape>(nativeShapeOf(referenceOf(bare, DW_AT_type), depth + 1));
  }
  return shape;
}

}  // namespace

DebugInfo::DebugInfo(const std::string& path) : session_(dwfl_begin(&kOfflineCallbacks), &dwfl_end) {
  if (!session_) throw std::bad_alloc();
  Dwfl_Module* library = dwfl_report_offline(session_.get(), path.c_str(), path.c_str(), -1);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (library == nullptr) return;
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(library, unit, &bias)) != nullptr;) {
    dwarf_getfuncs(unit, &addFunction, this, 0);
  }
}

int DebugInfo::addFunction(Dwarf_Die* function, void* self) {
  auto& info = *static_cast<DebugInfo*>(self);
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  if (dwarf_ranges(function, 0, &base, &start, &end) <= 0) return DWARF_CB_OK;
  // An optimized copy may have lost parameters; its origin has them all.
  const Dwarf_Die declared = referenceOf(*function, DW_AT_abstract_origin).value_or(*function);
  info.byAddress_.emplace(start, declared);
  if (dwarf_hasattr_integrate(function, DW_AT_external) != 0) {
    const std::string linkageName = textOf(declared, DW_AT_linkage_name);
    info.byName_.emplace(linkageName.empty() ? textOf(declared, DW_AT_name) : linkageName, declared);
  }
  return DWARF_CB_OK;
}

std::optional<Prototype> DebugInfo::prototypeOf(const std::string& symbol, uint64_t address) const {
  const auto named = byName_.find(symbol);
  const auto placed = byAddress_.find(address);
  if (address == 0 || (named == byName_.end() && placed == byAddress_.end())) return {};
  Dwarf_Die function = named != byName_.end() ? named->second : placed->second;

  Prototype prototype{.result = nativeShapeOf(referenceOf(function, DW_AT_type))};
  for (Dwarf_Die child : childrenOf(function)) {
    if (dwarf_tag(&child) == DW_TAG_unspecified_parameters) prototype.isVariadic = true;
    if (dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
    prototype.parameters.push_back({textOf(child, DW_AT_name), nativeShapeOf(referenceOf(child, DW_AT_type))});
  }
  // Assembly code, and a build with line tables alone, name their functions but do not describe them.
  const bool hasResult = prototype.result.kind != Shape::Kind::Void && prototype.result.kind != Shape::Kind::Unknown;
  if (prototype.parameters.empty() && !hasResult && dwarf_hasattr_integrate(&function, DW_AT_prototyped) == 0)
    return {};
  return prototype;
}

}  // namespace cilbridge::checker
