#include "runtime/vm/delegates.h"

#include "metadata/error.h"
#include "runtime/vm/delegate_bodies.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

using metadata::Opcode;

template <class Make>
types::Method& cachedStub(std::atomic<types::Method*>& slot, Make make) {
  types::Method* known = slot.load(std::memory_order_acquire);
  return known != nullptr ? *known : *publishOnce(slot, &make());
}

types::Method& makeOpenThunk(Thread& thread, types::Type& delegateType) {
  const types::Signature& signature = invokeMethodOf(delegateType).signature();
  types::Signature withoutThis = signature;
  withoutThis.hasThis = false;
  IlBuilder il(thread);
  il.loadArguments(1, signature.parameters.size());
  il.loadArgument(0).emit(Opcode::Ldfld, thread.shared().core.delegateAuxiliaryCode);
  il.emit(Opcode::Tail).emit(Opcode::Calli, withoutThis).emit(Opcode::Ret);
  return il.finishMethod(delegateType, "OpenThunk", signature);
}

// A static method that takes `this` first, and calls `method` virtually.
types::Method& makeVirtualCallStub(Thread& thread, types::Method& method) {
  const types::Signature& signature = method.signature();
  std::vector<types::Type*> parameters = {&method.thisType()};
  parameters.insert(parameters.end(), signature.parameters.begin(), signature.parameters.end());
  IlBuilder il(thread);
  il.loadArguments(0, parameters.size()).emit(Opcode::Tail).emit(Opcode::Callvirt, method).emit(Opcode::Ret);
  types::Method& stub =
      il.finishMethod(il.core(types::CoreType::Object), "VirtualCallStub",
                      {.returnType = signature.returnType, .parameters = parameters}, &method.loadContext());
  stateOf(thread, stub).virtualCallee = &method;
  return stub;
}

types::Method& makeMulticastStub(Thread& thread, types::Type& delegateType) {
  types::Method& invoke = invokeMethodOf(delegateType);
  const types::Signature& signature = invoke.signature();
  IlBuilder il(thread);
  types::Type& multicast = il.core(types::CoreType::MulticastDelegate);
  const IlBuilder::Local list = il.addLocal(il.core(types::CoreType::Object).vectorType());
  const IlBuilder::Local member = il.addLocal(delegateType);
  const IlBuilder::Local index = il.addLocal(il.core(types::CoreType::Int32));
  std::optional<IlBuilder::Local> result;
  if (signature.returnType->storage() != types::Storage::Void) result = il.addLocal(*signature.returnType);

  const IlBuilder::Label next = il.makeLabel();
  il.loadArgument(0).emit(Opcode::Ldfld, fieldNamed(multicast, "_invocationList")).storeLocal(list);
  il.bind(next).loadLocal(list).loadLocal(index).emit(Opcode::LdelemRef).storeLocal(member);
  il.loadLocal(member).loadArguments(1, signature.parameters.size()).emit(Opcode::Callvirt, invoke);
  if (result) il.storeLocal(*result);
  il.loadLocal(index).loadInt32(1).emit(Opcode::Add).storeLocal(index);
  il.loadLocal(index).loadArgument(0).emit(Opcode::Ldfld, fieldNamed(multicast, "_invocationCount"));
  il.emit(Opcode::ConvI4).emit(Opcode::Blt, next);
  if (result) il.loadLocal(*result);
  return il.emit(Opcode::Ret).finishMethod(delegateType, "MulticastStub", signature);
}

void fillDelegate(Thread& thread, gc::Object* delegate, gc::Object* target, const void* code, const void* auxiliary) {
  const CoreMembers& core = thread.shared().core;
  setReference(thread, delegate, core.delegateTarget, target);
  fieldOf<const void*>(delegate, core.delegateCode) = code;
  fieldOf<const void*>(delegate, core.delegateAuxiliaryCode) = auxiliary;
}

