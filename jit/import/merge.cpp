#include "jit/import/merge.h"

#include "jit/ir/folding.h"

namespace cilbridge::jit {

void Merge::arrive(const Operand& operand) {
  Arrival arrival{context_.builder.block, operand};
  if (operand.form == Operand::Form::Memory) {
    arrival.operand.values[0] = context_.builder.reinterpret(operand.value(), Kind::ByRef);
  }
  arrivals_.push_back(arrival);
}

void Merge::arriveIf(Test test, const Operand& operand) {
  if (decide(test) == false) return;
  Builder& builder = context_.builder;
  Block* arriving = builder.newBlock();
  Block* next = builder.newBlock();
  builder.branch(test, arriving, next);
  builder.block = arriving;
  arrive(operand);
  builder.block = next;
}

Operand Merge::join() {
  Builder& builder = context_.builder;
  if (arrivals_.empty()) {
    context_.continueInDeadEnd();
    return {};
  }
  Operand result = arrivals_.front().operand;
  builder.block = arrivals_.front().block;
  if (arrivals_.size() == 1) return result;

  Block* joined = builder.newBlock();
  for (const Arrival& arrival : arrivals_) {
    builder.block = arrival.block;
    builder.jump(joined);
    if (arrival.operand.type != result.type) result.type = nullptr;
    result.isExact &= arrival.operand.isExact && result.type != nullptr;
    result.isBorrowed |= arrival.operand.isBorrowed;
  }
  builder.block = joined;
  for (size_t part = 0; part < result.count; part++) {
    Value* phi = context_.graph.newPhi(joined, result.values[part]->kind, arrivals_.size());
    for (size_t i = 0; i < arrivals_.size(); i++) phi->operands[i] = arrivals_[i].operand.values[part];
    result.values[part] = phi;
  }
  return result;
}

Block* beginRarePath(Builder& builder, Test test) {
  Block* rare = builder.newBlock();
  Block* next = builder.newBlock();
  rare->isCold = true;
  builder.branch(test, rare, next);
  builder.block = rare;
  return next;
}

void endRarePath(Builder& builder, Block* next) {
  builder.jump(next);
  builder.block = next;
}

}  // namespace cilbridge::jit
