#include "jit/import/calls.h"

#include <fmt/core.h>

#include "jit/import/arrays.h"
#include "jit/import/boxing.h"
#include "jit/import/delegates.h"
#include "jit/import/guarded_calls.h"
#include "jit/import/inlining.h"
#include "jit/import/intrinsics.h"
#include "jit/import/managed_convention.h"
#include "jit/import/native_calls.h"
#include "jit/import/objects.h"
#include "jit/import/symbols.h"
#include "jit/import/values.h"
#include "runtime/types/assignability.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::jit {

namespace {

void coerceArguments(Context& context, const types::Signature& signature, std::span<Operand> arguments) {
  if (signature.convention == types::Convention::VarArg) refuseIl("Vararg calling convention not supported.");
  if (signature.hasThis) {
    Operand& self = arguments[0];
    if (self.boxOf != nullptr) self = makeBox(context, self);
    if (!self.is(Kind::Ref)) self = Operand::scalar(asPointer(context, self));
    arguments = arguments.subspan(1);
  }
  for (size_t i = 0; i < arguments.size(); i++) arguments[i] = coerce(context, arguments[i], *signature.parameters[i]);
}

// The prefix is ignored where the result still has to be converted.
CallKind callKindFor(const Frame& frame, const types::Signature& callee) {
  types::Type& ours = *frame.method.signature().returnType;
  types::Type& theirs = *callee.returnType;
  const bool returnsAlike =
      &ours == &theirs || (ours.storage() == theirs.storage() && ours.storage() != Storage::Struct);
  return frame.prefixes.isTail && returnsAlike ? CallKind::Tail : CallKind::Ordinary;
}

Operand throwInstead(Context& context, types::Method& method, ErrorKind kind, const std::string& message) {
  throwWhenReached(context, kind, message);
  return zeroValue(context, *method.signature().returnType);
}

// Null leaves the question, and any error, to the time of the call.
types::Method* implementationIn(types::Type& type, types::Method& declared) {
  try {
    types::Method* found = types::findImplementation(type, declared);
    return found != nullptr && !found->isAbstract() ? found : nullptr;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::AmbiguousImplementation) throw;
    return nullptr;
  }
}

types::Method* devirtualize(const Operand& receiver, types::Method& declared) {
  // Every Invoke does the same, also for a delegate that is of another type by variance.
  if (!declared.isVirtual() || isDelegateInvoke(declared)) return &declared;
  types::Type* exact = exactTypeOf(receiver);
  types::Type* known = exact != nullptr ? exact : receiver.type;
  if (known == nullptr || known->isInterface() || !types::isCompatibleWith(*known, declared.owner())) {
    return declared.isFinal() && !declared.owner().isInterface() ? &declared : nullptr;
  }
  if (exact != nullptr) return implementationIn(*exact, declared);
  if (declared.owner().isInterface()) return nullptr;
  types::Method* found = implementationIn(*known, declared);
  return found != nullptr && found->isFinal() ? found : nullptr;
}

// ECMA-335 III.2.1. Returns the method to call directly, or else leaves a receiver for a virtual call.
types::Method* applyConstraint(Context& context, types::Type& type, types::Method& declared, Operand& receiver) {
  if (type.isValueType()) {
    // An enum hashes as its underlying type does, which needs no box.
    const bool hashesEnum = type.isEnum() && declared.name() == "GetHashCode" && !declared.owner().isInterface();
    types::Type& implementer = hashesEnum ? type.underlyingType() : type;
    types::Method* found = declared.isVirtual() ? implementationIn(implementer, declared) : &declared;
    if (found != nullptr && &found->owner() == &implementer) return found;
  }
  receiver = deferBox(context, loadValue(context, type, asPointer(context, receiver)), type);
  return nullptr;
}

// Whether a pointer into `this` could outlast the call, as [UnscopedRef] allows.
bool mayHandOutPointer(const types::Signature& signature) {
  const auto canReceiveOne = [](types::Type* type) {
    return type->kind() == types::TypeKind::ByRef && type->element()->isByRefLike();
  };
  return signature.returnType->storage() == Storage::ByRef || signature.returnType->isByRefLike() ||
         std::ranges::any_of(signature.parameters, canReceiveOne);
}

