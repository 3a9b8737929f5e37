#include "jit/ir/graph.h"

#include <bit>
#include <cstring>

#include "metadata/error.h"

namespace cilbridge::jit {

std::span<Value* const> Block::phis() const {
  size_t count = 0;
  while (count < values.size() && values[count]->op == Op::Phi) count++;
  return {values.data(), count};
}

size_t Block::indexOfPredecessor(const Block* predecessor) const {
  const auto found = std::find(predecessors.begin(), predecessors.end(), predecessor);
  CILBRIDGE_CHECK(found != predecessors.end(), "an edge is missing");
  return found - predecessors.begin();
}

std::vector<Block*> Graph::roots() const {
  std::vector<Block*> result{entry};
  for (const Handler& handler : handlers) {
    if (handler.filter != nullptr) result.push_back(handler.filter);
    if (handler.landing != nullptr) result.push_back(handler.landing);
  }
  return result;
}

Block* Graph::newBlock(int32_t clause) {
  auto* block = new (memory_.allocate(sizeof(Block), alignof(Block))) Block(&memory_);
  block->id = blockIdCount_++;
  block->clause = clause;
  blocks.push_back(block);
  return block;
}

Slot* Graph::newSlot(uint32_t size, std::span<const types::Scalar> pointers) {
  slots.push_back(keep(Slot{.id = uint32_t(slots.size()), .size = size, .pointers = pointers}));
  return slots.back();
}

Value* Graph::newValue(Op op, Kind kind, std::span<Value* const> operands) {
  Value* value = keep(Value{.op = op, .kind = kind, .id = valueCount_++});
  kindsMade_ |= 1U << unsigned(kind);
  if (!operands.empty()) value->operands = keepAll(operands);
  return value;
}

Value* Graph::newPhi(Block* block, Kind kind, size_t operandCount) {
  Value* phi = newValue(Op::Phi, kind, std::vector<Value*>(operandCount));
  phi->block = block;
  block->values.insert(block->values.begin(), phi);
  return phi;
}

Value* Graph::constant(Kind kind, int64_t bits) {
  Value* value = newValue(Op::Constant, kind);
  value->constant = isWide(kind) ? bits : int32_t(bits);
  return value;
}

Value* Graph::floatConstant(Kind kind, double number) {
  return constant(kind, kind == Kind::F32 ? std::bit_cast<int32_t>(float(number)) : std::bit_cast<int64_t>(number));
}

Value* Graph::constantFrom(Kind kind, const void* bytes) {
  VectorBytes padded{};
  std::memcpy(padded.data(), bytes, sizeOf(storageOf(kind)));
  if (!isVector(kind)) return constant(kind, std::bit_cast<std::array<int64_t, 4>>(padded)[0]);
  return constant(kind, padded == VectorBytes{} ? 0 : reinterpret_cast<intptr_t>(&*vectors_.insert(padded).first));
}

Value* Graph::symbol(Kind kind, Symbol symbol, const void* address) {
  Value* value = constant(kind, reinterpret_cast<intptr_t>(address));
  value->symbol = keep(symbol);
  return value;
}

Value* Graph::slotAddress(Slot* slot, int64_t offset, Kind kind) {
  Value* value = newValue(Op::SlotAddress, kind);
  value->slot = slot;
  value->constant = offset;
  return value;
}

void Graph::addEdge(Block* from, Block* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

void Graph::removePredecessor(Block* block, const Block* predecessor) {
  const size_t index = block->indexOfPredecessor(predecessor);
  const size_t last = block->predecessors.size() - 1;
  block->predecessors[index] = block->predecessors[last];
  block->predecessors.pop_back();
  for (Value* phi : block->phis()) {
    phi->operands[index] = phi->operands[last];
    phi->operands = phi->operands.first(last);
  }
}

Block* Graph::splitEdge(Block* from, Block* to) {
  Block* middle = newBlock(to->clause);
  middle->values.push_back(newValue(Op::Jump, Kind::Void));
  middle->terminator().block = middle;
  middle->predecessors.push_back(from);
  middle->successors.push_back(to);
  *std::find(from->successors.begin(), from->successors.end(), to) = middle;
  to->predecessors[to->indexOfPredecessor(from)] = middle;
  return middle;
}

void Graph::keepOnlySuccessor(Block* block, size_t index) {
  for (size_t i = 0; i < block->successors.size(); i++) {
    if (i != index) removePredecessor(block->successors[i], block);
  }
  block->successors = {block->successors[index]};
  block->terminator().op = Op::Jump;
  block->terminator().operands = {};
}

void Graph::applyReplacements() {
  for (Block* block : blocks) {
    std::erase_if(block->values, [](const Value* value) { return value->replacement != nullptr; });
    for (Value* value : block->values) {
      for (Value*& operand : value->operands) operand = resolve(operand);
    }
  }
}

}  // namespace cilbridge::jit
