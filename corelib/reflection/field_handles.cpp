// RuntimeFieldHandle, and through it FieldInfo.GetValue and SetValue and TypedReference.

#include <cstring>

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/statics.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using types::CoreType;
using types::Field;
using types::Method;
using types::Type;
using types::TypeKind;

// System.TypedReference.
struct TypedVariable {
  std::byte* address;
  uintptr_t type;
};

const char* getFieldName(Thread& /*thread*/, Field* field) { return field->name().data(); }

uint32_t getFieldAttributes(Thread& /*thread*/, Field* field) { return field->attributes(); }

uint32_t getFieldToken(Thread& /*thread*/, Field* field) { return field->token().value; }

Type* getOwnerOfField(Thread& /*thread*/, Field* field) { return &field->owner().load(); }

Field* getStaticFieldForGenericType(Thread& /*thread*/, Field* field, Type* owner) { return &owner->fieldFor(*field); }

// Every Field is exact.
bool acquiresContextFromThis(Thread& /*thread*/, Field* /*field*/) { return false; }

Object* getFieldLoaderAllocator(Thread& /*thread*/, Field* field) { return vm::anchorOf(field->owner().loadContext()); }

// On its fast path CoreLib keeps one address for a static, and expects a struct there to be boxed.
bool isFastPathSupported(Thread& /*thread*/, Object* mirror) {
  Field& field = vm::fieldOfMirror(mirror);
  if (!field.isStatic()) return true;
  return !field.isThreadStatic() && !field.hasInitialData() && field.type().storage() != types::Storage::Struct;
}

uint32_t getInstanceFieldOffset(Thread& /*thread*/, Object* field) { return vm::fieldOfMirror(field).offset(); }

void* getStaticFieldAddress(Thread& thread, Object* field) {
  return vm::staticAddressOf(thread, vm::fieldOfMirror(field));
}

Bool getInitialData(Thread& thread, Field* field, void** address, uint32_t* size) {
  if (field == nullptr || !field->hasInitialData()) return Bool::False;
  *size = static_cast<uint32_t>(field->initialData().size());
  *address = vm::staticAddressOf(thread, *field);
  return Bool::True;
}

void getFieldDataReference(Thread& /*thread*/, Field* field, ObjectHandleOnStack target, ByteRefOnStack result) {
  const uint32_t offset = field->offset();
  result.set(vm::dataOf(target.get()) + offset);
}

// False while this thread is still running the initializer.
bool initializeOwner(Thread& thread, Field& field) {
  Type& owner = field.owner();
  try {
    vm::initializeType(thread, owner);
  } catch (const vm::ManagedException& failure) {
    Type& wrapper = thread.types().coreType("System.Reflection", "TargetInvocationException");
    const vm::Root exception(thread, vm::allocateObject(thread, wrapper));
    Method& construct = vm::methodNamed(wrapper, ".ctor", 1);
    vm::call(thread, construct, exception, failure.object());
    vm::throwManaged(thread, exception);
  }
  return owner.typeInitializer() == nullptr || vm::initializedFlagOf(thread, owner).load() != 0;
}

void* addressOfStatic(Thread& thread, Field& field) {
  return field.isThreadStatic() ? vm::threadStaticAddressOf(thread, field) : vm::staticAddressOf(thread, field);
}

void* addressInObject(Thread& thread, Field& field, const ObjectHandleOnStack& instance) {
  if (field.isStatic()) return addressOfStatic(thread, field);
  const uint32_t offset = field.offset();
  if (instance.get() == nullptr) vm::throwFault(thread, vm::Fault::NullReference);
  return vm::dataOf(instance.get()) + offset;
}

void* addressInVariable(Thread& thread, Field& field, const TypedVariable& variable) {
  if (field.isStatic()) return addressOfStatic(thread, field);
  Type* type = Type::fromHandle(variable.type);
  const bool holdsObject = type->isReferenceType();
  const auto object = [&] { return gc::Slot::at(variable.address).load(); };
  if (holdsObject) {
    if (object() == nullptr)
      throwFromResource(thread, "System.Reflection.TargetException", "RFLCT_Targ_StatFldReqTarg");
    type = &vm::typeOf(object());
  }
  if (type->isTypeDesc() || !types::derivesFrom(*type, field.owner())) {
    fail(ErrorKind::Argument, "{} is not a field of {}.", field.displayName(), type->displayName());
  }
  const uint32_t offset = field.offset();
  return (holdsObject ? vm::dataOf(object()) : variable.address) + offset;
}

Object* loadBoxed(Thread& thread, Type& type, void* address) {
  if (type.kind() == TypeKind::FunctionPointer) return vm::box(thread, thread.types().core(CoreType::IntPtr), address);
  if (type.kind() != TypeKind::Pointer) return vm::box(thread, type, address);
  void* pointer = *static_cast<void**>(address);
  Method& box = vm::methodNamed(thread.types().coreType("System.Reflection", "Pointer"), "Box", 2);
  return vm::call<Object*>(thread, box, pointer, vm::runtimeTypeOf(thread, type));
}

