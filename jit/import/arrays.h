#pragma once

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

Operand newVector(Context& context, types::Type& element, const Operand& length);
Operand newArray(Context& context, types::Method& constructor, std::span<const Operand> arguments);
Value* loadLength(Context& context, Value* arrayOrString);

// The address of an item, after checking an I32 or I64 index against an I32 length.
Value* checkedItemAddress(Context& context, Value* base, int64_t firstItem, Value* length, const Operand& index,
                          uint32_t itemSize);

// One element of a vector, or of an array with an index for each dimension.
struct Element {
  Operand array;
  std::span<const Operand> indices;
  types::Type& type;
  bool isInVector = true;
};

Operand loadElement(Context& context, const Element& element);
void storeElement(Context& context, const Element& element, const Operand& operand);
Value* elementAddress(Context& context, const Element& element, bool isReadOnly);

bool isArrayAccessor(types::Method& method);  // Get, Set or Address
Operand expandArrayMethod(Context& context, types::Method& method, std::span<const Operand> arguments, bool isReadOnly);

}  // namespace cilbridge::jit
