#pragma once

// Each pass has a file of its own. It takes blocks in the order of orderBlocks and, but for the last, leaves them so.

#include "jit/ir/graph.h"

namespace cilbridge::jit {

// Where a branch tests nothing but a phi, as after an inlined predicate, moves the test into the predecessors.
void threadJumps(Graph& graph);

// Turns slots whose address goes nowhere into SSA values, field by field.
void promoteSlots(Graph& graph);

// Gives an object that is used only for its fields a slot in place of its allocation.
void replaceAllocations(Graph& graph);

// Folds every instruction again, drops redundant phis and decided branches, and joins straight runs of blocks.
void simplify(Graph& graph);

// Replaces a computation with an equal one that dominates it.
void numberValues(Graph& graph);

// Answers a load from an earlier load or store, when nothing between can have changed the memory.
void forwardLoads(Graph& graph);

// Removes null checks, range checks and branches whose outcome follows from those that dominate them.
void removeRedundantChecks(Graph& graph);

// Moves what is the same on every iteration out of loops.
void hoistInvariants(Graph& graph);

// Turns a branch that only chooses between values into conditional moves.
void convertBranches(Graph& graph);

// Turns division by a constant into multiplication and shifts.
void reduceDivisions(Graph& graph);

void removeDeadCode(Graph& graph);

// Drops null checks that the next access makes anyway, barriers on fresh objects, and polls that others make needless.
void removeImpliedWork(Graph& graph);

// The order of emission: the entry first, cold blocks last, and each block after one of its predecessors.
void layOutBlocks(Graph& graph);

}  // namespace cilbridge::jit
