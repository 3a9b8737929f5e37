#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

bool isColdBlock(const Block* block) { return block->isCold; }

bool leadsOnlyToFailure(const Block& block) {
  if (block.successors.empty()) return block.terminator().op == Op::Throw || block.terminator().op == Op::Unreachable;
  return std::all_of(block.successors.begin(), block.successors.end(), isColdBlock);
}

// True of a handler, which has no predecessors.
bool isReachedOnlyFromCold(const Block& block) {
  return std::all_of(block.predecessors.begin(), block.predecessors.end(), [&](const Block* predecessor) {
    return predecessor->isCold || predecessor->order >= block.order;
  });
}

}  // namespace

void layOutBlocks(Graph& graph) {
  std::vector<Block*>& blocks = graph.blocks;
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) (*block)->isCold |= leadsOnlyToFailure(**block);
  for (Block* block : blocks) block->isCold = block != graph.entry && (block->isCold || isReachedOnlyFromCold(*block));
  std::stable_partition(blocks.begin(), blocks.end(), [](const Block* block) { return !block->isCold; });
  uint32_t order = 0;
  for (Block* block : blocks) block->order = order++;
}

}  // namespace cilbridge::jit
