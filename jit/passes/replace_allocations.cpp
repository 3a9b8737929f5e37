#include <map>

#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

constexpr int64_t kLargestReplacedObject = 128;

bool accessesFieldOf(const Value& access, const Value& object) {
  const bool isAccess = access.op == Op::Load || access.op == Op::Store || access.op == Op::MarkCard;
  return isAccess && !access.isIndexed() && !access.has(Value::kVolatile) &&
         access.constant >= types::object_layout::kData && access.constant + sizeOf(access.storage) <= object.constant;
}

// The references in each object that no instruction uses but to reach a field.
std::map<const Value*, std::vector<types::Scalar>> findConfinedObjects(const Graph& graph) {
  std::map<const Value*, std::vector<types::Scalar>> confined;
  for (const Block* block : graph.blocks) {
    for (const Value* value : block->values) {
      if (value->op == Op::New && value->constant <= kLargestReplacedObject) confined[value];
    }
  }
  for (const Block* block : graph.blocks) {
    for (const Value* value : block->values) {
      for (size_t i = 0; i < value->operands.size() && !confined.empty(); i++) {
        const auto object = value->operand(i)->op == Op::New ? confined.find(value->operand(i)) : confined.end();
        if (object == confined.end()) continue;
        if (i != 0 || !accessesFieldOf(*value, *object->first)) {
          confined.erase(object);
        } else if (value->op == Op::Store && value->storage == Storage::Reference) {
          object->second.push_back({uint32_t(value->constant), Storage::Reference});
        }
      }
    }
  }
  return confined;
}

}  // namespace

// No phi holds such an object, so it is dead by the time that a loop allocates the next one in the same slot.
void replaceAllocations(Graph& graph) {
  const std::map<const Value*, std::vector<types::Scalar>> confined = findConfinedObjects(graph);
  if (confined.empty()) return;
  for (Block* block : graph.blocks) {
    std::erase_if(block->values,
                  [&](const Value* value) { return value->op == Op::MarkCard && confined.contains(value->base()); });
    for (Value*& value : block->values) {
      const auto object = confined.find(value);
      if (object == confined.end()) continue;
      Value* address = graph.slotAddress(graph.newSlot(value->constant, graph.keepAll<types::Scalar>(object->second)));
      Value* clear = graph.newValue(Op::ZeroBlock, Kind::Void, {&address, 1});
      clear->constant = value->constant;
      clear->position = value->position;
      clear->block = block;
      value->replacement = address;
      value = clear;
    }
  }
  graph.applyReplacements();
}

}  // namespace cilbridge::jit
