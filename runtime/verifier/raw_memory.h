#pragma once

// The two uses that safe C# makes of raw memory: `stackalloc` into a span, with or without an initializer, and a
// ReadOnlySpan over constant data in the image. Both verify if the sizes that the IL computes prove them in bounds.

#include "runtime/verifier/frame.h"

namespace cilbridge::verifier {

// Whether it is one of those that compute a block's size and its span's length, none of which changes a variable.
bool mayLieWithinStackAllocation(Opcode opcode);

Extent extentOfVariable(const Frame& frame, size_t index);
std::optional<Extent> productOf(const Value& left, const Value& right, Opcode multiplication);

void loadSize(Frame& frame);
void allocateStackBlock(Frame& frame);
void fillBlock(Frame& frame);  // cpblk and initblk

// These do nothing and return false unless the stack holds such memory where they would use it.
bool tryAdvanceInStackBlock(Frame& frame);
bool tryStoreInStackBlock(Frame& frame, Type& type);
bool tryWrapInSpan(Frame& frame, Method& constructor);

}  // namespace cilbridge::verifier
