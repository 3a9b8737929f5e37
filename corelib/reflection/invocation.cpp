// MethodBase.Invoke. The call is made by IL, with no C++ frame in between, so an exception's first pass reaches the
// caller's filters before any finally runs.

#include "corelib/reflection/invocation.h"

#include <array>
#include <memory>

#include "corelib/reflection/dynamic_methods.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "runtime/vm/il_builder.h"

namespace cilbridge::corelib {
namespace {

using metadata::Opcode;
using types::CoreType;
using types::Method;
using types::Type;
using types::TypeKind;
using vm::IlBuilder;

const types::Signature& invokerSignature(types::TypeSystem& system) {
  Type* object = &system.core(CoreType::Object);
  const std::array parameters = {object, &system.core(CoreType::IntPtr)};
  return system.defaultContext().keep({types::Convention::Managed, false, object, parameters});
}

bool isAddress(const Type& type) {
  return type.kind() == TypeKind::Pointer || type.kind() == TypeKind::FunctionPointer;
}

void emitLoadIndirect(IlBuilder& il, Type& type) {
  il.emit(Opcode::Ldobj, isAddress(type) ? il.core(CoreType::IntPtr) : type);
}

void emitInvokedThis(IlBuilder& il, Type& owner) {
  il.loadArgument(0);
  if (owner.isNullable()) {
    const IlBuilder::Local copy = il.addLocal(owner);
    il.emit(Opcode::UnboxAny, owner).storeLocal(copy).loadLocalAddress(copy);
  } else if (owner.isValueType()) {
    il.emit(Opcode::Unbox, owner);
  }
}

void emitInvokedArguments(IlBuilder& il, types::TypeList parameters) {
  types::Field& byRef = vm::fieldNamed(il.thread().types().coreType("System", "ByReference"), "Value");
  int32_t offset = 0;
  for (Type* parameter : parameters) {
    il.loadArgument(1).loadInt32(offset).emit(Opcode::Add).emit(Opcode::Ldfld, byRef);
    if (parameter->kind() != TypeKind::ByRef) emitLoadIndirect(il, *parameter);
    offset += sizeof(void*);
  }
}

void emitBoxedResult(IlBuilder& il, Type& type) {
  if (type.kind() == TypeKind::ByRef) {
    emitLoadIndirect(il, *type.element());
    emitBoxedResult(il, *type.element());
  } else if (type.kind() == TypeKind::Pointer) {
    Method& box = vm::methodNamed(il.thread().types().coreType("System.Reflection", "Pointer"), "Box", 2);
    il.loadRuntimeType(type).emit(Opcode::Call, box);
  } else if (type.kind() == TypeKind::FunctionPointer) {
    il.emit(Opcode::Box, il.core(CoreType::IntPtr));
  } else if (type.elementType() == metadata::ElementType::Void) {
    il.emit(Opcode::Ldnull);
  } else if (type.isValueType()) {
    il.emit(Opcode::Box, type);
  }
}

Method& makeInvoker(Thread& thread, Method& method, Invocation invocation) {
  completeDynamicMethod(thread, method);
  const types::Signature& signature = method.signature();
  Type& owner = method.owner();
  IlBuilder il(thread);
  if (invocation == Invocation::Construct) {
    emitInvokedArguments(il, signature.parameters);
    emitBoxedResult(il.emit(Opcode::Newobj, method), owner);
  } else {
    if (!method.isStatic()) emitInvokedThis(il, owner);
    emitInvokedArguments(il, signature.parameters);
    const bool dispatches = method.isVirtual() && !method.isStatic() && !owner.isValueType();
    emitBoxedResult(il.emit(dispatches ? Opcode::Callvirt : Opcode::Call, method), *signature.returnType);
  }
  return il.emit(Opcode::Ret)
      .finishMethod(il.core(CoreType::RuntimeMethodHandle), "Invoke", invokerSignature(thread.types()),
                    &method.loadContext());
}

struct Invokers {
  std::array<std::atomic<Method*>, 2> byInvocation{};
};

const void* invokerEntryOf(Thread& thread, Method* method, int32_t isConstructor) {
  return vm::entryOf(thread, invokerOf(thread, *method, isConstructor != 0 ? Invocation::Construct : Invocation::Call));
}

// object InvokeMethod(object target, void** arguments, Signature signature, bool isConstructor)
std::unique_ptr<vm::IlSource> buildInvokeMethod(Thread& thread, Method& method) {
  Type& signature = *method.signature().parameters[2];
  types::Field& handle = vm::fieldNamed(signature, "_pMethod");
  IlBuilder il(thread);
  il.loadArguments(0, 2);
  il.loadArgument(2).emit(Opcode::Ldflda, handle).emit(Opcode::LdindI).loadArgument(3).callRuntime<&invokerEntryOf>();
  il.emit(Opcode::Calli, invokerSignature(thread.types()));
  // Until the invoker has a frame, only the signature keeps a collectible one alive.
  il.loadArgument(2).emit(Opcode::Call, vm::methodNamed(thread.types().coreType("System", "GC"), "KeepAlive", 1));
  return il.emit(Opcode::Ret).finish();
}

}  // namespace

Method& invokerOf(Thread& thread, Method& method, Invocation invocation) {
  // Threads that race each make a stub, and any of them will do.
  std::atomic<Method*>& known =
      vm::extensionsOf(thread, method).get<Invokers>().byInvocation[static_cast<size_t>(invocation)];
  if (known.load() == nullptr) known.store(&makeInvoker(thread, method, invocation));
  return *known.load();
}

void addInvocation(EntryPoints& table) {
  table.replace("System.RuntimeMethodHandle::InvokeMethod", &buildInvokeMethod, "Object,Void**,Signature,Boolean");
}

}  // namespace cilbridge::corelib
