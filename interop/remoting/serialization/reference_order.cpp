#include "interop/remoting/serialization/reference_order.h"

#include <utility>

namespace cilbridge::remoting {
namespace {

// Gabow's path-based search for strongly connected components, with no recursion.
class Ranking {
 public:
  Ranking(size_t nodes, std::span<const Edge> edges)
      : edges_(edges), nextEdgeOf_(nodes), edgeAfter_(edges.size()), heights_(nodes), ranks_(nodes) {
    for (uint32_t i = 0; i < edges.size(); ++i) edgeAfter_[i] = std::exchange(nextEdgeOf_[edges[i].from], i + 1);
  }

  std::vector<uint32_t> run() && {
    enter(0);
    while (!path_.empty()) {
      uint32_t& next = nextEdgeOf_[path_.back()];
      if (next == 0) {
        leave();
      } else {
        follow(edges_[std::exchange(next, edgeAfter_[next - 1]) - 1].to);
      }
    }
    return std::move(ranks_);
  }

 private:
  void enter(uint32_t node) {
    path_.push_back(node);
    unranked_.push_back(node);
    heights_[node] = static_cast<uint32_t>(unranked_.size());
    componentStarts_.push_back(heights_[node]);
  }

  void follow(uint32_t node) {
    if (heights_[node] == 0) return enter(node);
    if (ranks_[node] != 0) return;
    while (componentStarts_.back() > heights_[node]) componentStarts_.pop_back();  // a cycle joins them
  }

  void leave() {
    const uint32_t height = heights_[path_.back()];
    path_.pop_back();
    if (componentStarts_.back() != height) return;
    componentStarts_.pop_back();
    for (++lastRank_; unranked_.size() >= height; unranked_.pop_back()) ranks_[unranked_.back()] = lastRank_;
  }

  std::span<const Edge> edges_;
  std::vector<uint32_t> nextEdgeOf_;  // here and in the next, edges count from 1
  std::vector<uint32_t> edgeAfter_;
  std::vector<uint32_t> heights_;  // in unranked_, from 1; 0 until the node is met
  std::vector<uint32_t> ranks_;
  std::vector<uint32_t> path_;
  std::vector<uint32_t> unranked_;
  std::vector<uint32_t> componentStarts_;
  uint32_t lastRank_ = 0;
};

}  // namespace

std::vector<uint32_t> rankByReach(uint32_t lastNode, std::span<const Edge> edges) {
  return Ranking(size_t{lastNode} + 1, edges).run();
}

}  // namespace cilbridge::remoting
