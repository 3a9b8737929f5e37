#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "gc/heap.h"
#include "metadata/arena.h"
#include "runtime/vm/entry_frame.h"
#include "runtime/vm/mapping.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/thread.h"

namespace cilbridge::vm {

struct TypeState;

struct ThreadStaticValue {
  void* address;
  std::span<const types::Scalar> pointerSlots;
  types::Field* field;
};

// The value of a collectible type's thread static is in the heap, so that it does not hold its own context.
struct CollectibleThreadStatic {
  uint32_t index;
  gc::Handle storage;  // dependent on the context's anchor
};

// The parts of a Thread that only this folder sees.
struct ThreadState {
  // The thread's own, and the collector's while the world is stopped.
  gc::AllocationBuffer buffer;
  EntryFrame* innermostEntry = nullptr;
  GcFrameRegistration* gcFrames = nullptr;
  gc::Handle managedObject = nullptr;
  gc::Object* heldException = nullptr;  // from holdException to its dispatch; null stands for ShutdownRequested
  bool isForeignRaise = false;
  uint32_t exceptionsBeingMade = 0;
  uint32_t speculations = 0;
  uint32_t hashState = 0;
  uint32_t stressCountdown = 0;
  Mapping threadStaticTable;
  Arena threadStaticMemory;
  std::vector<ThreadStaticValue> threadStaticRoots;
  std::vector<CollectibleThreadStatic> collectibleStatics;

  const TypeState* awaitedType = nullptr;  // under RuntimeState::initializationMutex

  // Set before the thread runs managed code.
  bool isForeign = true;
  Thread::Callback body;
  const std::byte* stackLimit = nullptr;
  const std::byte* stackBase = nullptr;
  std::atomic<uint64_t> nativeId = 0;

  // Written under the registry's lock.
  std::atomic<ThreadStatus> status = ThreadStatus::Unstarted;
  std::atomic<bool> isBackground = false;
  bool isAlive = false;  // a native thread uses it
  bool hasManagedObject = false;
  std::vector<Thread::Callback> exitCallbacks;

  std::atomic<uint32_t> openScopes = 0;  // RuntimeScopes; written by the thread alone

  std::atomic<bool> isEnding = false;

  std::mutex parkMutex;
  std::condition_variable parkSignal;
  bool hasPermit = false;
  std::atomic<bool> isInterrupted = false;
  std::atomic<bool> isParked = false;
};

// Compiled code advances a copy of the buffer's cursor in the ThreadContext. This gives the true buffer to the heap for
// a while, and refreshes the copy afterwards. Under stress the copy stays empty, so every allocation reaches C++.
class BorrowedBuffer {
 public:
  explicit BorrowedBuffer(Thread& thread);
  ~BorrowedBuffer();
  BorrowedBuffer(const BorrowedBuffer&) = delete;
  BorrowedBuffer& operator=(const BorrowedBuffer&) = delete;

  gc::AllocationBuffer& get() const { return thread_.state().buffer; }

 private:
  Thread& thread_;
};

}  // namespace cilbridge::vm
