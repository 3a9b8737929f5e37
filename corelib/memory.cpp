// Buffer, Interlocked, and the stores that need a write barrier.

#include <cstring>

#include "corelib/subjects.h"
#include "runtime/vm/collection.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

// These two get large, pinned blocks, so a collection need not wait for them.
void clearBlock(vm::Thread& thread, void* block, size_t bytes) {
  const vm::NativeScope native(thread);
  std::memset(block, 0, bytes);
}

void moveBlock(vm::Thread& thread, void* destination, const void* source, size_t bytes) {
  const vm::NativeScope native(thread);
  std::memmove(destination, source, bytes);
}

gc::Object* exchangeReference(vm::Thread& thread, gc::Object** slot, gc::Object* value) {
  gc::Object* previous = __atomic_exchange_n(slot, value, __ATOMIC_SEQ_CST);
  thread.runtime().heap().cardTable().recordStore(slot);
  return previous;
}

gc::Object* compareExchangeReference(vm::Thread& thread, gc::Object** slot, gc::Object* value, gc::Object* expected) {
  if (__atomic_compare_exchange_n(slot, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
    thread.runtime().heap().cardTable().recordStore(slot);
  }
  return expected;
}

}  // namespace

void addMemory(EntryPoints& entries) {
  entries.qcall("Buffer_Clear", vm::guarded<&clearBlock>);
  entries.qcall("Buffer_MemMove", vm::guarded<&moveBlock>);
  entries.fcall("System.Buffer::BulkMoveWithWriteBarrierInternal", vm::guarded<&vm::moveWithBarrier>);
  entries.fcall("System.Runtime.CompilerServices.CastHelpers::WriteBarrier", vm::guarded<&vm::storeReference>);
  entries.fcall("System.Threading.Interlocked::ExchangeObject", vm::guarded<&exchangeReference>);
  entries.fcall("System.Threading.Interlocked::CompareExchangeObject", vm::guarded<&compareExchangeReference>);
  entries.qcall("Interlocked_MemoryBarrierProcessWide", vm::guarded<&vm::processWideMemoryBarrier>);
}

}  // namespace cilbridge::corelib
