#pragma once

#include <span>

#include "jit/import/vectors/lane.h"

namespace cilbridge::jit::vectors {

// Builds operations on vectors of one size and element type, from several instructions where AVX2 has no single one.
class Lanes {
 public:
  Lanes(Builder& builder, Kind kind, Lane lane) : builder_(builder), kind_(kind), lane_(lane) {}

  Kind kind() const { return kind_; }
  Lane lane() const { return lane_; }
  uint32_t count() const { return sizeOf(storageOf(kind_)) / bytesIn(lane_); }
  Lanes as(Lane lane) const { return {builder_, kind_, lane}; }

  // lane_arithmetic.cpp
  Value* apply(const Mnemonics& mnemonics, Value* a, Value* b, int32_t immediate = Encoding::kNoImmediate) const;
  Value* inRegisters(Mnemonic mnemonic, std::initializer_list<Value*> operands,
                     int32_t immediate = Encoding::kNoImmediate) const;
  Value* invert(Value* a) const;
  Value* select(Value* mask, Value* ifSet, Value* ifClear) const;
  Value* negate(Value* a) const;
  Value* absolute(Value* a) const;
  Value* multiply(Value* a, Value* b) const;
  Value* minimum(Value* a, Value* b) const;  // of floats, the second if either is NaN or both are zeros
  Value* maximum(Value* a, Value* b) const;
  Value* sum(Value* a) const;
  Value* saturateToInt32(Value* a) const;

  Value* shiftLeft(Value* a, Value* count) const;  // counts are taken modulo the width of a lane
  Value* shiftRightLogical(Value* a, Value* count) const;
  Value* shiftRight(Value* a, Value* count) const;

  Value* compare(Condition condition, Value* a, Value* b) const;  // Eq, Lt, Le, Gt or Ge
  Value* isZero(Value* a, bool expected = true) const;            // these three give an I32
  Value* isFull(Value* mask, bool expected = true) const;
  Value* signBits(Value* a) const;

  // lane_moves.cpp
  Value* zero() const { return builder_.zero(kind_); }
  Value* filledWith(uint64_t bits) const;
  Value* number(int value) const;  // as a scalar of the lane's type
  Value* broadcast(Value* scalar) const;
  Value* startingWith(Value* scalar) const;            // the other lanes are undefined
  Value* from(std::span<Value* const> scalars) const;  // the other lanes are zero
  Value* element(Value* a, uint32_t index) const;
  Value* withElement(Value* a, uint32_t index, Value* scalar) const;

  Value* half(Value* a, bool isUpper) const;  // these two are for V256
  Value* withHalf(Value* a, bool isUpper, Value* half) const;
  Value* join(Value* lower, Value* upper) const;

  Value* widen(Value* a, bool isUpper) const;
  Value* narrow(Value* lower, Value* upper) const;
  Value* pack(Mnemonic mnemonic, Value* lower, Value* upper, int32_t immediate = Encoding::kNoImmediate) const;
  Value* shuffle(Value* a, Value* indices) const;  // an index out of range gives zero

 private:
  Lanes halved() const { return {builder_, Kind::V128, lane_}; }
  Kind scalarKind() const;
  uint64_t signBit() const { return uint64_t{1} << (8 * bytesIn(lane_) - 1); }
  Value* flipSigns(Value* a) const;
  Value* wrapCount(Value* count) const;
  Value* shiftBy(const Mnemonics& mnemonics, Value* a, Value* count) const;
  Value* shiftBytes(Op op, Value* a, Value* count) const;
  Value* shuffleByConstant(Value* a, Value* indices) const;
  Value* pickBytes(Value* a, Value* control) const;

  Builder& builder_;
  Kind kind_;
  Lane lane_;
};

}  // namespace cilbridge::jit::vectors
