#include "jit/import/symbols.h"

#include "runtime/vm/compiler_interface.h"

namespace cilbridge::jit {

Value* typeSymbol(Context& context, types::Type& type) {
  return context.graph.symbol(Kind::I64, {Symbol::Role::Type, &type}, &type.load());
}

Value* allocatedTypeSymbol(Context& context, types::Type& type) {
  vm::prepareForInstances(context.thread, type);
  return context.graph.symbol(Kind::I64, {Symbol::Role::AllocatedType, &type}, &type);
}

Value* handleSymbol(Context& context, types::Type& type) {
  const auto* handle = reinterpret_cast<const void*>(type.handle());
  return context.graph.symbol(Kind::I64, {Symbol::Role::TypeHandle, &type}, handle);
}

Value* runtimeTypeSymbol(Context& context, types::Type& type) {
  return context.graph.symbol(Kind::Ref, {Symbol::Role::RuntimeType, &type}, vm::runtimeTypeOf(context.thread, type));
}

Value* methodSymbol(Context& context, types::Method& method) {
  return context.graph.symbol(Kind::I64, {Symbol::Role::Method, &method}, &method);
}

Value* entrySymbol(Context& context, types::Method& method) {
  return context.graph.symbol(Kind::I64, {Symbol::Role::Entry, &method}, vm::entryOf(context.thread, method));
}

Value* boxedEntrySymbol(Context& context, types::Method& method) {
  return context.graph.symbol(Kind::I64, {Symbol::Role::BoxedEntry, &method}, vm::boxedEntryOf(context.thread, method));
}

Value* fieldSymbol(Context& context, types::Field& field) {
  return context.graph.symbol(Kind::I64, {Symbol::Role::Field, &field}, &field);
}

Value* staticSymbol(Context& context, types::Field& field) {
  return context.graph.symbol(Kind::ByRef, {Symbol::Role::Static, &field}, vm::staticAddressOf(context.thread, field));
}

Value* stringSymbol(Context& context, const void* internedString) {
  return context.graph.symbol(Kind::Ref, {Symbol::Role::String, internedString}, internedString);
}

Value* functionSymbol(Context& context, const void* function) {
  return context.graph.symbol(Kind::I64, {Symbol::Role::NativeFunction, function}, function);
}

types::Type* typeNamedBy(const Value* value) {
  return value->names(Symbol::Role::RuntimeType) ? &value->symbol->as<types::Type>() : nullptr;
}

}  // namespace cilbridge::jit
