// Making instances without `newobj`: Activator, GetUninitializedObject and boxing. Also forced initialization.

#include <array>
#include <mutex>

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/arena.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/statics.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using types::CoreType;
using types::Method;
using types::Type;

Object* allocateInstance(Thread& thread, Type* type) { return vm::allocateObject(thread, *type); }

struct AllocatorStub {
  std::atomic<Method*> method{};
};

// `static object (void* type)`, which CoreLib calls with a managed calli.
const void* allocatorEntry(Thread& thread) {
  std::atomic<Method*>& stub = thread.runtime().extension<AllocatorStub>().method;
  if (stub.load() == nullptr) {
    vm::IlBuilder il(thread);
    const std::array parameters = {&il.core(CoreType::IntPtr)};
    const types::Signature& signature = thread.types().defaultContext().keep(
        {types::Convention::Managed, false, &il.core(CoreType::Object), parameters});
    il.loadArgument(0).callRuntime<&allocateInstance>().emit(metadata::Opcode::Ret);
    stub.store(&il.finishMethod(il.core(CoreType::RuntimeTypeHandle), "Allocate", signature));
  }
  return vm::entryOf(thread, *stub.load());
}

// What running a constructor would have brought about.
void initializeAsIfConstructing(Thread& thread, Type& type) {
  for (Type* each = &type; each != nullptr; each = each->baseType()) {
    if (!each->isBeforeFieldInit()) vm::initializeType(thread, *each);
  }
}

Type& boxedTypeOf(Type& type) { return type.isNullable() ? type.typeArguments().front()->load() : type; }

// The two callers report the same faults with different exceptions.
struct Refusals {
  std::string_view variableSize;
  std::string_view abstract;
};

void requireInstantiable(Thread& thread, Type& type, const Refusals& refusals) {
  if (type.elementType() == metadata::ElementType::Void || type.isDelegate()) {
    throwFromResource(thread, "System.ArgumentException", "NotSupported_Type");
  }
  if (type.isTypeDesc() || type.isArray()) throwFromResource(thread, refusals.variableSize, "NotSupported_Type");
  if (&type == &thread.types().core(CoreType::String)) {
    throwFromResource(thread, refusals.variableSize, "Argument_NoUninitializedStrings");
  }
  if (type.isInterface()) throwFromResource(thread, refusals.abstract, "Acc_CreateInterface");
  if (type.isAbstract()) throwFromResource(thread, refusals.abstract, "Acc_CreateAbst");
  if (type.containsGenericParameters()) throwFromResource(thread, "System.MemberAccessException", "Acc_CreateGeneric");
}

void refuseByRefLike(Thread& thread, Type& type) {
  if (type.isByRefLike()) throwFromResource(thread, "System.NotSupportedException", "NotSupported_ByRefLike");
}

// The results start as null, which means that there is nothing to allocate or to call.
void getActivationInfo(Thread& thread, ObjectHandleOnStack mirror, const void** allocator, Type** allocatorArgument,
                       const void** boxedConstructor, const void** valueConstructor, Bool* isPublic) {
  using Flags = metadata::MethodAttributes;
  constexpr std::string_view kMissingMethod = "System.MissingMethodException";
  Type& type = vm::typeOfMirror(thread, mirror.get());
  requireInstantiable(thread, type, {kMissingMethod, kMissingMethod});
  Method* constructor = type.defaultConstructor();
  if (constructor == nullptr && !type.isValueType()) {
    throwFromResource(thread, kMissingMethod, "Arg_NoDefCTorWithoutTypeName");
  }

  *isPublic =
      toBool(constructor == nullptr || (constructor->attributes() & Flags::kMemberAccessMask) == Flags::kPublic);
  if (type.isNullable()) return;
  *allocator = allocatorEntry(thread);
  *allocatorArgument = &type;
  if (constructor == nullptr) return;
  *boxedConstructor = vm::boxedEntryOf(thread, *constructor);
  if (type.isValueType()) *valueConstructor = vm::entryOf(thread, *constructor);
}

