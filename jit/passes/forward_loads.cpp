#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

constexpr size_t kMaxRemembered = 24;

using Accesses = std::vector<const Value*>;

bool haveSameBase(const Value& a, const Value& b) {
  return isSame(a.base(), b.base()) && a.isIndexed() == b.isIndexed() &&
         (!a.isIndexed() || (isSame(a.index(), b.index()) && a.shift == b.shift));
}

bool isField(const Value& access) {
  return access.base()->kind == Kind::Ref && !access.isIndexed() && !access.has(Value::kElement);
}

// The frame, a static and the heap lie apart. Zero for a pointer that could lead anywhere.
uintptr_t regionOf(const Value* base) {
  if (base->op == Op::SlotAddress) return reinterpret_cast<uintptr_t>(base->slot);
  if (base->names(Symbol::Role::Static)) return base->constant;
  return base->kind == Kind::Ref ? 1 : 0;
}

bool mayOverlap(const Value& a, const Value& b) {
  if (haveSameBase(a, b) || (isField(a) && isField(b))) {
    return a.constant < b.constant + sizeOf(b.storage) && b.constant < a.constant + sizeOf(a.storage);
  }
  const uintptr_t first = regionOf(a.base());
  const uintptr_t second = regionOf(b.base());
  if (first != 0 && second != 0 && first != second) return false;
  // An array's first element also goes by a field's name (RawArrayData.Data), and a reference is never a number.
  return a.storage == b.storage || !(isField(a) || isField(b)) ||
         (a.storage != Storage::Reference && b.storage != Storage::Reference);
}

Value* contentsAfter(const Value& access, Value* load) {
  if (access.storage != load->storage || access.constant != load->constant || !haveSameBase(access, *load))
    return nullptr;
  if (access.op == Op::Load) return const_cast<Value*>(&access);
  return sizeOf(access.storage) >= sizeof(int32_t) ? access.stored() : nullptr;
}

void visitAccess(Value& value, Accesses& known) {
  if (value.op == Op::Store) {
    std::erase_if(known, [&](const Value* access) { return mayOverlap(*access, value); });
  } else {
    for (const Value* access : known) {
      value.replacement = contentsAfter(*access, &value);
      if (value.replacement != nullptr) return;
    }
  }
  if (known.size() == kMaxRemembered) known.erase(known.begin());
  known.push_back(&value);
}

// What holds at the end of every predecessor. Nothing is known at the head of a loop.
Accesses knownAtEntry(const Block& block, const std::vector<Accesses>& atExit) {
  if (block.predecessors.empty()) return {};
  Accesses known = atExit[block.predecessors[0]->order];
  for (const Block* predecessor : std::span(block.predecessors).subspan(1)) {
    const Accesses& other = atExit[predecessor->order];
    std::erase_if(known,
                  [&](const Value* access) { return std::find(other.begin(), other.end(), access) == other.end(); });
  }
  return known;
}

}  // namespace

void forwardLoads(Graph& graph) {
  std::vector<Accesses> atExit(graph.blocks.size());
  for (Block* block : graph.blocks) {
    Accesses known = knownAtEntry(*block, atExit);
    for (Value* value : block->values) {
      for (Value*& operand : value->operands) operand = resolve(operand);
      if ((value->op == Op::Load || value->op == Op::Store) && !value->has(Value::kVolatile)) {
        if (!value->has(Value::kInvariant)) visitAccess(*value, known);
      } else if (writesMemory(*value)) {
        known.clear();
      }
    }
    atExit[block->order] = std::move(known);
  }
  graph.applyReplacements();
}

}  // namespace cilbridge::jit
