#include "jit/x64/liveness.h"

#include <numeric>
#include <utility>

namespace cilbridge::jit {

template <class Visit>
void Liveness::forEachUse(const Graph& graph, Visit visit) const {
  const auto use = [&](Value* value, const Block* block, uint32_t time) {
    if (!value->isFloating()) visit(value, block, time);
  };
  for (const Block* block : graph.blocks) {
    uint32_t time = startOf(*block);
    for (const Value* value : block->values) {
      if (value->op != Op::Phi) {
        for (Value* operand : value->operands) use(operand, block, time);
      }
      time++;
    }
    for (const Block* successor : block->successors) {
      if (successor->phis().empty()) continue;
      const size_t edge = successor->indexOfPredecessor(block);
      for (const Value* phi : successor->phis()) use(phi->operand(edge), block, endOf(*block));
    }
  }
}

Liveness::Liveness(const Graph& graph)
    : firstUse_(graph.valueCount() + 1), crossesBlocks_(graph.valueCount()), liveIn_(graph.blocks.size()) {
  starts_.reserve(graph.blocks.size() + 1);
  starts_.push_back(0);
  for (const Block* block : graph.blocks) starts_.push_back(starts_.back() + block->values.size());

  std::vector<std::pair<Value*, const Block*>> distantUses;
  forEachUse(graph, [&](Value* value, const Block* block, uint32_t /*time*/) {
    firstUse_[value->id + 1]++;
    if (value->block != block) distantUses.emplace_back(value, block);
  });
  std::partial_sum(firstUse_.begin(), firstUse_.end(), firstUse_.begin());
  uses_.resize(firstUse_.back());
  std::vector<uint32_t> next = firstUse_;
  forEachUse(graph, [&](Value* value, const Block* /*block*/, uint32_t time) { uses_[next[value->id]++] = time; });

  // One value at a time, so that the end of a block's list tells whether the value is on it.
  std::sort(distantUses.begin(), distantUses.end(),
            [](const auto& a, const auto& b) { return a.first->id < b.first->id; });
  for (const auto& [value, block] : distantUses) markLiveInto(value, block);
  for (const Block* block : graph.blocks) measureLoops(*block);
}

void Liveness::markLiveInto(Value* value, const Block* user) {
  crossesBlocks_[value->id] = true;
  pending_.push_back(user);
  while (!pending_.empty()) {
    const Block* block = pending_.back();
    pending_.pop_back();
    std::vector<Value*>& live = liveIn_[block->order];
    if (block == value->block || (!live.empty() && live.back() == value)) continue;
    live.push_back(value);
    pending_.insert(pending_.end(), block->predecessors.begin(), block->predecessors.end());
  }
}

Liveness::Pressure Liveness::pressureIn(const Block& block) {
  countedIn_.resize(crossesBlocks_.size());
  Pressure live{};
  Pressure highest{};
  const auto count = [&](const Value* value) {
    if (value->isFloating() || std::exchange(countedIn_[value->id], &block) == &block) return;
    const size_t registers = registerClassOf(value);
    highest[registers] = std::max(highest[registers], ++live[registers]);
  };
  for (const Block* successor : block.successors) {
    std::ranges::for_each(liveInto(*successor), count);
    for (const Value* phi : successor->phis()) count(phi->operand(successor->indexOfPredecessor(&block)));
  }
  for (auto value = block.values.rbegin(); value != block.values.rend() && (*value)->op != Op::Phi; ++value) {
    if (countedIn_[(*value)->id] == &block) live[registerClassOf(*value)]--;
    std::ranges::for_each((*value)->operands, count);
  }
  return highest;
}

void Liveness::measureLoops(const Block& block) {
  if (block.loop == nullptr) return;
  const bool hasCall =
      std::any_of(block.values.begin(), block.values.end(), [](const Value* value) { return value->is(kClobbers); });
  const Pressure pressure = pressureIn(block);
  for (const Loop* loop = block.loop; loop != nullptr; loop = loop->parent) {
    LoopSpan& span = loops_[loop];
    if (block.isCold && !loop->header->isCold) continue;
    span.start = std::min(span.start, startOf(block));
    span.end = std::max(span.end, endOf(block));
    span.hasHotCall |= hasCall;
    for (size_t i = 0; i < pressure.size(); i++) span.pressure[i] = std::max(span.pressure[i], pressure[i]);
  }
}

std::span<const uint32_t> Liveness::usesOf(const Value& value) const {
  return std::span(uses_).subspan(firstUse_[value.id], firstUse_[value.id + 1] - firstUse_[value.id]);
}

}  // namespace cilbridge::jit
