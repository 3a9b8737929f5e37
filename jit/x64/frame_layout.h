#pragma once

#include <optional>
#include <vector>

#include "jit/ir/graph.h"

namespace cilbridge::jit {

constexpr int32_t kPage = 4096;

constexpr uint32_t spillSizeOf(Kind kind) { return kind == Kind::V256 ? 32 : kind == Kind::V128 ? 16 : 8; }

// Offsets from rbp. Downwards: the slots that start zeroed, the other slots, then spills as they are needed.
class FrameLayout {
 public:
  static constexpr int32_t kFirstStackArgument = 16;

  explicit FrameLayout(const Graph& graph);

  int32_t offsetOf(const Value& slotAddress) const {
    return offsets_[slotAddress.slot->id] + int32_t(slotAddress.constant);
  }
  int32_t newSpill(Kind kind);
  uint32_t zeroedSize() const { return zeroedSize_; }
  uint32_t size() const;
  const std::vector<vm::FrameRoot>& roots() const { return roots_; }

  // Where a frame that uses localloc keeps rsp for its landings.
  std::optional<int32_t> savedStackPointer() const { return savedStackPointer_; }

 private:
  void place(const Slot& slot);

  std::vector<int32_t> offsets_;
  std::vector<vm::FrameRoot> roots_;
  uint32_t used_ = 0;
  uint32_t zeroedSize_ = 0;
  std::optional<int32_t> savedStackPointer_;
};

}  // namespace cilbridge::jit
