#include "runtime/vm/calls.h"

#include "metadata/error.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/native_entry.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

using metadata::Opcode;

// The parameters of an invoke stub.
constexpr size_t kInvokeThis = 0;
constexpr size_t kInvokeArguments = 1;
constexpr size_t kInvokeResult = 2;

bool isUnmanagedPointer(const types::Type& type) {
  return type.kind() == types::TypeKind::Pointer || type.kind() == types::TypeKind::FunctionPointer;
}

// The address goes through a byref local, so it is tracked however late the compiler reads the value.
void loadInvokeArgument(IlBuilder& il, size_t index, types::Type& type) {
  const bool isByRef = type.kind() == types::TypeKind::ByRef;
  const IlBuilder::Local address = il.addLocal(isByRef ? type : type.byRefType());
  il.loadArgument(kInvokeArguments).loadInt32(static_cast<int32_t>(index * sizeof(void*))).emit(Opcode::ConvI);
  il.emit(Opcode::Add).emit(Opcode::LdindI).storeLocal(address).loadLocal(address);
  if (isUnmanagedPointer(type)) {
    il.emit(Opcode::LdindI);
  } else if (!isByRef) {
    il.emit(Opcode::Ldobj, type);
  }
}

void storeInvokeResult(IlBuilder& il, types::Type& type) {
  if (isUnmanagedPointer(type) || type.kind() == types::TypeKind::ByRef) {
    il.emit(Opcode::ConvU).emit(Opcode::StindI);
  } else {
    il.emit(Opcode::Stobj, type);
  }
}

types::Method& makeInvokeStub(Thread& thread, types::Method& method) {
  const types::Signature& signature = method.signature();
  const bool hasResult = signature.returnType->storage() != types::Storage::Void;
  IlBuilder il(thread);
  if (hasResult) il.loadArgument(kInvokeResult);
  if (signature.hasThis) il.loadArgument(kInvokeThis);
  for (size_t i = 0; i < signature.parameters.size(); ++i) loadInvokeArgument(il, i, *signature.parameters[i]);
  il.emit(Opcode::Call, method);
  if (hasResult) storeInvokeResult(il, *signature.returnType);
  il.emit(Opcode::Ret);

  types::Type& nativeInt = il.core(types::CoreType::IntPtr);
  const std::array<types::Type*, 3> parameters = {signature.hasThis ? &method.thisType() : &nativeInt, &nativeInt,
                                                  &il.core(types::CoreType::Byte).byRefType()};
  const types::Signature own{.returnType = &il.core(types::CoreType::Void), .parameters = parameters};
  return il.finishMethod(il.core(types::CoreType::Object), "InvokeStub", own, &method.loadContext());
}

}  // namespace

// A C++ exception may leave a top-level entry only where our own thread start is there to catch it.
void continueShutdown(Thread& thread, const EntryFrame& entry) {
  const bool isThreadBody = entry.outer == nullptr && !thread.state().isForeign;
  if (entry.onException != OnException::Propagate && !isThreadBody) sleepForever(thread);
  throw ShutdownRequested();
}

uintptr_t enterManagedCode(Thread& thread, EntryFrame& entry, const void* code, const EntryRegisters& registers) {
  CILBRIDGE_CHECK(thread.isInManagedMode() && Thread::current() == &thread,
                  "managed code was called outside managed mode, or for another thread");
  return runUnderEntry(thread, entry, code, registers);
}

uintptr_t callEntry(Thread& thread, const void* entry, const CallArguments& arguments, OnException onException) {
  EntryFrame frame{onException};
  const uintptr_t result = enterManagedCode(thread, frame, entry, {arguments, 0, nullptr});
  if (frame.outcome == EntryFrame::Outcome::Threw) throwManaged(thread, detail::fromWord<gc::Object*>(result));
  return result;
}

uintptr_t callMethod(Thread& thread, types::Method& method, const CallArguments& arguments, OnException onException) {
  return callEntry(thread, entryOf(thread, method), arguments, onException);
}

void invoke(Thread& thread, types::Method& method, void* thisPointer, void** arguments, void* result,
            OnException onException) {
  // Making the stub resolves the signature, which can run a load context's managed code.
  const InteriorRoot self(thread, thisPointer);
  const InteriorRoot destination(thread, result);
  std::atomic<types::Method*>& cached = stateOf(thread, method).invokeStub;
  types::Method* stub = cached.load(std::memory_order_acquire);
  if (stub == nullptr) stub = publishOnce(cached, &makeInvokeStub(thread, method));
  callMethod(thread, *stub, {uintptr_t(self.get()), uintptr_t(arguments), uintptr_t(destination.get())}, onException);
}

}  // namespace cilbridge::vm
