#pragma once

#include <optional>
#include <string>

#include "jit/ir/graph.h"

namespace cilbridge::jit {

// Describes the first broken invariant, if there is one:
// - every edge is known at both of its ends, and no edge leads to a root;
// - a block has phis first and exactly one terminator, last, with as many successors as that needs;
// - a phi has an operand of its own kind for each predecessor;
// - an Incoming stands at the start of a root or straight after a call;
// - every operand is defined in a place that dominates its use, and has a kind that the operation takes.
// Reorders the blocks.
std::optional<std::string> findFlaw(Graph& graph);

}  // namespace cilbridge::jit
