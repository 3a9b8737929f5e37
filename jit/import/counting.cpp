#include "jit/import/counting.h"

#include "jit/import/managed_convention.h"
#include "jit/import/merge.h"
#include "jit/import/symbols.h"

namespace cilbridge::jit {

types::Signature loopEntrySignature(Context& context, types::Method& method) {
  types::Type* table = &context.core(types::CoreType::IntPtr);
  return {.returnType = method.signature().returnType, .parameters = {context.graph.keep(table), 1}};
}

Test Counting::countDown(int32_t& counter) {
  Builder& builder = context_.builder;
  Value* address = context_.graph.symbol(Kind::I64, {Symbol::Role::Counter, &frame_.method}, &counter);
  Value* remaining = builder.binaryWith(Op::Sub, builder.load(Storage::I4, address), 1);
  builder.store(Storage::I4, address, 0, remaining);
  return {Condition::Lt, remaining, builder.int32(0)};
}

void Counting::countCall() {
  Builder& builder = context_.builder;
  Block* next = beginRarePath(builder, countDown(counters_.calls));
  builder.ask(vm::Helper::MethodIsHot, Kind::Void, methodSymbol(context_, frame_.method));
  endRarePath(builder, next);
}

void Counting::countIteration(uint32_t ilOffset) {
  Builder& builder = context_.builder;
  if (handOver_ == nullptr) {
    handOver_ = context_.graph.newBlock(vm::kUnprotected);  // the optimized code has handlers of its own
    handOver_->isCold = true;
  }
  Block* next = builder.newBlock();
  builder.branch(countDown(counters_.iterations), handOver_, next);
  loopOffsets_.push_back(builder.int64(ilOffset));
  builder.block = next;
}

void Counting::finish() {
  if (handOver_ == nullptr) return;
  Builder& builder = context_.builder;
  builder.block = handOver_;
  builder.position = vm::SourcePosition::kNone;
  Value* ilOffset = context_.graph.newPhi(handOver_, Kind::I64, 0);
  ilOffset->operands = context_.graph.keepAll<Value*>(loopOffsets_);

  Value* code = builder.ask(vm::Helper::LoopIsHot, Kind::I64, methodSymbol(context_, frame_.method), ilOffset);
  const types::Signature signature = loopEntrySignature(context_, frame_.method);
  const Operand table = Operand::scalar(frame_.variables.makeAddressTable());
  returnResult(context_, *signature.returnType, callManaged(context_, code, signature, {&table, 1}));
}

}  // namespace cilbridge::jit
