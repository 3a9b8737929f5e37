// RuntimeMethodHandle. Every Method is exact, so where CoreLib asks for an instantiating stub it gets the method.

#include <vector>

#include "corelib/reflection/dynamic_methods.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "corelib/reflection/type_names.h"
#include "runtime/types/constraints.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using types::Method;
using types::Type;

uint32_t getMethodAttributes(Thread& /*thread*/, Method* method) { return method->attributes(); }

uint32_t getImplAttributes(Thread& /*thread*/, Object* method) { return vm::methodOfMirror(method).implAttributes(); }

Type* getOwnerOfMethod(Thread& /*thread*/, Method* method) { return &method->owner().load(); }

const char* getMethodName(Thread& /*thread*/, Method* method) { return method->name().data(); }

uint32_t getMethodDef(Thread& /*thread*/, Method* method) {
  return metadata::Token(metadata::Table::MethodDef, method->token().row()).value;
}

// CoreLib takes any slot past the type's last for "not virtual".
uint32_t getSlot(Thread& /*thread*/, Method* method) { return method->isVirtual() ? method->slot() : INT32_MAX; }

bool isConstructorHandle(Thread& /*thread*/, Method* method) {
  return method->isConstructor() || method->isTypeInitializer();
}

Bool isMethodCollectible(Thread& /*thread*/, Method* method) { return toBool(method->loadContext().isCollectible()); }

Object* getMethodLoaderAllocator(Thread& /*thread*/, Method* method) { return vm::anchorOf(method->loadContext()); }

Method* getCurrentMethod(Thread& thread, StackCrawlMarkHandle mark) {
  Method* method = methodAtMark(thread, mark);
  return method != nullptr ? &method->definition() : nullptr;
}

// Generics.

bool hasMethodInstantiation(Thread& /*thread*/, Method* method) { return !method->methodArguments().empty(); }

bool isGenericMethodDefinition(Thread& /*thread*/, Method* method) { return method->isGenericDefinition(); }

int32_t getGenericParameterCount(Thread& /*thread*/, Method* method) {
  return static_cast<int32_t>(method->methodArguments().size());
}

void getMethodInstantiation(Thread& thread, Method* method, ObjectHandleOnStack result, Bool asRuntimeTypes) {
  result.set(makeTypeArguments(thread, method->methodArguments(), asRuntimeTypes));
}

void constructInstantiation(Thread& thread, Method* method, uint32_t format, StringHandleOnStack result) {
  result.set(vm::makeString(thread, formatTypeArguments(method->methodArguments(), format)));
}

bool isTypicalMethodDefinition(Thread& /*thread*/, Object* mirror) {
  Method& method = vm::methodOfMirror(mirror);
  return &method == &method.definition();
}

void getTypicalMethodDefinition(Thread& thread, Method* method, ObjectHandleOnStack result) {
  result.set(vm::methodHandleObjectOf(thread, method->definition()));
}

void stripMethodInstantiation(Thread& thread, Method* method, ObjectHandleOnStack result) {
  if (method != &method->uninstantiated()) result.set(vm::methodHandleObjectOf(thread, method->uninstantiated()));
}

Method* getMethodFromCanonical(Thread& thread, Method* method, Object* owner) {
  return &vm::typeOfMirror(thread, owner).methodFor(method->uninstantiated());
}

Method* getExactMethod(Thread& /*thread*/, Method* method, Object* /*owner*/) { return method; }

Method& instantiateChecked(Thread& thread, Method& method, types::TypeList arguments) {
  if (arguments.size() != method.methodArguments().size()) {
    throwFromResource(thread, "System.ArgumentException", "Argument_GenericArgsCount");
  }
  Method& instantiation = method.uninstantiated().instantiate(arguments);
  if (!types::satisfiesConstraints(instantiation)) {
    vm::throwManaged(thread, "System.Security", "VerificationException",
                     fmt::format("The type arguments of {} violate its constraints.", instantiation.displayName()));
  }
  return instantiation;
}

Method* instantiateMethod(Thread& thread, Method* method, QCallTypeHandle /*owner*/, ObjectHandleOnStack mirrors) {
  if (mirrors.get() == nullptr) return method;
  std::vector<Type*> arguments;
  for (Object* mirror : vm::ArrayView(mirrors.get()).elements<Object*>()) {
    arguments.push_back(&vm::typeOfMirror(thread, mirror));
  }
  return &instantiateChecked(thread, *method, arguments);
}

// Code.

const void* getFunctionPointer(Thread& thread, Method* method) {
  if (method->containsGenericParameters()) {
    vm::throwManaged(thread, "System", "InvalidOperationException",
                     fmt::format("{} has no code, because it is not fully instantiated.", method->displayName()));
  }
  completeDynamicMethod(thread, *method);
  const void* unmanaged = thread.runtime().nativeCaller().unmanagedEntryOf(thread, *method);
  return unmanaged != nullptr ? unmanaged : vm::entryOf(thread, *method);
}

