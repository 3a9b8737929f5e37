// Object and RuntimeHelpers.

#include <cstring>

#include "corelib/members.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

// What EnsureSufficientExecutionStack promises, as in CoreCLR.
constexpr ptrdiff_t kSufficientStack = ptrdiff_t{128} * 1024;

// Bits of AuxiliaryData::flags.
constexpr uint32_t kStreamOverridesKnown = 0x400;
constexpr uint32_t kOverridesStreamRead = 0x800;
constexpr uint32_t kOverridesStreamWrite = 0x1000;

int32_t existingHashOf(vm::Thread& /*thread*/, gc::Object* object) {
  return object != nullptr ? static_cast<int32_t>(vm::hashWordOf(object).load(std::memory_order_relaxed)) : 0;
}

int32_t assignHash(vm::Thread& thread, ObjectHandleOnStack object) { return vm::identityHashOf(thread, object.get()); }

bool boxesAreEqual(vm::Thread& /*thread*/, gc::Object* left, gc::Object* right) {
  return std::memcmp(vm::dataOf(left), vm::dataOf(right), vm::typeOf(left).instanceFieldBytes()) == 0;
}

// CoreLib fills the clone in, an array's bounds included; they decide its size, so it is simplest to copy one whole.
void allocateClone(vm::Thread& thread, ObjectHandleOnStack object) {
  types::Type& type = vm::typeOf(object.get());
  if (type.kind() == types::TypeKind::Vector) {
    object.set(vm::allocateVector(thread, type, object.get()->length()));
  } else if (object.get()->shape->hasComponentSize()) {
    object.set(vm::cloneObject(thread, object.get()));
  } else {
    object.set(vm::allocateObject(thread, type));
  }
}

bool hasSufficientStack(vm::Thread& thread) {
  return static_cast<const std::byte*>(__builtin_frame_address(0)) - thread.stackLimit() >= kSufficientStack;
}

bool overridesStreamMethod(vm::Thread& thread, types::Type& type, std::string_view name, size_t parameterCount) {
  types::Method& declared = coreLibMethod(thread, "System.IO", "Stream", name, parameterCount);
  return types::findImplementation(type, declared) != &declared;
}

Bool overridesBeginOrEnd(vm::Thread& thread, uintptr_t typeHandle, Bool isRead) {
  constexpr size_t kBeginParameters = 5;
  types::Type& type = *types::Type::fromHandle(typeHandle);
  const auto overridesEither = [&](std::string_view begin, std::string_view end) {
    return overridesStreamMethod(thread, type, begin, kBeginParameters) || overridesStreamMethod(thread, type, end, 1);
  };
  const bool reads = overridesEither("BeginRead", "EndRead");
  const bool writes = overridesEither("BeginWrite", "EndWrite");
  type.auxiliary->flags |=
      kStreamOverridesKnown | (reads ? kOverridesStreamRead : 0) | (writes ? kOverridesStreamWrite : 0);
  return toBool(isTrue(isRead) ? reads : writes);
}

}  // namespace

void addObjects(EntryPoints& entries) {
  entries.fcall("System.Runtime.CompilerServices.RuntimeHelpers::TryGetHashCode", vm::guarded<&existingHashOf>);
  entries.qcall("ObjectNative_GetHashCodeSlow", vm::guarded<&assignHash>);
  entries.fcall("System.Runtime.CompilerServices.RuntimeHelpers::ContentEquals", vm::guarded<&boxesAreEqual>);
  entries.qcall("ObjectNative_AllocateUninitializedClone", vm::guarded<&allocateClone>);
  entries.fcall("System.Runtime.CompilerServices.RuntimeHelpers::TryEnsureSufficientExecutionStack",
                vm::guarded<&hasSufficientStack>);
  entries.qcall("Stream_HasOverriddenSlow", vm::guarded<&overridesBeginOrEnd>);
}

}  // namespace cilbridge::corelib
