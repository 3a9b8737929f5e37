#pragma once

#include "jit/ir/graph.h"

namespace cilbridge::jit {

// Drops unreachable blocks, and sorts and numbers the rest in reverse postorder. Where it can choose, a branch's
// second successor comes straight after it, unless the first one is in a deeper loop.
void orderBlocks(Graph& graph);

// Both need ordered blocks. A block that several roots reach has no dominator.
void findDominators(Graph& graph);
bool dominates(const Block* a, const Block* b);

// Needs dominators. Finds the natural loops; a cycle with two entries is not one.
void findLoops(Graph& graph);
bool contains(const Loop* loop, const Block* block);

}  // namespace cilbridge::jit
