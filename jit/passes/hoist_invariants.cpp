#include <unordered_map>

#include "jit/ir/aliasing.h"
#include "jit/ir/control_flow.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

constexpr size_t kMostStoresConsidered = 32;

// The one block outside the loop that leads into it, if there is only one.
Block* entranceOf(const Block& header) {
  Block* entrance = nullptr;
  for (Block* predecessor : header.predecessors) {
    if (contains(header.loop, predecessor)) continue;
    if (entrance != nullptr) return nullptr;
    entrance = predecessor;
  }
  return entrance;
}

bool makePreheaders(Graph& graph) {
  bool hasLoops = false;
  for (size_t i = 0, count = graph.blocks.size(); i < count; i++) {
    Block* header = graph.blocks[i];
    Block* entrance = header->isLoopHeader() ? entranceOf(*header) : nullptr;
    if (entrance == nullptr) continue;
    hasLoops = true;
    if (entrance->successors.size() != 1 || entrance->clause != header->clause) graph.splitEdge(entrance, header);
  }
  return hasLoops;
}

// Safe even where the loop would not have reached it. A pointer could then lie outside its object.
bool isHarmless(const Value& value) {
  const bool divides = isInteger(value.kind) && (value.op == Op::Div || value.op == Op::Rem);
  return !value.is(kPlaced | kEffect) && !divides && !isTraced(value.kind);
}

class Hoister {
 public:
  Hoister(const Block& header, Block& preheader, std::span<Block* const> blocks)
      : header_(header), preheader_(preheader), blocks_(blocks) {
    for (const Block* block : blocks) {
      for (const Value* value : block->values) {
        if (value->op == Op::Store && !value->has(Value::kVolatile) && stores_.size() < kMostStoresConsidered) {
          stores_.push_back(value);
        } else {
          changesAnything_ |= writesMemory(*value);
        }
      }
    }
  }

  void run() {
    for (Block* block : blocks_) {
      if (!block->isCold) std::erase_if(block->values, [&](Value* value) { return tryHoist(*value); });
    }
  }

 private:
  bool isInvariant(const Value& value) const {
    return std::all_of(value.operands.begin(), value.operands.end(), [&](const Value* operand) {
      return operand->isFloating() || !contains(header_.loop, operand->block);
    });
  }

  bool isUnchanged(const Value& load) const {
    if (load.has(Value::kInvariant)) return true;
    return !changesAnything_ &&
           std::none_of(stores_.begin(), stores_.end(), [&](const Value* store) { return mayOverlap(*store, load); });
  }

  // The header runs whenever the preheader does, so only the order of effects is at stake.
  bool canLeaveHeader(const Value& value) const {
    if (hasSeenLoad_ && writesMemory(value)) return false;  // a type initializer may change what has been read
    if (value.op == Op::NullCheck || value.op == Op::Check || value.op == Op::LoadOrAsk) return !hasSeenEffect_;
    if (value.op != Op::Load || !isUnchanged(value)) return false;
    const bool isGuardedOutside =
        value.has(Value::kCannotFault) && !value.isIndexed() && !value.has(Value::kElement) &&
        std::find(checkedInside_.begin(), checkedInside_.end(), value.base()) == checkedInside_.end();
    return !hasSeenEffect_ || isGuardedOutside;
  }

  bool tryHoist(Value& value) {
    const bool isInHeader = value.block == &header_;
    if (isInvariant(value) && (isHarmless(value) || (isInHeader && canLeaveHeader(value)))) {
      value.block = &preheader_;
      preheader_.values.insert(preheader_.values.end() - 1, &value);
      return true;
    }
    hasSeenLoad_ |= value.op == Op::Load;
    if (isInHeader && hasEffect(value) && value.op != Op::Poll) {
      hasSeenEffect_ = true;
      if (!value.operands.empty()) checkedInside_.push_back(value.operand(0));
    }
    return false;
  }

  const Block& header_;
  Block& preheader_;
  std::span<Block* const> blocks_;
  std::vector<const Value*> stores_;
  std::vector<const Value*> checkedInside_;
  bool changesAnything_ = false;
  bool hasSeenEffect_ = false;
  bool hasSeenLoad_ = false;
};

}  // namespace

void hoistInvariants(Graph& graph) {
  findDominators(graph);
  findLoops(graph);
  if (!makePreheaders(graph)) return;
  orderBlocks(graph);
  findDominators(graph);
  findLoops(graph);

  std::unordered_map<const Loop*, std::vector<Block*>> blocksOfLoop;
  for (Block* block : graph.blocks) {
    for (const Loop* loop = block->loop; loop != nullptr; loop = loop->parent) blocksOfLoop[loop].push_back(block);
  }
  // Inner loops first, so that what leaves one may go on to leave the next.
  for (auto next = graph.blocks.rbegin(); next != graph.blocks.rend(); ++next) {
    const Block& header = **next;
    Block* preheader = header.isLoopHeader() ? entranceOf(header) : nullptr;
    if (preheader != nullptr) Hoister(header, *preheader, blocksOfLoop[header.loop]).run();
  }
}

}  // namespace cilbridge::jit
