#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/invalid_cast.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

void throwFailedCast(vm::Thread& thread, uintptr_t source, uintptr_t target) {
  vm::throwInvalidCast(thread, *types::Type::fromHandle(source), *types::Type::fromHandle(target));
}

Bool testInstance(vm::Thread& thread, uintptr_t targetHandle, Bool throwIfNot, ObjectHandleOnStack object) {
  types::Type& target = *types::Type::fromHandle(targetHandle);
  if (vm::isInstanceOf(thread, object.get(), target)) return Bool::True;
  if (isTrue(throwIfNot)) vm::throwManaged(thread, vm::makeCastFailure(thread, object.get(), target));
  return Bool::False;
}

}  // namespace

void addCasts(EntryPoints& entries) {
  entries.qcall("ThrowInvalidCastException", vm::guarded<&throwFailedCast>);
  entries.qcall("IsInstanceOf_NoCacheLookup", vm::guarded<&testInstance>);
}

}  // namespace cilbridge::corelib
