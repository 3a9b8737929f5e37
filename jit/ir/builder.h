#pragma once

#include <initializer_list>
#include <optional>

#include "jit/ir/graph.h"

namespace cilbridge::jit {

struct Test {
  Condition condition;
  Value* a;
  Value* b;
};

// Appends instructions to a block, folding each one first: the result may be a constant or an earlier value.
class Builder {
 public:
  explicit Builder(Graph& graph) : graph(graph) {}

  Graph& graph;
  Block* block = nullptr;
  uint32_t position = 0;

  Value* make(Op op, Kind kind, std::initializer_list<Value*> operands, unsigned flags = 0);  // not yet appended
  Value* append(Value* value);  // null if an instruction without a result folds away
  Value* emit(Op op, Kind kind, std::initializer_list<Value*> operands, unsigned flags = 0);

  Value* int32(int32_t number) { return graph.constant(Kind::I32, number); }
  Value* int64(int64_t number) { return graph.constant(Kind::I64, number); }
  Value* zero(Kind kind) { return graph.constant(kind, 0); }

  // The result has the kind of `a`.
  Value* binary(Op op, Value* a, Value* b, unsigned flags = 0) { return emit(op, a->kind, {a, b}, flags); }
  Value* binaryWith(Op op, Value* a, int64_t number, unsigned flags = 0);
  Value* unary(Op op, Value* a) { return emit(op, a->kind, {a}); }
  Value* narrow(Value* value, Storage storage);  // does nothing unless the storage is under 32 bits
  Value* widen(Value* value, bool isUnsigned);   // does nothing to a 64-bit value
  Value* reinterpret(Value* value, Kind kind) { return emit(Op::Reinterpret, kind, {value}); }
  Value* compare(Test test);
  Value* select(Test test, Value* ifSo, Value* ifNot);
  Test isZero(Value* value) { return {Condition::Eq, value, zero(value->kind)}; }
  Test isNotZero(Value* value) { return {Condition::Ne, value, zero(value->kind)}; }

  Value* offset(Value* base, int64_t bytes);
  Value* indexed(Value* base, Value* index, uint32_t elementSize, int64_t bytes, unsigned flags = 0);
  Value* load(Storage storage, Value* base, int64_t bytes = 0, unsigned flags = 0);
  void store(Storage storage, Value* base, int64_t bytes, Value* value, unsigned flags = 0);
  void markCard(Value* base, int64_t bytes, Value* stored = nullptr);  // null: some reference
  void copyBlock(Value* to, Value* from, uint32_t size);
  void zeroBlock(Value* to, uint32_t size);

  void nullCheck(Value* pointer) { emit(Op::NullCheck, Kind::Void, {pointer}); }
  void check(Test test, vm::Fault fault);
  Value* incoming(Kind kind, Register reg);
  Value* ask(vm::Helper helper, Kind kind, Value* a, Value* b = nullptr);
  Value* loadOrAsk(Kind kind, Value* base, int64_t bytes, vm::Helper helper, Value* a, Value* b = nullptr);
  Value* lookUp(Value* table, vm::Helper helper, Value* object, Value* key);

  Block* newBlock() { return graph.newBlock(block->clause); }
  void jump(Block* target);
  void branch(Test test, Block* ifSo, Block* ifNot);  // keeps both edges even if the test is decided
  void switchOn(Value* index, std::span<Block* const> targets);
  void raise(vm::Helper helper, Value* a, Value* b = nullptr);
  void raise(vm::Fault fault) { raise(vm::Helper::ThrowFault, int64(int64_t(fault))); }

 private:
  Value* makeTest(Op op, Kind kind, Test test);
  Value* makeAccess(Op op, Kind kind, std::initializer_list<Value*> operands, int64_t bytes, unsigned flags);
};

}  // namespace cilbridge::jit
