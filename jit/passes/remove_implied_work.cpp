#include "gc/barrier.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

constexpr size_t kNullCheckLookAhead = 8;
constexpr size_t kNativeCallLookAhead = 8;

bool loadsThrough(const Value& value, const Value* pointer) {
  if (value.op != Op::Load) return false;
  const Value* base = value.base();
  while (base != pointer && base->op == Op::Address) base = base->base();
  return base == pointer;
}

// The first instruction after a null check that can be seen to run, if it faults on the same pointer.
Value* accessThatAlsoChecks(std::span<Value* const> following, const Value* pointer) {
  for (Value* value : following.first(std::min(following.size(), kNullCheckLookAhead))) {
    if (checksForNull(*value) && value->operand(0) == pointer) return value;
    if (hasEffect(*value) || loadsThrough(*value, pointer)) break;  // a far load counts on the check
  }
  return nullptr;
}

void removeImpliedWorkIn(Block& block) {
  const Value* fresh = nullptr;
  size_t kept = 0;
  for (size_t i = 0; i < block.values.size(); i++) {
    Value* value = block.values[i];
    if (value->is(kSafepoint))
      fresh = value->op == Op::New && size_t(value->constant) < gc::kAlwaysYoungSize ? value : nullptr;
    if (value->op == Op::MarkCard && value->base() == fresh) continue;
    if (value->op == Op::NullCheck) {
      if (Value* access = accessThatAlsoChecks(std::span(block.values).subspan(i + 1), value->operand(0))) {
        access->flags &= ~Value::kCannotFault;
        access->position = value->position;
        continue;
      }
    }
    block.values[kept++] = value;
  }
  block.values.resize(kept);
}

bool isPoll(const Value* value) { return value->op == Op::Poll; }

// Only a chain of managed calls can run for long without passing a loop's poll.
bool callsManagedCode(const Block* block) {
  if (block->terminator().op == Op::Unreachable || block->terminator().op == Op::Throw) return false;
  return std::any_of(block->values.begin(), block->values.end(), [](const Value* value) {
    return (value->op == Op::Call || value->op == Op::TailCall) &&
           value->plan->convention == types::Convention::Managed;
  });
}

bool leavesManagedMode(const Value* value) {
  return value->op == Op::Call && value->plan->convention == types::Convention::Unmanaged;
}

// Whether every path soon makes a native call, which polls as it returns, or else leaves the method.
bool leadsToNativeCall(const Block* block, size_t& blocksLeft) {
  if (blocksLeft-- == 0) return false;
  return std::any_of(block->values.begin(), block->values.end(), leavesManagedMode) ||
         std::all_of(block->successors.begin(), block->successors.end(),
                     [&](const Block* next) { return leadsToNativeCall(next, blocksLeft); });
}

// IL may branch backwards without looping, and folding can break a loop. Every block of a cycle lies between the ends
// of an edge that leads back, unless the cycle passes through a handler.
void removeNeedlessLoopPolls(Graph& graph) {
  if (!graph.handlers.empty()) return;
  uint32_t endOfCycles = 0;
  for (Block* block : graph.blocks) {
    for (const Block* predecessor : block->predecessors) endOfCycles = std::max(endOfCycles, predecessor->order + 1);
    if (block == graph.entry || std::none_of(block->values.begin(), block->values.end(), isPoll)) continue;
    size_t blocksLeft = kNativeCallLookAhead;
    if (block->order >= endOfCycles || leadsToNativeCall(block, blocksLeft)) std::erase_if(block->values, isPoll);
  }
}

}  // namespace

void removeImpliedWork(Graph& graph) {
  removeNeedlessLoopPolls(graph);
  if (std::none_of(graph.blocks.begin(), graph.blocks.end(), callsManagedCode)) {
    std::erase_if(graph.entry->values, isPoll);
  }
  for (Block* block : graph.blocks) removeImpliedWorkIn(*block);
}

}  // namespace cilbridge::jit
