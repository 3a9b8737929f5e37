#pragma once

// The boundary between C++ and managed code. The other half is trampolines.S.

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/vm/calling_convention.h"
#include "runtime/vm/thread_context.h"

namespace cilbridge::vm {

struct EntryRegisters {
  std::array<uintptr_t, kIntegerArguments.size()> arguments;
  uintptr_t rax;
  std::byte* rbp;  // null continues the caller's frame chain
};

// Where the second pass resumes execution.
struct Landing {
  const void* address;
  std::byte* rbp;
  std::byte* rsp;  // null if the landing sets it itself
  uintptr_t rax;
  uintptr_t rdx;
};

constexpr size_t kHelperStubSize = 16;
constexpr size_t kHelperStubCount = 32;
static_assert(size_t(Helper::Count) <= kHelperStubCount);
static_assert(offsetof(ThreadContext, hasVectors) == 24, "as HAS_VECTORS in trampolines.S");

extern "C" {

// Calls `code` and returns its rax. Jumping to cilbridgeEnterReturn with the rsp left in `stackPointer` does the same.
uintptr_t cilbridgeEnter(std::byte** stackPointer, ThreadContext* context, const void* code,
                         const EntryRegisters* registers);
[[noreturn]] void cilbridgeLand(ThreadContext* context, const Landing* landing);

// Labels, not to be called from C++.
extern const std::byte cilbridgeTrampolinesBegin[];
extern const std::byte cilbridgeEnterReturn[];
extern const std::byte cilbridgeHelperStubs[];
extern const std::byte cilbridgeFirstCall[];
extern const std::byte cilbridgeNullFault[];
extern const std::byte cilbridgeTrampolinesEnd[];

// What the trampolines call. `registers` is indexed by Register, and is restored afterwards. `frame` is the
// trampoline's own: the caller's rbp, the return address, then the stack arguments.
void cilbridgeOnHelper(uintptr_t* registers, Helper helper, const std::byte* returnAddress);
void cilbridgeOnFirstCall(uintptr_t* registers, std::byte* frame);  // leaves the address to go on at in r11
[[noreturn]] void cilbridgeOnNullFault();
}

}  // namespace cilbridge::vm
