#include "interop/remoting/serialization/type_table.h"

#include <algorithm>
#include <unordered_map>

namespace cilbridge::remoting {
namespace {

constexpr uint32_t kMaxTableEntries = 65536;

// Takes the text up to the separator, and the separator, off the front.
std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), front.size() + 1));
  return front;
}

Width parseWidth(std::string_view digit) {
  const auto width = static_cast<Width>(digit.size() == 1 ? digit[0] - '0' : 0);
  if (width < Width::Bit || width > Width::Pointer) encoding::failData("the type table is malformed");
  return width;
}

}  // namespace

TypeTable::TypeTable(vm::Thread& thread, const encoding::Decoder& decoder, encoding::Pointer table, TypePolicy& policy,
                     ConstructionCount& constructions)
    : thread_(thread), policy_(policy), constructions_(constructions) {
  const encoding::Target entries = decoder.listAt(table, Width::Pointer);
  checkCount(entries.count);
  size_t bytes = 0;
  for (uint32_t i = 0; i < entries.count; ++i) {
    bytes += descriptions_.emplace_back(encoding::Decoder::textOf(decoder.follow(entries.pointerAt(i)))).size();
  }
  if (bytes > decoder.words().size_bytes()) encoding::failData("the type table's entries overlap");
  records_.resize(entries.count);
}

void TypeTable::checkCount(size_t entries) {
  if (entries > kMaxTableEntries) encoding::failData("the graph has more than {} types", kMaxTableEntries);
}

Binding TypeTable::forRecord(uint32_t typeNumber, const Shape& declared) {
  if (descriptions_.empty()) return {&declared, &declared.members};
  if (typeNumber == 0 || typeNumber > records_.size()) encoding::failData("the type table has no entry {}", typeNumber);
  Binding& binding = records_[typeNumber - 1];
  if (binding.shape == nullptr) {
    std::string_view description = descriptions_[typeNumber - 1];
    const std::string_view name = takeUntil(description, '\n');
    binding = bind(name == declared.name ? declared : shapeOf(thread_, policy_.resolve(name, constructions_)),
                   descriptions_[typeNumber - 1]);
  }
  return binding;
}

Binding TypeTable::forStruct(const Shape& shape) {
  if (descriptions_.empty()) return {&shape, &shape.members};
  for (const Binding& known : structs_) {
    if (known.shape == &shape) return known;
  }
  for (const std::string_view description : descriptions_) {
    std::string_view rest = description;
    if (takeUntil(rest, '\n') == shape.name) return structs_.emplace_back(bind(shape, description));
  }
  encoding::failData("the type table does not describe {}", shape.name);
}

Binding TypeTable::bind(const Shape& shape, std::string_view description) {
  if (description == shape.description) return {&shape, &shape.members};
  std::vector<Member>& matched = *matched_.emplace_back(std::make_unique<std::vector<Member>>());
  std::unordered_map<std::string_view, const Member*> unmatched;
  for (const Member& member : shape.members) unmatched.emplace(member.name, &member);

  encoding::StructLayout layout = shape.layoutBeforeMembers();
  takeUntil(description, '\n');
  while (!description.empty()) {
    std::string_view typeName = takeUntil(description, '\n');
    const std::string_view name = takeUntil(typeName, '\t');
    const Slot slot = layout.add(parseWidth(takeUntil(typeName, '\t')));
    const auto ours = unmatched.extract(name);
    if (ours.empty()) continue;
    const Member& member = *ours.mapped();
    if (typeName != member.type->displayName()) {
      encoding::failData("the field {}.{} was written as {}, but is {} here", shape.name, name, typeName,
                         member.type->displayName());
    }
    if (slot.width != member.slot.width) encoding::failData("the field {}.{} has changed its size", shape.name, name);
    matched.emplace_back(member).slot = slot;
  }
  return {&shape, &matched};
}

}  // namespace cilbridge::remoting
