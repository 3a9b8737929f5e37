#pragma once

// Constants that stand for things in the runtime.

#include "jit/import/context.h"

namespace cilbridge::jit {

Value* typeSymbol(Context& context, types::Type& type);
Value* allocatedTypeSymbol(Context& context, types::Type& type);
Value* handleSymbol(Context& context, types::Type& type);
Value* runtimeTypeSymbol(Context& context, types::Type& type);
Value* methodSymbol(Context& context, types::Method& method);
Value* entrySymbol(Context& context, types::Method& method);
Value* boxedEntrySymbol(Context& context, types::Method& method);
Value* fieldSymbol(Context& context, types::Field& field);
Value* staticSymbol(Context& context, types::Field& field);
Value* stringSymbol(Context& context, const void* internedString);
Value* functionSymbol(Context& context, const void* function);

// The type, if this is a constant System.RuntimeType.
types::Type* typeNamedBy(const Value* value);

}  // namespace cilbridge::jit
