#include "jit/import/delegates.h"

#include "jit/import/fields.h"
#include "jit/import/guarded_calls.h"
#include "jit/import/merge.h"
#include "jit/import/native_calls.h"
#include "jit/import/symbols.h"
#include "runtime/vm/compiler_interface.h"

namespace cilbridge::jit {

namespace {

types::Field& delegateField(Context& context, std::string_view name) {
  return *context.core(types::CoreType::Delegate).findField(name);
}

size_t argumentCountOf(types::Method& method) {
  return method.signature().parameters.size() + (method.isStatic() ? 0 : 1);
}

}  // namespace

bool tryBindDelegate(Context& context, const Operand& delegate, std::span<const Operand> arguments) {
  types::Method* invoke = delegate.type->findMethod("Invoke");
  if (arguments.size() != 2 || invoke == nullptr || !arguments[1].is(Kind::I64)) return false;
  const Value* code = arguments[1].value();
  if (!code->names(Symbol::Role::Entry)) return false;
  auto& method = code->symbol->as<types::Method>();
  const auto set = [&](std::string_view field, const Operand& operand) {
    storeField(context, delegate, delegateField(context, field), operand);
  };

  if (argumentCountOf(method) == argumentCountOf(*invoke)) {
    if (!method.isStatic()) {
      Block* bound = beginRarePath(context.builder, context.builder.isZero(arguments[0].value()));
      throwWhenReached(context, ErrorKind::Argument, "Delegate to an instance method cannot have null 'this'.");
      context.builder.block = bound;
    }
    set("_target", arguments[0]);
    set("_methodPtr", Operand::scalar(boxedEntrySymbol(context, method)));
    return true;
  }
  if (!method.isStatic()) return false;
  const void* thunk = vm::openDelegateThunkOf(context.thread, *delegate.type);
  set("_target", delegate);
  set("_methodPtr",
      Operand::scalar(context.graph.symbol(Kind::I64, {Symbol::Role::OpenDelegateThunk, delegate.type}, thunk)));
  set("_methodPtrAux", arguments[1]);
  return true;
}

bool isDelegateInvoke(types::Method& method) {
  return method.name() == "Invoke" && method.kind() == types::MethodKind::Defined && method.owner().isDelegate();
}

Operand invokeDelegate(Frame& frame, types::Method& invoke, std::span<const Operand> arguments, CallKind kind) {
  Context& context = frame.context;
  std::vector<Operand> forwarded(arguments.begin(), arguments.end());
  Value* code = loadField(context, arguments[0], delegateField(context, "_methodPtr")).value();
  forwarded[0] = loadField(context, arguments[0], delegateField(context, "_target"));
  return guardDelegateCall(frame, invoke, code, forwarded,
                           [&] { return callManaged(context, code, invoke.signature(), forwarded, kind); });
}

}  // namespace cilbridge::jit
