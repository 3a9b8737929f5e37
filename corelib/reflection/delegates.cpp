// Delegate.CreateDelegate, Delegate.Method, and what combining and comparing delegates asks of the runtime.

#include "runtime/vm/delegates.h"

#include "corelib/reflection/delegate_shape.h"
#include "corelib/reflection/dynamic_methods.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/custom_attribute.h"
#include "metadata/text.h"
#include "runtime/vm/dispatch.h"

namespace cilbridge::corelib {
namespace {

using types::Method;
using types::Type;

void refuseUnmanagedCallersOnly(Thread& thread, Method& method) {
  if (!method.isStatic() || method.kind() != types::MethodKind::Defined) return;
  if (hasAttribute(method.module()->image(), method.token(), "System.Runtime.InteropServices",
                   "UnmanagedCallersOnlyAttribute")) {
    throwFromResource(thread, "System.NotSupportedException", "NotSupported_UnmanagedCallersOnlyTarget");
  }
}

bool tryBindDelegate(Thread& thread, ObjectHandleOnStack delegate, ObjectHandleOnStack target, Method& method,
                     uint32_t flags) {
  Type* targetType = target.get() != nullptr ? &vm::typeOf(target.get()) : nullptr;
  const DelegateShape shape =
      shapeOfDelegate(vm::invokeMethodOf(vm::typeOf(delegate.get())), method, targetType, flags);
  if (shape == DelegateShape::Incompatible) return false;
  refuseUnmanagedCallersOnly(thread, method);
  completeDynamicMethod(thread, method);

  if (shape == DelegateShape::Open) {
    vm::bindOpenDelegate(thread, delegate.get(), method);
    return true;
  }
  const bool dispatches = method.isVirtual() && !method.isStatic() && targetType != nullptr;
  Method& callee = dispatches ? vm::resolveVirtual(thread, target.get(), method) : method;
  vm::bindClosedDelegate(thread, delegate.get(), target.get(), callee);
  return true;
}

Bool bindToMethodInfo(Thread& thread, ObjectHandleOnStack delegate, ObjectHandleOnStack target, Method* method,
                      QCallTypeHandle /*owner*/, uint32_t flags) {
  if (method->containsGenericParameters()) throwFromResource(thread, "System.ArgumentException", "Arg_DlgtTargMeth");
  return toBool(tryBindDelegate(thread, delegate, target, *method, flags));
}

Bool bindToMethodName(Thread& thread, ObjectHandleOnStack delegate, ObjectHandleOnStack target, QCallTypeHandle type,
                      const char* name, uint32_t flags) {
  const bool ignoresCase = (flags & DelegateBinding::kIgnoreCase) != 0;
  for (Type* owner = &type.type(); owner != nullptr; owner = owner->baseType()) {
    for (Method* method : owner->methods()) {
      const bool isNamed = ignoresCase ? equalsIgnoringCase(method->name(), name) : method->name() == name;
      if (isNamed && !method->isGenericDefinition() && tryBindDelegate(thread, delegate, target, *method, flags)) {
        return Bool::True;
      }
    }
  }
  return Bool::False;
}

// CoreLib takes the result for a method handle.
Method* getInvokeMethod(Thread& /*thread*/, Type* type) { return &vm::invokeMethodOf(*type); }

const void* getMulticastInvoke(Thread& thread, Type* type) { return vm::multicastEntryOf(thread, *type); }

// A delegate over native code has no method but its own Invoke.
Method& methodBehind(Thread& thread, ObjectHandleOnStack delegate) {
  Method* method = vm::methodOfDelegate(thread, delegate.get());
  return method != nullptr ? *method : vm::invokeMethodOf(vm::typeOf(delegate.get()));
}

void findMethodHandle(Thread& thread, ObjectHandleOnStack delegate, ObjectHandleOnStack result) {
  result.set(vm::methodHandleObjectOf(thread, methodBehind(thread, delegate)));
}

Bool haveSameMethod(Thread& thread, ObjectHandleOnStack left, ObjectHandleOnStack right) {
  Method* method = vm::methodOfDelegate(thread, left.get());
  return toBool(method != nullptr && method == vm::methodOfDelegate(thread, right.get()));
}

}  // namespace

void addDelegates(EntryPoints& table) {
  table.qcall("Delegate_BindToMethodInfo", vm::guarded<&bindToMethodInfo>);
  table.qcall("Delegate_BindToMethodName", vm::guarded<&bindToMethodName>);
  table.qcall("Delegate_GetMulticastInvokeSlow", vm::guarded<&getMulticastInvoke>);
  table.qcall("Delegate_FindMethodHandle", vm::guarded<&findMethodHandle>);
  table.qcall("Delegate_InternalEqualMethodHandles", vm::guarded<&haveSameMethod>);
  table.fcall("System.Delegate::GetInvokeMethod", vm::guarded<&getInvokeMethod>);
  table.fcall("System.Delegate::GetMulticastInvoke", vm::guarded<&getMulticastInvoke>);
}

}  // namespace cilbridge::corelib
