#pragma once

// The expansions that the table in intrinsics.cpp names.

#include <optional>

#include "jit/import/frame.h"

namespace cilbridge::jit::intrinsics {

struct Call {
  Frame& frame;
  Context& context;
  Builder& builder;
  types::Method& method;
  std::span<const Operand> arguments;

  Value* operator[](size_t index) const { return arguments[index].value(); }
  types::Type& typeArgument() const { return *method.methodArguments()[0]; }
  types::Type& parameter(size_t index) const { return *method.signature().parameters[index]; }
  Operand truth(bool holds) const { return Operand::scalar(builder.int32(holds ? 1 : 0)); }
  Operand truth(Test test) const { return Operand::scalar(builder.compare(test)); }
};

using Result = std::optional<Operand>;
using Expansion = Result(const Call& call);

// memory_intrinsics.cpp
Expansion reinterpretPointer, addElements, subtractElements, addBytes, subtractBytes, byteOffset, areSame;
Expansion isAddressLess, isAddressGreater, copyValue, copyBlock, initBlock, readValue, writeValue, unbox;
Expansion exchange, exchangeAdd, compareExchange, memoryBarrier, compilerBarrier;
Expansion arrayDataReference, stringLength, stringCharacter, spanItem, createSpan, initializeArray, bitCast;
Expansion allocateString;

// type_intrinsics.cpp
Expansion methodTable, getType, typeFromHandle, typeEquality, typeInequality, isValueType, isEnum, isPrimitive;
Expansion isByRefLike, isAssignableFrom, isAssignableTo, enumUnderlyingType, containsReferences, isBitwiseEquatable;
Expansion enumEquals, enumCompareTo, hasFlag;

// number_intrinsics.cpp
Expansion squareRoot, absolute, minimum, maximum, reciprocal, reciprocalSquareRoot, multiplyAdd, convertToInteger;
Expansion leadingZeroCount, trailingZeroCount, log2, rotateLeft, rotateRight, reverseBytes, populationCount;
Expansion roundUp, roundDown, roundToEven, roundTowardsZero, fusedMultiplyAdd;

}  // namespace cilbridge::jit::intrinsics