void getUninitializedObjectInfo(Thread& thread, QCallTypeHandle handle, const void** allocator,
                                Type** allocatorArgument) {
  requireInstantiable(thread, handle.type(), {"System.ArgumentException", "System.MemberAccessException"});
  refuseByRefLike(thread, handle.type());
  Type& type = boxedTypeOf(handle.type());
  initializeAsIfConstructing(thread, type);
  *allocator = allocatorEntry(thread);
  *allocatorArgument = &type;
}

void getBoxInfo(Thread& thread, QCallTypeHandle handle, const void** allocator, Type** allocatorArgument,
                uint32_t* nullableValueOffset, uint32_t* size) {
  Type& type = handle.type();
  if (type.elementType() == metadata::ElementType::Void) {
    throwFromResource(thread, "System.ArgumentException", "Arg_TypeNotSupported");
  }
  refuseByRefLike(thread, type);
  *allocator = allocatorEntry(thread);
  *allocatorArgument = &boxedTypeOf(type);
  *nullableValueOffset = type.isNullable() ? type.nullableValueOffset : 0;
  *size = boxedTypeOf(type).size();
}

void allocateInitialized(Thread& thread, Type* type, ObjectHandleOnStack result) {
  initializeAsIfConstructing(thread, *type);
  result.set(vm::allocateObject(thread, *type));
}

void allocateIntoHandle(Thread& thread, Type* type, ObjectHandleOnStack result) {
  result.set(vm::allocateObject(thread, *type));
}

// For default comparers and sort helpers.
void createWithOtherArguments(Thread& thread, QCallTypeHandle model, const uintptr_t* arguments, int32_t count,
                              ObjectHandleOnStack result) {
  Type& type = model.type().definition().instantiate(typesOfHandles(arguments, count));
  Method& constructor = vm::methodNamed(type, ".ctor", 0);
  result.set(vm::allocateObject(thread, type));
  vm::call(thread, constructor, result.get());
}

// 0 for a type that has no values.
uint32_t sizeOfValue(Thread& /*thread*/, QCallTypeHandle handle) {
  Type& type = handle.type();
  return type.containsGenericParameters() || type.elementType() == metadata::ElementType::Void ? 0 : type.size();
}

struct AssociatedMemory {
  std::mutex mutex;
  Arena arena;
};

void* allocateTypeAssociatedMemory(Thread& thread, QCallTypeHandle type, uint32_t size) {
  auto& memory = vm::extensionsOf(thread, type.type().loadContext()).get<AssociatedMemory>();
  const std::lock_guard lock(memory.mutex);
  return memory.arena.allocate(size);
}

void runClassConstructor(Thread& thread, QCallTypeHandle handle) {
  Type& type = handle.type();
  if (!type.isTypeDesc() && !type.containsGenericParameters()) vm::initializeType(thread, type);
}

void runModuleConstructor(Thread& thread, QCallModule module) { vm::initializeModule(thread, *module.module); }

}  // namespace

void addActivation(EntryPoints& table) {
  table.fcall("System.RuntimeTypeHandle::InternalAllocNoChecks_FastPath", vm::guarded<&allocateInstance>);
  table.qcall("RuntimeTypeHandle_InternalAllocNoChecks", vm::guarded<&allocateIntoHandle>);
  table.qcall("RuntimeTypeHandle_InternalAlloc", vm::guarded<&allocateInitialized>);
  table.qcall("RuntimeTypeHandle_GetActivationInfo", vm::guarded<&getActivationInfo>);
  table.qcall("RuntimeTypeHandle_CreateInstanceForAnotherGenericParameter", vm::guarded<&createWithOtherArguments>);
  table.qcall("RuntimeTypeHandle_AllocateTypeAssociatedMemory", vm::guarded<&allocateTypeAssociatedMemory>);
  table.qcall("ReflectionSerialization_GetCreateUninitializedObjectInfo", vm::guarded<&getUninitializedObjectInfo>);
  table.qcall("ReflectionInvocation_GetBoxInfo", vm::guarded<&getBoxInfo>);
  table.qcall("ReflectionInvocation_SizeOf", vm::guarded<&sizeOfValue>);
  table.qcall("ReflectionInvocation_RunClassConstructor", vm::guarded<&runClassConstructor>);
  table.qcall("ReflectionInvocation_RunModuleConstructor", vm::guarded<&runModuleConstructor>);
}

}  // namespace cilbridge::corelib
