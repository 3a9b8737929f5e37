#include "jit/ir/value.h"

#include <cstring>

#include "metadata/error.h"

namespace cilbridge::jit {

Kind kindOf(Storage storage) {
  switch (storage) {
    case Storage::Void: return Kind::Void;
    case Storage::I1:
    case Storage::U1:
    case Storage::I2:
    case Storage::U2:
    case Storage::I4: return Kind::I32;
    case Storage::I8: return Kind::I64;
    case Storage::R4: return Kind::F32;
    case Storage::R8: return Kind::F64;
    case Storage::Reference: return Kind::Ref;
    case Storage::ByRef: return Kind::ByRef;
    case Storage::V128: return Kind::V128;
    case Storage::V256: return Kind::V256;
    case Storage::Struct: break;
  }
  internalError("a struct has no kind");
}

Storage storageOf(Kind kind) {
  constexpr Storage kStorage[] = {Storage::Void,      Storage::I4,    Storage::I8,   Storage::R4,  Storage::R8,
                                  Storage::Reference, Storage::ByRef, Storage::V128, Storage::V256};
  return kStorage[size_t(kind)];
}

uint32_t sizeOf(Storage storage) {
  switch (storage) {
    case Storage::I1:
    case Storage::U1: return 1;
    case Storage::I2:
    case Storage::U2: return 2;
    case Storage::I4:
    case Storage::R4: return 4;
    case Storage::V128: return 16;
    case Storage::V256: return 32;
    default: return 8;
  }
}

Condition negate(Condition condition, Kind operands) {
  using enum Condition;
  constexpr Condition kOfIntegers[] = {Ne, Eq, Ge, Gt, Le, Lt, GeUn, GtUn, LeUn, LtUn};
  constexpr Condition kOfFloats[] = {Ne, Eq, GeUn, GtUn, LeUn, LtUn, Ge, Gt, Le, Lt};
  return (isFloat(operands) ? kOfFloats : kOfIntegers)[size_t(condition)];
}

Condition mirror(Condition condition) {
  using enum Condition;
  constexpr Condition kMirrored[] = {Eq, Ne, Gt, Ge, Lt, Le, GtUn, GeUn, LtUn, LeUn};
  return kMirrored[size_t(condition)];
}

std::string_view nameOf(Op op) {
  constexpr const char* kNames[] = {
#define CILBRIDGE_OP(name, traits) #name,
#include "jit/ir/ops.def"
#undef CILBRIDGE_OP
  };
  return kNames[size_t(op)];
}

VectorBytes bytesOf(const Value& number) {
  if (isVector(number.kind) && number.constant != 0) return *reinterpret_cast<const VectorBytes*>(number.constant);
  VectorBytes bytes{};
  std::memcpy(bytes.data(), &number.constant, isWide(number.kind) ? sizeof(int64_t) : sizeof(int32_t));
  return bytes;
}

bool isSame(const Value* a, const Value* b) {
  if (a == b) return true;
  return a->isFloating() && a->op == b->op && a->kind == b->kind && a->constant == b->constant && a->slot == b->slot;
}

bool isNonNull(const Value* value) {
  switch (value->op) {
    case Op::Constant: return uint64_t(value->constant) >= kNullPageSize;  // below lies null plus an offset
    case Op::SlotAddress:
    case Op::New:
    case Op::NewVector: return true;
    // The importer checks an object for null before it points into it.
    case Op::Address: return value->base()->kind == Kind::Ref;
    default: return value->has(Value::kNonNull);
  }
}

bool hasEffect(const Value& value) {
  if (value.op == Op::Load) return value.has(Value::kVolatile) || !value.has(Value::kCannotFault);
  if (value.op == Op::Ask) return value.helper != vm::Helper::FieldHandle;
  return value.is(kEffect);
}

bool writesMemory(const Value& value) {
  // No later load may be answered from before a volatile one.
  if (value.op == Op::Load) return value.has(Value::kVolatile);
  if (value.op == Op::LoadOrAsk) return value.helper == vm::Helper::InitializeType;
  return value.is(kWrites);
}

bool checksForNull(const Value& value) {
  if (value.op == Op::NullCheck) return true;
  return (value.op == Op::Load || value.op == Op::Store) && !value.isIndexed() && value.constant >= 0 &&
         value.constant < kNullPageSize;
}

}  // namespace cilbridge::jit
