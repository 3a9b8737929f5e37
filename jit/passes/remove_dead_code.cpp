#include "jit/passes/passes.h"

namespace cilbridge::jit {

void removeDeadCode(Graph& graph) {
  std::vector<uint8_t> isNeeded(graph.valueCount());
  std::vector<const Value*> pending;
  const auto need = [&](const Value* value) {
    if (isNeeded[value->id] != 0 || value->isFloating()) return;
    isNeeded[value->id] = 1;
    pending.push_back(value);
  };

  for (const Block* block : graph.blocks) {
    for (const Value* value : block->values) {
      if (hasEffect(*value)) need(value);
    }
  }
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const Value* operand : value->operands) need(operand);
  }
  for (Block* block : graph.blocks) {
    std::erase_if(block->values, [&](const Value* value) { return isNeeded[value->id] == 0; });
  }
}

}  // namespace cilbridge::jit
