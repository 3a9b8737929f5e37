#pragma once

#include <ucontext.h>

#include <algorithm>

#include "runtime/vm/entry_frame.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {

// A thread's stack, as a signal's handler on that thread finds it. It may be in any state, so unlike a FrameCursor this
// checks each link and just stops at a bad one.
class InterruptedStack {
 public:
  static constexpr uintptr_t kNullPageSize = uintptr_t{64} << 10;

  InterruptedStack(Thread& thread, const ucontext_t& context)
      : thread_(thread), registers_(context.uc_mcontext.gregs) {}

  const std::byte* pc() const { return pointerIn(REG_RIP); }
  bool isInCodeHeap() const { return thread_.shared().code.contains(pc()); }
  bool isOnOwnStack() const { return holds(pointerIn(REG_RSP)); }  // not in another handler, nor on a library's stack
  ExitRecord asExit() const { return {pointerIn(REG_RBP), pc() + 1, nullptr}; }  // as if the instruction were a call

  // Innermost first, until `visit` returns false. Some of the addresses may be in no method.
  template <class Visit>
  void forEachReturnAddress(Visit visit) const {
    ExitRecord at = hasManagedRbp() ? asExit() : ExitRecord::of(thread_.context());
    if (const std::byte* const* slot = unlinkedReturnAddress()) {
      if (!visit(at.address)) return;
      at.address = *slot;
    }
    const std::byte* passed = nullptr;
    for (const EntryFrame* entry = thread_.state().innermostEntry; holds(entry); entry = entry->outer) {
      while (at.address != cilbridgeEnterReturn && holds(at.frame) && at.frame > passed) {
        if (!visit(at.address)) return;
        passed = at.frame;
        const auto& link = *reinterpret_cast<const FrameLink*>(at.frame);
        at = {link.callerFrame, link.returnAddress, nullptr};
      }
      if (entry->outer <= entry) return;
      at = entry->outerExit;
    }
  }

 private:
  std::byte* pointerIn(int reg) const { return detail::fromWord<std::byte*>(static_cast<uintptr_t>(registers_[reg])); }

  bool hasManagedRbp() const {
    const bool isInTrampoline = pc() >= cilbridgeTrampolinesBegin && pc() < cilbridgeTrampolinesEnd;
    const bool calledNull = uintptr_t(pc()) < kNullPageSize && thread_.isInManagedMode();
    return isInTrampoline || isInCodeHeap() || calledNull;
  }

  // In an entry stub, and at either end of a method, rbp is still or again the caller's. Null anywhere else.
  const std::byte* const* unlinkedReturnAddress() const {
    constexpr std::byte kReturn{0xC3};
    constexpr std::byte kReturnAndPop{0xC2};
    if (!isInCodeHeap() || !isOnOwnStack()) return nullptr;
    const auto* top = reinterpret_cast<const std::byte* const*>(pointerIn(REG_RSP));
    const CompiledMethod* code = thread_.shared().code.find(pc());
    if (code == nullptr || pc() == code->code || *pc() == kReturn || *pc() == kReturnAndPop) return top;
    return pc() == code->code + 1 ? top + 1 : nullptr;
  }

  bool holds(const void* frame) const {
    const std::byte* lowest = std::max<const std::byte*>(thread_.stackLimit(), pointerIn(REG_RSP));
    return frame >= lowest && frame <= thread_.stackBase() - sizeof(FrameLink);
  }

  Thread& thread_;
  const greg_t* registers_;
};

}  // namespace cilbridge::vm
