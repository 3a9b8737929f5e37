#pragma once

// The rule for each instruction (ECMA-335 III.2 to III.4). Each takes the frame's instruction and works on its stack.

#include "runtime/verifier/frame.h"

namespace cilbridge::verifier {

// instructions.cpp
void readInstruction(Frame& frame, uint32_t offset);  // with its prefixes
void runInstruction(Frame& frame);                    // one that control falls through

// arithmetic.cpp
void runBinary(Frame& frame);
void runShift(Frame& frame);
void runUnary(Frame& frame);
void runConversion(Frame& frame, Kind result);
void popCondition(Frame& frame);
void popComparands(Frame& frame);

// memory.cpp. A null type stands for the .ref forms.
void loadVariable(Frame& frame, size_t index);
void loadVariableAddress(Frame& frame, size_t index);
void storeVariable(Frame& frame, size_t index);
void loadIndirect(Frame& frame, Type* type);
void storeIndirect(Frame& frame, Type* type);
void initializeObject(Frame& frame);
void copyObject(Frame& frame);
void makeTypedReference(Frame& frame);
void openTypedReference(Frame& frame);

// fields.cpp
void loadField(Frame& frame);
void loadFieldAddress(Frame& frame);
void storeField(Frame& frame);

// objects.cpp
void newArray(Frame& frame);
void loadLength(Frame& frame);
void loadElement(Frame& frame, Type* type);
void loadElementAddress(Frame& frame);
void storeElement(Frame& frame, Type* type);
void box(Frame& frame);
void unbox(Frame& frame);
void cast(Frame& frame);
void loadToken(Frame& frame);

// calls.cpp
void call(Frame& frame);
void callIndirect(Frame& frame);
void newObject(Frame& frame);
void loadFunction(Frame& frame);

}  // namespace cilbridge::verifier