void constructDelegate(Thread& thread, gc::Object* delegate, gc::Object* target, const void* code) {
  if (code == nullptr) throwArgument(thread, "ArgumentNullException", "method");
  types::Method* method = methodOfEntry(thread, code);
  if (method == nullptr) throwManaged(thread, "System", "ArgumentException", "The address is not a managed method's.");

  const Root self(thread, delegate);
  const Root receiver(thread, target);
  const size_t supplied = invokeMethodOf(typeOf(self)).signature().parameters.size();
  const types::Signature& signature = method->signature();
  const size_t needed = signature.parameters.size() + (signature.hasThis ? 1 : 0);
  if (needed == supplied) return bindOpenDelegate(thread, self, *method);
  if (needed != supplied + 1) {
    fail(ErrorKind::Argument, "{} does not have the parameters of {}.", method->displayName(),
         typeOf(self).displayName());
  }
  if (signature.hasThis && receiver == nullptr) {
    throwManaged(thread, "System", "ArgumentException", "Delegate to an instance method cannot have null 'this'.");
  }
  bindClosedDelegate(thread, self, receiver, *method);
}

void refuseAsynchronousInvoke(Thread& thread) { throwFault(thread, Fault::PlatformNotSupported); }

}  // namespace

types::Method& invokeMethodOf(types::Type& delegateType) {
  types::Method* invoke = delegateType.findMethod("Invoke");
  if (invoke == nullptr) fail(ErrorKind::MissingMethod, "Method not found: '{}.Invoke'.", delegateType.displayName());
  return *invoke;
}

const void* openDelegateThunkOf(Thread& thread, types::Type& delegateType) {
  const auto make = [&]() -> types::Method& { return makeOpenThunk(thread, delegateType); };
  return entryOf(thread, cachedStub(stateOf(thread, delegateType).openThunk, make));
}

const void* multicastEntryOf(Thread& thread, types::Type& delegateType) {
  const auto make = [&]() -> types::Method& { return makeMulticastStub(thread, delegateType); };
  return entryOf(thread, cachedStub(stateOf(thread, delegateType).multicastStub, make));
}

void bindClosedDelegate(Thread& thread, gc::Object* delegate, gc::Object* target, types::Method& method) {
  fillDelegate(thread, delegate, target, boxedEntryOf(thread, method), nullptr);
}

void bindOpenDelegate(Thread& thread, gc::Object* delegate, types::Method& method) {
  const Root self(thread, delegate);
  const bool isDispatched = method.isVirtual() && !method.isStatic() && !method.owner().isValueType();
  const auto make = [&]() -> types::Method& { return makeVirtualCallStub(thread, method); };
  types::Method& callee = isDispatched ? cachedStub(stateOf(thread, method).virtualCallStub, make) : method;
  const void* thunk = openDelegateThunkOf(thread, typeOf(self));
  fillDelegate(thread, self, self, thunk, entryOf(thread, callee));
}

types::Method* methodOfDelegate(Thread& thread, gc::Object* delegate) {
  const CoreMembers& core = thread.shared().core;
  const void* code = fieldOf<const void*>(delegate, core.delegateAuxiliaryCode);
  if (code == nullptr) code = fieldOf<const void*>(delegate, core.delegateCode);
  types::Method* method = methodOfEntry(thread, code);
  if (method == nullptr) return nullptr;
  types::Method* virtualCallee = stateOf(thread, *method).virtualCallee;
  return virtualCallee != nullptr ? virtualCallee : method;
}

std::unique_ptr<IlSource> delegateBodyFor(Thread& thread, types::Method& method) {
  constexpr size_t kConstructorParameters = 2;
  const types::Signature& signature = method.signature();
  IlBuilder il(thread);
  if (method.isConstructor() && signature.parameters.size() == kConstructorParameters) {
    il.loadArguments(0, 1 + kConstructorParameters).callRuntime<&constructDelegate>().emit(Opcode::Ret);
  } else if (method.name() == "BeginInvoke" || method.name() == "EndInvoke") {
    il.callRuntime<&refuseAsynchronousInvoke>().emit(Opcode::Ldnull).emit(Opcode::Throw);
  } else {
    fail(ErrorKind::TypeLoad, "The runtime supplies no delegate method like {}.", method.displayName());
  }
  return il.finish();
}

}  // namespace cilbridge::vm