// The value inside a box, for one of its type's own methods. A copy in the frame will do if nothing can tell.
Operand receiverInside(Frame& frame, const Operand& box, types::Method& method) {
  Context& context = frame.context;
  if (box.boxOf != nullptr && !box.boxOf->isNullable() && !frame.prefixes.isTail &&
      !mayHandOutPointer(method.signature())) {
    return Operand::scalar(addressOfCopy(context, *box.boxOf, contentsOf(box)));
  }
  Value* object = asObject(context, box);
  context.builder.nullCheck(object);
  return Operand::scalar(context.builder.offset(object, types::object_layout::kData));
}

Operand callDirect(Frame& frame, types::Method& method, std::vector<Operand> arguments) {
  Context& context = frame.context;
  const types::Signature& signature = method.signature();
  coerceArguments(context, signature, arguments);
  if (const std::optional<Operand> result = expandBuiltIn(frame, method, arguments, callKindFor(frame, signature))) {
    return *result;
  }
  if (method.isAbstract()) return throwInstead(context, method, ErrorKind::BadImage, "Bad IL format.");
  if (const std::optional<Operand> result = tryInline(frame, method, arguments)) return *result;

  const Operand result =
      callManaged(context, entrySymbol(context, method), signature, arguments, callKindFor(frame, signature));
  if (context.optimizes && !context.isInDeadEnd() && neverReturns(context, method)) {
    context.builder.emit(Op::Unreachable, Kind::Void, {});
    context.continueInDeadEnd();
  }
  return result;
}

// Null after throwing, if the constraining type has no implementation.
types::Method* resolveStaticVirtual(Frame& frame, types::Method& method) {
  types::Type* type = frame.prefixes.constrained;
  if (type == nullptr || !method.isVirtual()) return &method;
  try {
    types::Method* found = types::findImplementation(*type, method);
    if (found != nullptr && !found->isAbstract()) return found;
    throwWhenReached(frame.context, ErrorKind::EntryPointNotFound,
                     fmt::format("{} does not implement {}.", type->displayName(), method.displayName()));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::AmbiguousImplementation) throw;
    throwWhenReached(frame.context, error.kind(), error.what());
  }
  return nullptr;
}

Operand newString(Frame& frame, types::Method& constructor, std::vector<Operand> arguments) {
  types::Method* factory = constructor.owner().findMethod("Ctor", constructor.signature().parameters);
  if (factory == nullptr) fail(ErrorKind::MissingMethod, "CoreLib lacks the String.Ctor for a constructor of String");
  return callDirect(frame, *factory, std::move(arguments));
}

}  // namespace

Operand importCall(Frame& frame, types::Method& method, std::vector<Operand> arguments) {
  if (const std::optional<Operand> result = expandOnBoxes(frame, method, arguments)) return *result;
  types::Method* target = resolveStaticVirtual(frame, method);
  if (target == nullptr) return zeroValue(frame.context, *method.signature().returnType);
  return callDirect(frame, *target, std::move(arguments));
}

Operand importVirtualCall(Frame& frame, types::Method& method, std::vector<Operand> arguments) {
  Context& context = frame.context;
  if (method.isStatic()) refuseIl("callvirt names a static method");
  Operand& receiver = arguments[0];
  if (types::Type* type = frame.prefixes.constrained) {
    if (types::Method* own = applyConstraint(context, *type, method, receiver))
      return callDirect(frame, *own, std::move(arguments));
  }
  if (const std::optional<Operand> result = expandOnBoxes(frame, method, arguments)) return *result;
  if (method.owner().isValueType() && receiver.boxOf == nullptr && !receiver.is(Kind::Ref)) {
    return callDirect(frame, method, std::move(arguments));
  }

  types::Method* target = devirtualize(receiver, method);
  if (target != nullptr && target->owner().isValueType()) {
    receiver = receiverInside(frame, receiver, *target);
    return callDirect(frame, *target, std::move(arguments));
  }
  coerceArguments(context, method.signature(), arguments);
  Value* object = asObject(context, receiver);
  if (target == nullptr) {
    const CallKind kind = callKindFor(frame, method.signature());
    return guardVirtualCall(frame, method, arguments, [&] {
      return callManaged(context, virtualFunctionPointer(context, object, method), method.signature(), arguments, kind);
    });
  }
  context.builder.nullCheck(object);
  return callDirect(frame, *target, std::move(arguments));
}

