#include "runtime/vm/frame_cursor.h"

#include <algorithm>

#include "metadata/error.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

CodeRange rangeOf(const CompiledMethod& code, const std::byte* returnAddress) {
  const auto offset = static_cast<uint32_t>(returnAddress - 1 - code.code);
  const auto after = std::partition_point(code.ranges.begin(), code.ranges.end(),
                                          [&](const CodeRange& range) { return range.start <= offset; });
  return after == code.ranges.begin() ? CodeRange{0, kUnprotected, SourcePosition::kNone} : after[-1];
}

types::Method* shownMethod(types::Method& method) {
  const auto* state = static_cast<const MethodState*>(method.vmState.load(std::memory_order_acquire));
  if (method.kind() == types::MethodKind::Synthetic) return state != nullptr ? state->shownAs : nullptr;
  if (method.kind() != types::MethodKind::Defined || method.owner().isDelegate()) return nullptr;
  return state != nullptr && state->isWrapper ? nullptr : &method;
}

}  // namespace

FrameCursor::FrameCursor(const CodeHeap& heap, const ExitRecord& exit)
    : heap_(heap), frame_(exit.frame), address_(exit.address), registers_(exit.registers) {
  locate();
}

void FrameCursor::locate() {
  code_ = heap_.find(address_ - 1);
  if (code_ == nullptr) {
    CILBRIDGE_CHECK(address_ == cilbridgeEnterReturn,
                    fmt::format("a stack walk met the return address {}, which is in no method",
                                static_cast<const void*>(address_)));
    return;
  }
  clause_ = code_->clauses.empty() ? kUnprotected : rangeOf(*code_, address_).clause;
}

void FrameCursor::advance() {
  if (isInFilter()) {
    code_ = nullptr;  // its rbp is its parent's, which the run below the dispatcher holds
    return;
  }
  const auto& link = *reinterpret_cast<const FrameLink*>(frame_);
  frame_ = link.callerFrame;
  address_ = link.returnAddress;
  registers_ = nullptr;
  locate();
}

bool FrameCursor::isInFilter() const {
  int32_t clause = clause_;
  while (clause >= 0) clause = code_->clauses[clause].next;
  return clause == kInFilter;
}

const Safepoint* FrameCursor::safepoint() const {
  const auto offset = static_cast<uint32_t>(address_ - code_->code);
  const auto found = std::partition_point(code_->safepoints.begin(), code_->safepoints.end(),
                                          [&](const Safepoint& point) { return point.returnOffset < offset; });
  return found != code_->safepoints.end() && found->returnOffset == offset ? &*found : nullptr;
}

void appendSourceFrames(const CompiledMethod& code, const std::byte* returnAddress, const void* framePointer,
                        std::vector<StackFrame>& frames) {
  for (uint32_t index = rangeOf(code, returnAddress).position; index != SourcePosition::kNone;) {
    const SourcePosition& position = code.positions[index];
    if (types::Method* shown = shownMethod(*position.method)) {
      frames.push_back({shown, position.ilOffset, false, framePointer});
    }
    index = position.inlinedAt;
  }
}

std::vector<StackFrame> captureStack(Thread& thread, size_t limit) {
  std::vector<StackFrame> frames;
  forEachFrame(thread.shared().code, thread, [&](const FrameCursor& cursor) {
    appendSourceFrames(cursor.code(), cursor.returnAddress(), cursor.frame(), frames);
    return frames.size() < limit;
  });
  if (frames.size() > limit) frames.resize(limit);
  return frames;
}

}  // namespace cilbridge::vm
