#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cilbridge::remoting {

struct Edge {
  uint32_t from;
  uint32_t to;
};

// A rank for each of the nodes 0 to `lastNode`. One that node 0 reaches ranks above all that it reaches in turn, apart
// from those in a cycle with it, which share its rank.
std::vector<uint32_t> rankByReach(uint32_t lastNode, std::span<const Edge> edges);

}  // namespace cilbridge::remoting