Operand importIndirectCall(Frame& frame, const types::Signature& signature, Value* target,
                           std::vector<Operand> arguments) {
  Context& context = frame.context;
  coerceArguments(context, signature, arguments);
  if (signature.convention == types::Convention::Managed) {
    return callManaged(context, target, signature, arguments, callKindFor(frame, signature));
  }
  if (signature.hasThis) refuseIl("an unmanaged signature has an implicit this");
  vm::NativeCaller& caller = context.thread.runtime().nativeCaller();
  types::Method* stub = caller.indirectStubFor(context.thread, frame.method, signature);
  if (stub == nullptr) return callNative(context, target, signature, arguments);
  arguments.push_back(Operand::scalar(target));
  return callLibrary(frame, *stub, std::move(arguments));
}

Operand importNewObject(Frame& frame, types::Method& constructor, std::vector<Operand> arguments) {
  Context& context = frame.context;
  types::Type& type = constructor.owner();
  if (constructor.isStatic() || !constructor.isConstructor()) refuseIl("newobj names no constructor");
  if (type.isArray()) return newArray(context, constructor, arguments);
  if (&type == &context.core(types::CoreType::String)) return newString(frame, constructor, std::move(arguments));
  if (type.isAbstract()) refuseIl("newobj names an abstract class");

  Operand self;
  if (type.isValueType()) {
    self = Operand::scalar(newTemporary(context, type));
    clearValue(context, type, self.value());
  } else {
    coerceArguments(context, {.parameters = constructor.signature().parameters}, arguments);
    self = allocateObject(context, type);
    if (type.isDelegate() && tryBindDelegate(context, self, arguments)) return self;
  }
  arguments.insert(arguments.begin(), self);
  callDirect(frame, constructor, std::move(arguments));
  if (!type.isValueType()) return self;
  return travelsInMemory(type) ? Operand::inMemory(self.value(), type, false) : loadValue(context, type, self.value());
}

Value* functionPointer(Frame& frame, types::Method& method) {
  Context& context = frame.context;
  types::Method* target = resolveStaticVirtual(frame, method);
  if (target == nullptr) return context.builder.int64(0);
  const void* unmanaged = context.thread.runtime().nativeCaller().unmanagedEntryOf(context.thread, *target);
  if (unmanaged != nullptr) return context.graph.symbol(Kind::I64, {Symbol::Role::UnmanagedEntry, target}, unmanaged);
  return entrySymbol(context, *target);
}

Value* virtualFunctionPointer(Context& context, Value* object, types::Method& method) {
  Builder& builder = context.builder;
  if (!method.isVirtual()) {
    builder.nullCheck(object);
    return boxedEntrySymbol(context, method);
  }
  Value* table = loadDispatchTableOf(context, object);
  Value* declared = methodSymbol(context, method);
  if (method.owner().isInterface() || !method.methodArguments().empty()) {
    return builder.lookUp(table, vm::Helper::ResolveVirtual, object, declared);
  }
  const auto offset = int64_t(sizeof(vm::DispatchTable) + method.slot() * sizeof(void*));
  return builder.loadOrAsk(Kind::I64, table, offset, vm::Helper::ResolveVirtual, object, declared);
}

Operand callLibrary(Frame& frame, types::Method& method, std::vector<Operand> arguments) {
  frame.prefixes = {};
  return callDirect(frame, method, std::move(arguments));
}

}  // namespace cilbridge::jit
