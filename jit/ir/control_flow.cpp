#include "jit/ir/control_flow.h"

#include <utility>

namespace cilbridge::jit {

namespace {

uint32_t loopDepthOf(const Block* block) { return block->loop != nullptr ? block->loop->depth : 0; }

// The successor visited last comes first in reverse postorder.
Block* successorToVisit(const Block* block, size_t turn) {
  const auto& successors = block->successors;
  if (successors.size() == 2 && loopDepthOf(successors[0]) <= loopDepthOf(successors[1])) return successors[turn];
  return successors[successors.size() - 1 - turn];
}

void appendPostorder(Block* root, std::vector<bool>& isReached, std::vector<Block*>& order) {
  std::vector<std::pair<Block*, size_t>> path{{root, 0}};
  isReached[root->id] = true;
  while (!path.empty()) {
    auto& [block, turn] = path.back();
    if (turn == block->successors.size()) {
      order.push_back(block);
      path.pop_back();
    } else if (Block* next = successorToVisit(block, turn++); !isReached[next->id]) {
      isReached[next->id] = true;
      path.emplace_back(next, 0);
    }
  }
}

Block* commonDominator(Block* a, Block* b) {
  while (a != b && a != nullptr && b != nullptr) {
    if (a->order > b->order) {
      a = a->dominator;
    } else {
      b = b->dominator;
    }
  }
  return a == b ? a : nullptr;
}

Loop* outermost(Loop* loop) {
  while (loop->parent != nullptr) loop = loop->parent;
  return loop;
}

// Walks back from the latches to the header. Inner loops have been found already, and are adopted whole.
void collectLoop(Loop* loop, std::vector<Block*> pending) {
  loop->header->loop = loop;
  while (!pending.empty()) {
    Block* block = pending.back();
    pending.pop_back();
    if (block->loop == nullptr) {
      block->loop = loop;
    } else if (Loop* inner = outermost(block->loop); inner != loop) {
      inner->parent = loop;
      block = inner->header;
    } else {
      continue;
    }
    pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
  }
}

}  // namespace

void orderBlocks(Graph& graph) {
  std::vector<bool> isReached(graph.blockIdCount());
  std::vector<Block*> postorder;
  postorder.reserve(graph.blocks.size());
  for (Block* root : graph.roots()) appendPostorder(root, isReached, postorder);

  for (Block* block : graph.blocks) {
    if (isReached[block->id]) continue;
    for (Block* successor : block->successors) {
      if (isReached[successor->id]) Graph::removePredecessor(successor, block);
    }
  }
  graph.blocks.assign(postorder.rbegin(), postorder.rend());
  uint32_t order = 0;
  for (Block* block : graph.blocks) block->order = order++;
}

void findDominators(Graph& graph) {
  // The iteration of Cooper, Harvey and Kennedy, with null for an imaginary block before all the roots.
  std::vector<bool> isVisited(graph.blocks.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (Block* block : graph.blocks) {
      Block* dominator = nullptr;
      bool isFirst = true;
      for (Block* predecessor : block->predecessors) {
        if (!isVisited[predecessor->order]) continue;
        dominator = std::exchange(isFirst, false) ? predecessor : commonDominator(dominator, predecessor);
      }
      changed |= !isVisited[block->order] || dominator != block->dominator;
      block->dominator = dominator;
      isVisited[block->order] = true;
    }
  }

  // Each block owns a range of numbers that holds the ranges of all that it dominates.
  for (Block* block : graph.blocks) block->dominatedCount = 1;
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    const Block* block = graph.blocks[i];
    if (block->dominator != nullptr) block->dominator->dominatedCount += block->dominatedCount;
  }
  std::vector<uint32_t> nextInside(graph.blocks.size());
  uint32_t nextOutside = 0;
  for (Block* block : graph.blocks) {
    uint32_t& next = block->dominator != nullptr ? nextInside[block->dominator->order] : nextOutside;
    block->dominatorNumber = next;
    next += block->dominatedCount;
    nextInside[block->order] = block->dominatorNumber + 1;
  }
}

bool dominates(const Block* a, const Block* b) { return b->dominatorNumber - a->dominatorNumber < a->dominatedCount; }

void findLoops(Graph& graph) {
  for (Block* block : graph.blocks) block->loop = nullptr;
  for (auto header = graph.blocks.rbegin(); header != graph.blocks.rend(); ++header) {
    std::vector<Block*> latches;
    for (Block* predecessor : (*header)->predecessors) {
      if (dominates(*header, predecessor)) latches.push_back(predecessor);
    }
    if (!latches.empty()) collectLoop(graph.keep(Loop{*header}), std::move(latches));
  }
  for (Block* block : graph.blocks) {
    if (block->isLoopHeader() && block->loop->parent != nullptr) block->loop->depth = block->loop->parent->depth + 1;
  }
}

bool contains(const Loop* loop, const Block* block) {
  const Loop* inner = block->loop;
  while (inner != nullptr && inner != loop) inner = inner->parent;
  return inner != nullptr;
}

}  // namespace cilbridge::jit
