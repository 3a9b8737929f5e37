#pragma once

// Calls with the System V convention.

#include <initializer_list>
#include <string>

#include "jit/import/context.h"
#include "jit/import/operand.h"
#include "metadata/error.h"

namespace cilbridge::jit {

// Quick code reaches foreign functions through the runtime's NativeCaller; optimized code calls them directly.
Operand callNative(Context& context, Value* target, const types::Signature& signature,
                   std::span<const Operand> arguments);

// A C function of a few scalars, which neither throws nor needs the collector.
Value* callLeafAt(Context& context, const void* function, Kind result, std::initializer_list<Value*> arguments);

template <class Function>
Value* callLeaf(Context& context, Function* function, Kind result, std::initializer_list<Value*> arguments) {
  return callLeafAt(context, reinterpret_cast<const void*>(function), result, arguments);
}

// For a fault that the rest of the method should not suffer for.
void throwWhenReached(Context& context, ErrorKind kind, const std::string& message);

}  // namespace cilbridge::jit
