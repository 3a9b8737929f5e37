#include "jit/ir/builder.h"

#include <bit>

#include "jit/ir/folding.h"

namespace cilbridge::jit {

namespace {

constexpr uint32_t kLargestScale = 8;

Kind kindOfAddressInto(const Value* base) { return base->kind == Kind::I64 ? Kind::I64 : Kind::ByRef; }

}  // namespace

Value* Builder::make(Op op, Kind kind, std::initializer_list<Value*> operands, unsigned flags) {
  Value* value = graph.newValue(op, kind, operands);
  value->flags = flags;
  value->position = position;
  return value;
}

Value* Builder::append(Value* value) {
  Value* folded = fold(*this, *value);
  if (folded == value) {
    value->block = block;
    block->values.push_back(value);
  }
  return folded;
}

Value* Builder::emit(Op op, Kind kind, std::initializer_list<Value*> operands, unsigned flags) {
  return append(make(op, kind, operands, flags));
}

Value* Builder::binaryWith(Op op, Value* a, int64_t number, unsigned flags) {
  const bool isCount = op == Op::Shl || op == Op::Shr || op == Op::RotateLeft;
  return binary(op, a, graph.constant(isCount ? Kind::I32 : a->kind, number), flags);
}

Value* Builder::narrow(Value* value, Storage storage) {
  if (sizeOf(storage) >= sizeof(int32_t)) return value;
  Value* result = make(Op::Narrow, Kind::I32, {value});
  result->storage = storage;
  return append(result);
}

Value* Builder::widen(Value* value, bool isUnsigned) {
  return value->kind == Kind::I32 ? emit(Op::Widen, Kind::I64, {value}, isUnsigned ? Value::kUnsigned : 0) : value;
}

Value* Builder::makeTest(Op op, Kind kind, Test test) {
  Value* value = make(op, kind, {test.a, test.b});
  value->condition = test.condition;
  return value;
}

Value* Builder::compare(Test test) { return append(makeTest(Op::Compare, Kind::I32, test)); }

Value* Builder::select(Test test, Value* ifSo, Value* ifNot) {
  Value* value = make(Op::Select, ifSo->kind, {test.a, test.b, ifSo, ifNot});
  value->condition = test.condition;
  return append(value);
}

Value* Builder::makeAccess(Op op, Kind kind, std::initializer_list<Value*> operands, int64_t bytes, unsigned flags) {
  Value* value = make(op, kind, operands, flags);
  value->constant = bytes;
  return value;
}

Value* Builder::offset(Value* base, int64_t bytes) {
  return append(makeAccess(Op::Address, kindOfAddressInto(base), {base, int64(0)}, bytes, 0));
}

Value* Builder::indexed(Value* base, Value* index, uint32_t elementSize, int64_t bytes, unsigned flags) {
  const uint32_t scale = std::min(uint32_t{1} << std::countr_zero(elementSize), kLargestScale);
  if (scale != elementSize) index = binaryWith(Op::Mul, widen(index, true), elementSize / scale);
  Value* address = makeAccess(Op::Address, kindOfAddressInto(base), {base, index}, bytes, flags);
  address->shift = std::countr_zero(scale);
  return append(address);
}

Value* Builder::load(Storage storage, Value* base, int64_t bytes, unsigned flags) {
  Value* value = makeAccess(Op::Load, kindOf(storage), {base, int64(0)}, bytes, flags);
  value->storage = storage;
  return append(value);
}

void Builder::store(Storage storage, Value* base, int64_t bytes, Value* value, unsigned flags) {
  Value* store = makeAccess(Op::Store, Kind::Void, {base, int64(0), value}, bytes, flags);
  store->storage = storage;
  append(store);
}

void Builder::markCard(Value* base, int64_t bytes, Value* stored) {
  append(makeAccess(Op::MarkCard, Kind::Void, {base, int64(0), stored != nullptr ? stored : int64(0)}, bytes, 0));
}

void Builder::copyBlock(Value* to, Value* from, uint32_t size) {
  append(makeAccess(Op::CopyBlock, Kind::Void, {to, from}, size, 0));
}

void Builder::zeroBlock(Value* to, uint32_t size) { append(makeAccess(Op::ZeroBlock, Kind::Void, {to}, size, 0)); }

void Builder::check(Test test, vm::Fault fault) {
  Value* value = makeTest(Op::Check, Kind::Void, test);
  value->constant = int64_t(fault);
  append(value);
}

Value* Builder::incoming(Kind kind, Register reg) {
  Value* value = make(Op::Incoming, kind, {});
  value->reg = reg;
  return append(value);
}

Value* Builder::ask(vm::Helper helper, Kind kind, Value* a, Value* b) {
  Value* value = make(Op::Ask, kind, {a, b != nullptr ? b : int64(0)});
  value->helper = helper;
  return append(value);
}

Value* Builder::loadOrAsk(Kind kind, Value* base, int64_t bytes, vm::Helper helper, Value* a, Value* b) {
  Value* value = makeAccess(Op::LoadOrAsk, kind, {base, a, b != nullptr ? b : int64(0)}, bytes, Value::kNonNull);
  value->helper = helper;
  return append(value);
}

Value* Builder::lookUp(Value* table, vm::Helper helper, Value* object, Value* key) {
  Value* value = make(Op::LookUp, Kind::I64, {table, object, key});
  value->helper = helper;
  return append(value);
}

void Builder::jump(Block* target) {
  emit(Op::Jump, Kind::Void, {});
  Graph::addEdge(block, target);
}

void Builder::branch(Test test, Block* ifSo, Block* ifNot) {
  append(makeTest(Op::Branch, Kind::Void, test));
  Graph::addEdge(block, ifSo);
  Graph::addEdge(block, ifNot);
}

void Builder::switchOn(Value* index, std::span<Block* const> targets) {
  emit(Op::Switch, Kind::Void, {index});
  for (Block* target : targets) Graph::addEdge(block, target);
}

void Builder::raise(vm::Helper helper, Value* a, Value* b) {
  Value* value = make(Op::Throw, Kind::Void, {a, b != nullptr ? b : int64(0)});
  value->helper = helper;
  append(value);
}

}  // namespace cilbridge::jit
