#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/vm/calls.h"
#include "runtime/vm/trampolines.h"

namespace cilbridge::vm {

// What rbp points to. The stack arguments follow it.
struct FrameLink {
  std::byte* callerFrame;
  const std::byte* returnAddress;
};

// Where a run of managed frames called out: its innermost frame.
struct ExitRecord {
  std::byte* frame;
  const std::byte* address;
  uintptr_t* registers;

  static ExitRecord of(const ThreadContext& context) {
    return {context.exitFrame, context.exitAddress, context.exitRegisters};
  }
  void storeIn(ThreadContext& context) const {
    context.exitFrame = frame;
    context.exitAddress = address;
    context.exitRegisters = registers;
  }
};

// Where C++ called managed code: a method or a filter. A stack is runs of managed frames, each between an entry and an
// exit. Dispatch never crosses an entry, so its jump skips no C++ frame but its own.
struct EntryFrame {
  enum class Outcome : uint8_t { Returned, Threw, Abandoned };

  OnException onException;
  Outcome outcome = Outcome::Returned;
  std::byte* stackPointer = nullptr;
  EntryFrame* outer = nullptr;
  ExitRecord outerExit = {};
};

// Returns the result or, if the outcome is Threw, the exception. Throws ShutdownRequested if it is Abandoned.
uintptr_t enterManagedCode(Thread& thread, EntryFrame& entry, const void* code, const EntryRegisters& registers);

}  // namespace cilbridge::vm