// The value may be a box of a Nullable itself, which only reflection makes.
void storeBoxed(Thread& thread, Type& declared, void* address, const ObjectHandleOnStack& value) {
  const vm::InteriorRoot destination(thread, address);
  Type& type = declared.isTypeDesc() ? thread.types().core(CoreType::IntPtr) : declared;
  if (value.get() == nullptr) {
    std::memset(destination.get(), 0, type.size());
  } else if (type.isValueType() && &vm::typeOf(value.get()) == &type) {
    vm::copyValue(thread, type, destination.get(), vm::dataOf(value.get()));
  } else if (type.isValueType()) {
    vm::unbox(thread, value.get(), type, destination.get());
  } else if (vm::isInstanceOf(thread, value.get(), type)) {
    vm::storeReference(thread, destination.get(), value.get());
  } else {
    fail(ErrorKind::Argument, "Object of type '{}' cannot be converted to type '{}'.",
         vm::typeOf(value.get()).displayName(), type.displayName());
  }
}

// Compiled code takes such a field for a constant.
void refuseIfFrozen(Thread& thread, Field& field, bool isInitialized) {
  if (!isInitialized || !field.isStatic() || !field.isInitOnly()) return;
  vm::throwManaged(thread, "System", "FieldAccessException",
                   fmt::format("Cannot set initonly static field '{}' after type '{}' is initialized.", field.name(),
                               field.owner().displayName()));
}

void getFieldValue(Thread& thread, Field* field, ObjectHandleOnStack instance, QCallTypeHandle type,
                   QCallTypeHandle /*owner*/, Bool* isInitialized, ObjectHandleOnStack result) {
  if (!isTrue(*isInitialized)) *isInitialized = toBool(initializeOwner(thread, *field));
  result.set(loadBoxed(thread, type.type(), addressInObject(thread, *field, instance)));
}

void setFieldValue(Thread& thread, Field* field, ObjectHandleOnStack instance, ObjectHandleOnStack value,
                   QCallTypeHandle type, QCallTypeHandle /*owner*/, Bool* isInitialized) {
  if (!isTrue(*isInitialized)) *isInitialized = toBool(initializeOwner(thread, *field));
  refuseIfFrozen(thread, *field, isTrue(*isInitialized));
  storeBoxed(thread, type.type(), addressInObject(thread, *field, instance), value);
}

void getValueDirect(Thread& thread, Field* field, const TypedVariable* variable, QCallTypeHandle type,
                    QCallTypeHandle /*owner*/, ObjectHandleOnStack result) {
  if (field->isStatic()) initializeOwner(thread, *field);
  result.set(loadBoxed(thread, type.type(), addressInVariable(thread, *field, *variable)));
}

void setValueDirect(Thread& thread, Field* field, const TypedVariable* variable, ObjectHandleOnStack value,
                    QCallTypeHandle type, QCallTypeHandle /*owner*/) {
  if (field->isStatic()) refuseIfFrozen(thread, *field, initializeOwner(thread, *field));
  // SetValue converts the value before it comes here, but SetValueDirect does not.
  vm::call(thread, vm::methodNamed(thread.types().core(CoreType::RuntimeType), "CheckValue", 1), *type.slot,
           value.slot);
  storeBoxed(thread, type.type(), addressInVariable(thread, *field, *variable), value);
}

}  // namespace

void addFieldHandles(EntryPoints& table) {
  table.fcall("System.RuntimeFieldHandle::GetUtf8NameInternal", vm::guarded<&getFieldName>);
  table.fcall("System.RuntimeFieldHandle::GetAttributes", vm::guarded<&getFieldAttributes>);
  table.fcall("System.RuntimeFieldHandle::GetToken", vm::guarded<&getFieldToken>);
  table.fcall("System.RuntimeFieldHandle::GetApproxDeclaringMethodTable", vm::guarded<&getOwnerOfField>);
  table.fcall("System.RuntimeFieldHandle::GetStaticFieldForGenericType", vm::guarded<&getStaticFieldForGenericType>);
  table.fcall("System.RuntimeFieldHandle::AcquiresContextFromThis", vm::guarded<&acquiresContextFromThis>);
  table.fcall("System.RuntimeFieldHandle::GetLoaderAllocatorInternal", vm::guarded<&getFieldLoaderAllocator>);
  table.fcall("System.RuntimeFieldHandle::IsFastPathSupported", vm::guarded<&isFastPathSupported>);
  table.fcall("System.RuntimeFieldHandle::GetInstanceFieldOffset", vm::guarded<&getInstanceFieldOffset>);
  table.fcall("System.RuntimeFieldHandle::GetStaticFieldAddress", vm::guarded<&getStaticFieldAddress>);
  table.qcall("RuntimeFieldHandle_GetRVAFieldInfo", vm::guarded<&getInitialData>);
  table.qcall("RuntimeFieldHandle_GetFieldDataReference", vm::guarded<&getFieldDataReference>);
  table.qcall("RuntimeFieldHandle_GetValue", vm::guarded<&getFieldValue>);
  table.qcall("RuntimeFieldHandle_SetValue", vm::guarded<&setFieldValue>);
  table.qcall("RuntimeFieldHandle_GetValueDirect", vm::guarded<&getValueDirect>);
  table.qcall("RuntimeFieldHandle_SetValueDirect", vm::guarded<&setValueDirect>);
}

}  // namespace cilbridge::corelib
