// A trace is an array of words: a count, then that many return addresses, then spare room. One with no spare room is
// never written again, which is all that freezing means.

#include "runtime/vm/exception_trace.h"

#include <algorithm>
#include <new>

#include "runtime/vm/exceptions.h"
#include "runtime/vm/frame_cursor.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

constexpr uintptr_t kForeignBoundary = 0;

std::span<uintptr_t> wordsOf(gc::Object* trace) { return ArrayView(trace).elements<uintptr_t>(); }
size_t capacityOf(gc::Object* trace) { return trace != nullptr ? trace->length() - 1 : 0; }

// Read it once: another thread may be throwing the same exception.
size_t countOf(gc::Object* trace) {
  return trace != nullptr ? std::min(__atomic_load_n(wordsOf(trace).data(), __ATOMIC_ACQUIRE), capacityOf(trace)) : 0;
}

// Reflection can store anything in the field.
gc::Object* traceOf(Thread& thread, gc::Object* exception) {
  const CoreMembers& core = thread.shared().core;
  gc::Object* trace = getReference(exception, core.stackTrace);
  return trace != nullptr && &typeOf(trace) == &core.traceVector && trace->length() != 0 ? trace : nullptr;
}

gc::Object* copyTrace(Thread& thread, gc::Object* trace, size_t count, size_t capacity) {
  const Root original(thread, trace);
  gc::Object* copy = allocateVector(thread, thread.shared().core.traceVector, static_cast<int64_t>(capacity + 1));
  if (count != 0) std::copy_n(wordsOf(original).begin() + 1, count, wordsOf(copy).begin() + 1);
  wordsOf(copy)[0] = count;
  return copy;
}

}  // namespace

void TraceRecorder::add(const void* returnAddress) {
  if (batched_ == kBatchSize) flush();
  batch_[batched_++] = uintptr_t(returnAddress);
}

void TraceRecorder::addForeignBoundary() {
  if (countOf(traceOf(thread_, exception_)) != 0) batch_[batched_++] = kForeignBoundary;
}

void TraceRecorder::flush() {
  const size_t added = std::exchange(batched_, 0);
  if (added == 0) return;
  gc::Object* trace = traceOf(thread_, exception_);
  const size_t count = countOf(trace);
  if (count + added > capacityOf(trace)) {
    try {
      trace = copyTrace(thread_, trace, count, 2 * count + added);
    } catch (const std::bad_alloc&) {
      return;
    }
    setReference(thread_, exception_, thread_.shared().core.stackTrace, trace);
  }
  std::copy_n(batch_.begin(), added, wordsOf(trace).subspan(1 + count).begin());
  __atomic_store_n(wordsOf(trace).data(), count + added, __ATOMIC_RELEASE);
}

std::span<const uintptr_t> returnAddressesIn(gc::Object* trace) {
  if (trace->length() == 0) return {};
  return wordsOf(trace).subspan(1, countOf(trace));
}

void clearTrace(Thread& thread, gc::Object* exception) {
  const CoreMembers& core = thread.shared().core;
  fieldOf<gc::Object*>(exception, core.stackTrace) = nullptr;
  fieldOf<gc::Object*>(exception, core.stackTraceString) = nullptr;
}

std::vector<StackFrame> recordedTraceOf(Thread& thread, gc::Object* exception) {
  std::vector<StackFrame> frames;
  gc::Object* trace = traceOf(thread, exception);
  if (trace == nullptr) return frames;
  for (const uintptr_t word : wordsOf(trace).subspan(1, countOf(trace))) {
    const auto* address = reinterpret_cast<const std::byte*>(word);  // NOLINT(performance-no-int-to-ptr)
    if (word == kForeignBoundary) {
      if (!frames.empty()) frames.back().endsForeignTrace = true;
    } else if (const CompiledMethod* code = thread.shared().code.find(address - 1)) {
      appendSourceFrames(*code, address, nullptr, frames);
    }
  }
  return frames;
}

gc::Object* freezeTrace(Thread& thread, gc::Object* exception) {
  gc::Object* trace = traceOf(thread, exception);
  const size_t count = countOf(trace);
  return count == capacityOf(trace) ? trace : copyTrace(thread, trace, count, count);
}

void prepareForForeignRaise(Thread& thread) { thread.state().isForeignRaise = true; }

}  // namespace cilbridge::vm
