// A variable that a handler reads is promoted like any other, but its stores stay, and the handler loads it afresh.

#include <utility>

#include "jit/ir/builder.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

constexpr size_t kMaxVariablesInSlot = 16;

// The bytes of a slot that are always accessed together.
struct SlotVariable {
  Slot* slot;
  int64_t offset;
  Storage storage;
  std::vector<Block*> readers;  // blocks that read it before they write it
  std::vector<Block*> writers;
  bool isReadByHandler = false;

  bool straddles(int64_t boundary) const { return offset < boundary && boundary < offset + sizeOf(storage); }
};

bool accessesSlot(const Value& value) {
  return (value.op == Op::Load || value.op == Op::Store || value.op == Op::ZeroBlock) &&
         value.base()->op == Op::SlotAddress;
}

int64_t offsetInSlot(const Value& access) {
  return access.base()->constant + (access.op == Op::ZeroBlock ? 0 : access.constant);
}

// The collector must see a pointer as a pointer, and nothing else as one.
bool areInterchangeable(Storage a, Storage b) {
  return a == b || (sizeOf(a) == sizeOf(b) && !isTraced(kindOf(a)) && !isTraced(kindOf(b)));
}

class Promotion {
 public:
  explicit Promotion(Graph& graph)
      : graph_(graph),
        builder_(graph),
        variablesOfSlot_(graph.slots.size()),
        isPromotable_(graph.slots.size()),
        liveIn_(graph.blocks.size()),
        atExit_(graph.blocks.size()) {}

  void run() {
    findVariables();
    findReadersAndWriters();
    findLiveness();
    current_.resize(variables_.size());
    for (Block* block : graph_.blocks) rewrite(*block);
    for (const auto& [phi, variable] : phis_) {
      for (size_t i = 0; i < phi->operands.size(); i++)
        phi->operands[i] = exitValue(phi->block->predecessors[i], variable);
    }
    for (const SlotVariable& variable : variables_) variable.slot->staysInMemory |= variable.isReadByHandler;
    graph_.applyReplacements();
  }

 private:
  using Binding = std::pair<uint32_t, Value*>;

  void findVariables() {
    for (const Slot* slot : graph_.slots) isPromotable_[slot->id] = !slot->isPinned && !slot->staysInMemory;
    for (const Block* block : graph_.blocks) {
      for (const Value* value : block->values) {
        const bool isAccess = accessesSlot(*value);
        if (isAccess && !noteAccess(*value)) isPromotable_[value->base()->slot->id] = false;
        for (const Value* operand : value->operands.subspan(isAccess ? 1 : 0)) {
          if (operand->op == Op::SlotAddress) isPromotable_[operand->slot->id] = false;
        }
      }
    }
    for (std::vector<uint32_t>& indices : variablesOfSlot_) {
      std::sort(indices.begin(), indices.end(),
                [&](uint32_t a, uint32_t b) { return variables_[a].offset < variables_[b].offset; });
    }
    for (const Value* clearing : clearings_) {
      const int64_t start = offsetInSlot(*clearing);
      for (const uint32_t index : variablesOfSlot_[clearing->base()->slot->id]) {
        if (variables_[index].straddles(start) || variables_[index].straddles(start + clearing->constant)) {
          isPromotable_[clearing->base()->slot->id] = false;
        }
      }
    }
  }

  bool noteAccess(const Value& access) {
    Slot* slot = access.base()->slot;
    const int64_t offset = offsetInSlot(access);
    if (access.op == Op::ZeroBlock) {
      clearings_.push_back(&access);
      return offset >= 0 && offset + access.constant <= slot->size;
    }
    const int64_t end = offset + sizeOf(access.storage);
    if (access.isIndexed() || access.has(Value::kVolatile) || offset < 0 || end > slot->size) return false;

    std::vector<uint32_t>& known = variablesOfSlot_[slot->id];
    for (const uint32_t index : known) {
      const SlotVariable& variable = variables_[index];
      if (variable.offset == offset) return areInterchangeable(variable.storage, access.storage);
      if (variable.offset < end && offset < variable.offset + sizeOf(variable.storage)) return false;
    }
    if (known.size() == kMaxVariablesInSlot) return false;
    known.push_back(variables_.size());
    variables_.push_back({slot, offset, access.storage});
    return true;
  }

  // None if the instruction is not an access to a promoted slot.
  std::span<const uint32_t> variablesTouchedBy(const Value& value) const {
    if (!isPromoted(value)) return {};
    const std::vector<uint32_t>& all = variablesOfSlot_[value.base()->slot->id];
    const auto firstFrom = [&](int64_t offset) {
      return std::find_if(all.begin(), all.end(), [&](uint32_t index) { return variables_[index].offset >= offset; });
    };
    const int64_t start = offsetInSlot(value);
    return {firstFrom(start), firstFrom(start + (value.op == Op::ZeroBlock ? value.constant : 1))};
  }

  bool isPromoted(const Value& value) const { return accessesSlot(value) && isPromotable_[value.base()->slot->id]; }