void compileMethodNow(Thread& thread, Method* method) {
  completeDynamicMethod(thread, *method);
  vm::prepareMethod(thread, *method);
}

// The instantiation lists the type's arguments, then the method's.
void prepareInstantiation(Thread& thread, Method* method, const uintptr_t* instantiation, int32_t count) {
  constexpr std::string_view kException = "System.ArgumentException";
  if (method->isAbstract()) throwFromResource(thread, kException, "Argument_CannotPrepareAbstractMethods");
  if (count != 0) {
    const std::vector<Type*> arguments = typesOfHandles(instantiation, count);
    const size_t typeCount = method->owner().typeArguments().size();
    if (arguments.size() != typeCount + method->methodArguments().size()) {
      throwFromResource(thread, kException, "Argument_InvalidGenericInstantiation");
    }
    const types::TypeList all = arguments;
    method = &method->owner().definition().substitute({all.first(typeCount), {}}).methodFor(method->definition());
    if (all.size() > typeCount) method = &instantiateChecked(thread, *method, all.subspan(typeCount));
  }
  if (method->containsGenericParameters())
    throwFromResource(thread, kException, "Argument_InvalidGenericInstantiation");
  compileMethodNow(thread, method);
}

// A hint for constrained execution regions, which .NET no longer has.
void prepareDelegate(Thread& /*thread*/, ObjectHandleOnStack /*delegate*/) {}

}  // namespace

void addMethodHandles(EntryPoints& table) {
  table.fcall("System.RuntimeMethodHandle::GetAttributes", vm::guarded<&getMethodAttributes>);
  table.fcall("System.RuntimeMethodHandle::GetImplAttributes", vm::guarded<&getImplAttributes>);
  table.fcall("System.RuntimeMethodHandle::GetMethodTable", vm::guarded<&getOwnerOfMethod>);
  table.fcall("System.RuntimeMethodHandle::GetUtf8NameInternal", vm::guarded<&getMethodName>);
  table.fcall("System.RuntimeMethodHandle::GetMethodDef", vm::guarded<&getMethodDef>);
  table.fcall("System.RuntimeMethodHandle::GetSlot", vm::guarded<&getSlot>);
  table.fcall("System.RuntimeMethodHandle::IsConstructor", vm::guarded<&isConstructorHandle>);
  table.fcall("System.RuntimeMethodHandle::GetLoaderAllocatorInternal", vm::guarded<&getMethodLoaderAllocator>);
  table.fcall("System.RuntimeMethodHandle::HasMethodInstantiation", vm::guarded<&hasMethodInstantiation>);
  table.fcall("System.RuntimeMethodHandle::IsGenericMethodDefinition", vm::guarded<&isGenericMethodDefinition>);
  table.fcall("System.RuntimeMethodHandle::GetGenericParameterCount", vm::guarded<&getGenericParameterCount>);
  table.fcall("System.RuntimeMethodHandle::IsTypicalMethodDefinition", vm::guarded<&isTypicalMethodDefinition>);
  table.fcall("System.RuntimeMethodHandle::GetMethodFromCanonical", vm::guarded<&getMethodFromCanonical>);
  table.fcall("System.RuntimeMethodHandle::GetStubIfNeededInternal", vm::guarded<&getExactMethod>);
  table.qcall("RuntimeMethodHandle_GetIsCollectible", vm::guarded<&isMethodCollectible>);
  table.qcall("RuntimeMethodHandle_GetMethodInstantiation", vm::guarded<&getMethodInstantiation>);
  table.qcall("RuntimeMethodHandle_ConstructInstantiation", vm::guarded<&constructInstantiation>);
  table.qcall("RuntimeMethodHandle_GetTypicalMethodDefinition", vm::guarded<&getTypicalMethodDefinition>);
  table.qcall("RuntimeMethodHandle_StripMethodInstantiation", vm::guarded<&stripMethodInstantiation>);
  table.qcall("RuntimeMethodHandle_GetStubIfNeededSlow", vm::guarded<&instantiateMethod>);
  table.qcall("RuntimeMethodHandle_GetFunctionPointer", vm::guarded<&getFunctionPointer>);
  table.qcall("MethodBase_GetCurrentMethod", vm::guarded<&getCurrentMethod>);
  table.qcall("ReflectionInvocation_CompileMethod", vm::guarded<&compileMethodNow>);
  table.qcall("ReflectionInvocation_PrepareMethod", vm::guarded<&prepareInstantiation>);
  table.qcall("ReflectionInvocation_PrepareDelegate", vm::guarded<&prepareDelegate>);
}

}  // namespace cilbridge::corelib
