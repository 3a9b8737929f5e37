#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/vm/code_heap.h"
#include "runtime/vm/entry_frame.h"
#include "runtime/vm/stack_trace.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {

// Steps outwards through one run of managed frames, from its exit to its entry.
class FrameCursor {
 public:
  FrameCursor(const CodeHeap& heap, const ExitRecord& exit);

  bool isValid() const { return code_ != nullptr; }
  void advance();

  const CompiledMethod& code() const { return *code_; }
  std::byte* frame() const { return frame_; }
  const std::byte* returnAddress() const { return address_; }
  uintptr_t* registers() const { return registers_; }  // only the innermost frame has any
  int32_t firstClause() const { return clause_; }      // negative if there is none
  bool isInFilter() const;
  const Safepoint* safepoint() const;

 private:
  void locate();

  const CodeHeap& heap_;
  std::byte* frame_;
  const std::byte* address_;
  uintptr_t* registers_;
  const CompiledMethod* code_ = nullptr;
  int32_t clause_ = kUnprotected;
};

// Calls `visit` with each managed frame of a thread that is stopped or is the caller, until it returns false.
template <class Visit>
void forEachFrame(const CodeHeap& heap, Thread& thread, Visit visit) {
  ExitRecord exit = ExitRecord::of(thread.context());
  for (const EntryFrame* entry = thread.state().innermostEntry; entry != nullptr; entry = entry->outer) {
    for (FrameCursor cursor(heap, exit); cursor.isValid(); cursor.advance()) {
      if (!visit(cursor)) return;
    }
    exit = entry->outerExit;
  }
}

// Appends the frames that a trace shows for one return address: the inlined ones first, and no stubs.
void appendSourceFrames(const CompiledMethod& code, const std::byte* returnAddress, const void* framePointer,
                        std::vector<StackFrame>& frames);

}  // namespace cilbridge::vm
