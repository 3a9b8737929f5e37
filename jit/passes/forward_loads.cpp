#include "jit/ir/aliasing.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

constexpr size_t kMaxRemembered = 24;

using Accesses = std::vector<const Value*>;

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
