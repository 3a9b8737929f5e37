#pragma once

#include <array>
#include <span>

#include "jit/ir/value.h"

namespace cilbridge::jit {

// A value on IL's evaluation stack. A small struct exists only as its scalar parts, so the IR never sees it whole.
struct Operand {
  enum class Form : uint8_t {
    None,    // what a void call gives
    Scalar,  // a number, pointer or reference
    Parts,   // a struct, as Type::scalarParts
    Memory,  // any other struct, as its address
  };

  Form form = Form::None;
  uint8_t count = 0;
  bool isExact = false;     // a reference that is null or of exactly `type`
  bool isBorrowed = false;  // the memory is not the operand's own, and the next store may change it
  bool isLiteral = false;   // comes straight from ldc.i4
  std::array<Value*, types::kMaxScalarParts> values{};
  types::Type* type = nullptr;   // of a struct; of a reference if it is known
  types::Type* boxOf = nullptr;  // if set, this stands for a box of the value, which is made only when needed

  static Operand scalar(Value* value) { return {.form = Form::Scalar, .count = 1, .values = {value}}; }
  static Operand literal(Value* value) {
    return {.form = Form::Scalar, .count = 1, .isLiteral = true, .values = {value}};
  }
  static Operand reference(Value* value, types::Type* type, bool isExact = false) {
    return {.form = Form::Scalar, .count = 1, .isExact = isExact, .values = {value}, .type = type};
  }
  static Operand inMemory(Value* address, types::Type& type, bool isBorrowed) {
    return {.form = Form::Memory, .count = 1, .isBorrowed = isBorrowed, .values = {address}, .type = &type};
  }

  Value* value() const { return values[0]; }
  std::span<Value* const> all() const { return {values.data(), count}; }
  bool isStruct() const { return form == Form::Parts || form == Form::Memory; }
  bool is(Kind kind) const { return form == Form::Scalar && boxOf == nullptr && value()->kind == kind; }
  bool isNull() const { return is(Kind::Ref) && value()->isNumber(0); }
};

}  // namespace cilbridge::jit