  void findReadersAndWriters() {
    for (Block* block : graph_.blocks) {
      const auto endsWithBlock = [&](const std::vector<Block*>& list) { return !list.empty() && list.back() == block; };
      for (const Value* value : block->values) {
        for (const uint32_t index : variablesTouchedBy(*value)) {
          SlotVariable& variable = variables_[index];
          std::vector<Block*>& list = value->op == Op::Load ? variable.readers : variable.writers;
          if (!endsWithBlock(variable.writers) && !endsWithBlock(list)) list.push_back(block);
        }
      }
    }
  }

  void findLiveness() {
    std::vector<uint32_t> lastWritten(graph_.blocks.size(), UINT32_MAX);
    for (uint32_t index = 0; index < variables_.size(); index++) {
      SlotVariable& variable = variables_[index];
      for (const Block* writer : variable.writers) lastWritten[writer->order] = index;
      for (std::vector<Block*>& pending = variable.readers; !pending.empty();) {
        const Block* block = pending.back();
        pending.pop_back();
        std::vector<uint32_t>& live = liveIn_[block->order];
        if (!live.empty() && live.back() == index) continue;
        live.push_back(index);
        variable.isReadByHandler |= block->predecessors.empty() && block != graph_.entry;
        for (Block* predecessor : block->predecessors) {
          if (lastWritten[predecessor->order] != index) pending.push_back(predecessor);
        }
      }
    }
  }

  Value* exitValue(const Block* block, uint32_t variable) const {
    const std::vector<Binding>& bindings = atExit_[block->order];
    return std::lower_bound(bindings.begin(), bindings.end(), Binding{variable, nullptr})->second;
  }

  Value* valueAtRoot(const SlotVariable& variable) {
    if (builder_.block == graph_.entry && !variable.slot->incomingOffset)
      return builder_.zero(kindOf(variable.storage));
    return builder_.load(variable.storage, graph_.slotAddress(variable.slot), variable.offset);
  }

  Value* valueAtJoin(Block& block, uint32_t variable) {
    Value* common = nullptr;
    for (const Block* predecessor : block.predecessors) {
      Value* value = predecessor->order < block.order ? exitValue(predecessor, variable) : nullptr;
      if (value == nullptr || (common != nullptr && !isSame(common, value))) {
        phis_.emplace_back(graph_.newPhi(&block, kindOf(variables_[variable].storage), block.predecessors.size()),
                           variable);
        return phis_.back().first;
      }
      common = value;
    }
    return common;
  }

  void rewrite(Block& block) {
    const std::vector<Value*> old(block.values.begin(), block.values.end());
    const auto isLeading = [](const Value* value) { return value->op == Op::Phi || value->op == Op::Incoming; };
    const auto body = std::find_if_not(old.begin(), old.end(), isLeading);
    block.values.resize(body - old.begin());
    builder_.block = &block;
    builder_.position = (*body)->position;
    for (const uint32_t variable : liveIn_[block.order]) {
      current_[variable] =
          block.predecessors.empty() ? valueAtRoot(variables_[variable]) : valueAtJoin(block, variable);
    }
    for (Value* value : std::span(body, old.end())) {
      if (!isPromoted(*value) || rewriteAccess(*value)) block.values.push_back(value);
    }

    std::vector<Binding>& bindings = atExit_[block.order];
    for (const Block* successor : block.successors) {
      for (const uint32_t variable : liveIn_[successor->order]) bindings.emplace_back(variable, current_[variable]);
    }
    std::sort(bindings.begin(), bindings.end());
  }

  // Returns whether the access has to stay.
  bool rewriteAccess(Value& access) {
    builder_.position = access.position;
    bool stays = false;
    for (const uint32_t index : variablesTouchedBy(access)) {
      const SlotVariable& variable = variables_[index];
      if (access.op == Op::Load) {
        access.replacement = access.storage == variable.storage ? current_[index] : as(access.storage, current_[index]);
        return false;
      }
      const bool isStore = access.op == Op::Store;
      current_[index] =
          isStore ? as(variable.storage, resolve(access.stored())) : builder_.zero(kindOf(variable.storage));
      stays |= variable.isReadByHandler;
    }
    return stays;
  }

  Value* as(Storage storage, Value* value) {
    return builder_.narrow(value->kind == kindOf(storage) ? value : builder_.reinterpret(value, kindOf(storage)),
                           storage);
  }

  Graph& graph_;
  Builder builder_;
  std::vector<SlotVariable> variables_;
  std::vector<std::vector<uint32_t>> variablesOfSlot_;
  std::vector<const Value*> clearings_;
  std::vector<bool> isPromotable_;
  std::vector<std::vector<uint32_t>> liveIn_;  // by block, ascending
  std::vector<std::vector<Binding>> atExit_;   // by block, ascending
  std::vector<Value*> current_;
  std::vector<std::pair<Value*, uint32_t>> phis_;
};

}  // namespace

void promoteSlots(Graph& graph) { Promotion(graph).run(); }

}  // namespace cilbridge::jit
