#pragma once

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

// `owner` is an object, a pointer or, for a load, a struct. `flags` are Value's.
Operand loadField(Context& context, const Operand& owner, types::Field& field, unsigned flags = 0);
void storeField(Context& context, const Operand& owner, types::Field& field, const Operand& operand,
                unsigned flags = 0);
Value* fieldAddress(Context& context, const Operand& owner, types::Field& field);

// Neither runs the type initializer.
Value* staticAddress(Context& context, types::Field& field);
Operand loadStatic(Context& context, types::Field& field, unsigned flags = 0);

void initializeType(Context& context, types::Type& type);
bool triggersInitializer(types::Method& method);  // ECMA-335 I.8.9.5

}  // namespace cilbridge::jit
