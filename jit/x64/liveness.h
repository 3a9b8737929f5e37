#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "jit/ir/graph.h"

namespace cilbridge::jit {

// Times count instructions in the order of emission. A phi uses each operand at the end of that predecessor.
class Liveness {
 public:
  // How many values are live at once, by registerClassOf.
  using Pressure = std::array<int, 2>;
  static size_t registerClassOf(const Value* value) { return livesInXmm(value->kind) ? 1 : 0; }

  struct LoopSpan {
    uint32_t start = UINT32_MAX;
    uint32_t end = 0;  // of its last block that is not cold
    bool hasHotCall = false;
    Pressure pressure{};  // the highest outside its cold blocks
  };

  explicit Liveness(const Graph& graph);

  std::span<Value* const> liveInto(const Block& block) const { return liveIn_[block.order]; }  // its own phis aside
  uint32_t startOf(const Block& block) const { return starts_[block.order]; }
  uint32_t endOf(const Block& block) const { return starts_[block.order + 1] - 1; }
  std::span<const uint32_t> usesOf(const Value& value) const;  // ascending
  bool crossesBlocks(const Value& value) const { return crossesBlocks_[value.id]; }
  const LoopSpan& spanOf(const Loop* loop) const { return loops_.at(loop); }

 private:
  template <class Visit>
  void forEachUse(const Graph& graph, Visit visit) const;
  void markLiveInto(Value* value, const Block* user);
  void measureLoops(const Block& block);
  Pressure pressureIn(const Block& block);

  std::vector<uint32_t> starts_;
  std::vector<uint32_t> firstUse_;  // by value, into uses_
  std::vector<uint32_t> uses_;
  std::vector<bool> crossesBlocks_;
  std::vector<std::vector<Value*>> liveIn_;
  std::vector<const Block*> pending_;
  std::vector<const Block*> countedIn_;  // by value
  std::unordered_map<const Loop*, LoopSpan> loops_;
};

}  // namespace cilbridge::jit
