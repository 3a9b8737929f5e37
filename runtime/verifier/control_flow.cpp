#include "runtime/verifier/control_flow.h"

#include <queue>
#include <set>
#include <utility>

#include "metadata/error.h"
#include "metadata/regions.h"
#include "runtime/verifier/instructions.h"

namespace cilbridge::verifier {

using metadata::ExceptionClause;
using metadata::Regions;

namespace {

// Stack entries that may be carried along branches, in all. A deep stack across many branches takes quadratic time.
constexpr size_t kCarriedEntries = size_t{1} << 21;
constexpr size_t kCarriedEntriesPerByte = 4;

std::vector<size_t> withRoomFor(size_t count) {
  std::vector<size_t> empty;
  empty.reserve(count);
  return empty;
}

class ControlFlow {
 public:
  explicit ControlFlow(Frame& frame)
      : frame_(frame),
        state_(frame.state),
        regions_(frame.body.clauses),
        blocks_(frame.scan.blocks.size()),
        waiting_(std::greater<>(), withRoomFor(blocks_.size())),
        carryBudget_(kCarriedEntries + kCarriedEntriesPerByte * frame.body.code.size()) {}

  void run() {
    enterMethod();
    while (!waiting_.empty()) {
      const size_t index = waiting_.top();
      waiting_.pop();
      blocks_[index].isWaiting = false;
      runBlock(index);
      if (waiting_.empty()) spreadStoresToHandlers();
    }
  }

 private:
  struct Block {
    std::optional<State> entry;
    bool isWaiting = false;
  };

  void enterMethod() {
    Type& owner = frame_.method.owner();
    if (frame_.followsCounters) frame_.counters.find(frame_);
    state_.bounds.resize(frame_.counters.count());
    state_.cells = frame_.variables.contentsAtEntry();
    state_.isThisReady = !frame_.method.isConstructor() || owner.isValueType() || owner.baseType() == nullptr;
    arrive(0, state_);
  }

  void runBlock(size_t index) {
    const metadata::IlBlock& block = frame_.scan.blocks[index];
    state_ = *blocks_[index].entry;
    frame_.instruction = {block.start};
    frame_.trail.clear();
    frame_.epoch++;
    nextBlock_ = index + 1;
    enterRegions(block.start);
    for (uint32_t offset = block.start; offset < block.end; offset = frame_.instruction.next) {
      readInstruction(frame_, offset);
      if (runTransfer()) return;
      runInstruction(frame_);
      frame_.trail.push_back(frame_.instruction.offset);
    }
    branchTo(block.end);
  }

  void enterRegions(uint32_t offset) {
    const Regions::Region* innermost = regions_.innermostAt(offset);
    std::vector<const ExceptionClause*> entered;
    for (const auto* region = innermost; region != nullptr && region->start == offset; region = region->parent) {
      if (region->kind == Regions::Kind::Try) entered.push_back(&frame_.body.clauses[region->clause]);
    }
    if (!entered.empty()) enterTries(entered);
    if (state_.cells.empty()) return;
    while (innermost != nullptr && innermost->kind != Regions::Kind::Cleanup) innermost = innermost->parent;
    frame_.variables.setInCleanup(innermost != nullptr);
  }

  void enterTries(const std::vector<const ExceptionClause*>& clauses) {
    if (!state_.stack.empty())
      frame_.invalid("expected an empty stack at the start of a try, found {}", describe(frame_.peek()));
    State entry = {.cells = frame_.variables.everStored(), .bounds = state_.bounds, .isThisReady = state_.isThisReady};
    for (const ExceptionClause* clause : clauses) {
      frame_.counters.forgetIfStoredIn(entry.bounds, clause->tryOffset, clause->tryLength);
      frame_.counters.forgetIfStoredIn(entry.bounds, clause->handlerOffset,
                                       clause->handlerLength);  // it may go back in
    }
    for (const ExceptionClause* clause : clauses) reachHandler(*clause, entry);
  }

  void reachHandler(const ExceptionClause& clause, State entry) {
    if (clause.kind == ExceptionClause::Kind::Catch) {
      Type& caught = frame_.method.module()->resolveTypeUnchecked(clause.catchType, frame_.method.genericContext());
      frame_.checkOperand(caught);
      entry.stack.push_back(objectOf(caught));
    } else if (clause.kind == ExceptionClause::Kind::Filter) {
      entry.stack.push_back(objectOf(frame_.core(CoreType::Object)));
      handlers_.insert(arrive(clause.filterOffset, entry));
    }
    if (entry.stack.size() > frame_.body.maxStack) frame_.invalid("the stack has no room for the exception");
    handlers_.insert(arrive(clause.handlerOffset, entry));
  }

  void spreadStoresToHandlers() {
    for (const size_t index : handlers_) {
      if (joinContents(blocks_[index].entry->cells, frame_.variables.everStored())) enqueue(index);
    }
    for (const size_t index : afterFinally_) {
      if (joinContents(blocks_[index].entry->cells, frame_.variables.storedInCleanup())) enqueue(index);
    }
  }

  // False if the instruction does not end its block.
  bool runTransfer() {
    const Instruction& instruction = frame_.instruction;
    switch (instruction.opcode) {
      case Opcode::Br: branchTo(instruction.integer); return true;
      case Opcode::Leave: leave(); return true;
      case Opcode::Switch: switchOn(); return true;
      case Opcode::Ret: returnFromMethod(); return true;
      case Opcode::Jmp: jump(); return true;
      case Opcode::Throw: frame_.popObject(); return true;
      case Opcode::Rethrow:
        if (!regions_.catchAt(instruction.offset)) frame_.invalid("it is outside a catch");
        return true;
      case Opcode::Endfinally: expectRegion(Regions::Kind::Cleanup, "a finally or fault"); return true;
      case Opcode::Endfilter: endFilter(); return true;
      case Opcode::Localloc:
        if (regions_.handlerAt(instruction.offset)) frame_.invalid("it is in a handler or a filter");
        return false;
      case Opcode::Brtrue:
      case Opcode::Brfalse: popCondition(frame_); break;
      default:
        if (instruction.opcode < Opcode::Beq || instruction.opcode > Opcode::BltUn) return false;
        popComparands(frame_);
    }
    branchTo(instruction.next);
    frame_.counters.noteBranchTaken(frame_);
    branchTo(instruction.integer);
    return true;
  }

  void switchOn() {
    frame_.popIndex();
    for (uint32_t i = 0; i < frame_.instruction.switchCount; i++) branchTo(frame_.instruction.switchTarget(i));
    branchTo(frame_.instruction.next);
  }

  void leave() {
    const uint32_t from = frame_.instruction.offset;
    const auto to = uint32_t(frame_.instruction.integer);
    regions_.checkLeave(from, to);
    state_.stack.clear();
    const bool followsVariables = !state_.cells.empty() || !state_.bounds.empty();
    const std::vector<size_t> finallys = followsVariables ? regions_.finallysLeft(from, to) : std::vector<size_t>();
    for (const size_t index : finallys) {
      const ExceptionClause& clause = frame_.body.clauses[index];
      frame_.counters.forgetIfStoredIn(state_.bounds, clause.handlerOffset, clause.handlerLength);
    }
    const size_t block = arrive(to, state_);
    if (!finallys.empty()) afterFinally_.insert(block);
  }

  const Regions::Region& expectRegion(Regions::Kind kind, std::string_view name) const {
    const Regions::Region* region = regions_.innermostAt(frame_.instruction.offset);
    if (region == nullptr || region->kind != kind) frame_.invalid("it is not directly inside {}", name);
    return *region;
  }

  void endFilter() {
    if (expectRegion(Regions::Kind::Filter, "a filter").end != frame_.instruction.next) {
      frame_.invalid("it is not the filter's last instruction");
    }
    if (const Value result = frame_.pop(); result.kind != Kind::Int32) frame_.wrongKind("int32", result);
    expectEmptyStack();
  }

  void returnFromMethod() {
    const Contract& contract = frame_.contract;
    if (!isVoid(*contract.result)) {
      const Value result = frame_.pop();
      frame_.expect(result, *contract.result);
      frame_.expectAccess(result, contract.resultAccess);
      frame_.expectLifetime(result.provenance.lifetime, Lifetime::Returnable, "as the result");
    }
    exitMethod();
    if (!state_.isThisReady) frame_.unverifiable("the constructor returns before a base constructor has run");
  }

  void jump() {
    frame_.methodOperand();
    exitMethod();
    frame_.unverifiable("it is never verifiable");
  }

  void exitMethod() const {
    expectEmptyStack();
    if (regions_.isInsideAny(frame_.instruction.offset)) frame_.invalid("it is in a protected region or a handler");
  }

  void expectEmptyStack() const {
    if (!state_.stack.empty()) frame_.invalid("expected an empty stack, found {}", describe(frame_.peek()));
  }

  void branchTo(uint32_t target) {
    if (target == frame_.body.code.size()) frame_.invalid("control runs off the end of the code");
    if (!frame_.body.clauses.empty()) regions_.checkBranch(frame_.instruction.offset, target);
    arrive(target, state_);
  }

  size_t arrive(uint32_t target, const State& state) {
    if (state.stack.size() > carryBudget_) {
      fail(ErrorKind::NotSupported, "the method carries too deep a stack across too many branches to be verified");
    }
    carryBudget_ -= state.stack.size();
    const bool isNext = nextBlock_ < blocks_.size() && frame_.scan.blocks[nextBlock_].start == target;
    const size_t index = isNext ? nextBlock_ : frame_.scan.blockAt(target);
    std::optional<State>& entry = blocks_[index].entry;
    const bool isFirst = !entry;
    if (isFirst) entry = state;
    if (isFirst || join(*entry, state, target)) enqueue(index);
    return index;
  }

  bool join(State& into, const State& arriving, uint32_t target) {
    if (into.stack.size() != arriving.stack.size()) {
      frame_.invalid("expected {} on the stack at IL_{:04x}, as on another path, found {}", into.stack.size(), target,
                     arriving.stack.size());
    }
    bool changed = joinContents(into.cells, arriving.cells);
    changed |= joinBounds(into.bounds, arriving.bounds);
    if (into.isThisReady != arriving.isThisReady) {
      frame_.unverifiable("a base constructor has run on only some of the paths to IL_{:04x}", target);
    }
    for (size_t i = 0; i < into.stack.size(); i++) {
      const Value& value = arriving.stack[i];
      if (!into.isThisReady && into.stack[i].isThis != value.isThis) {
        frame_.unverifiable("'this' is used before a base constructor has run");
      }
      const Joiner::Outcome outcome = joiner_.join(into.stack[i], value);
      changed |= outcome.changed;
      if (outcome.fit == Fit::Verifiable) continue;
      frame_.mismatch(outcome.fit, fmt::format("{} at IL_{:04x}, as on another path", describe(into.stack[i]), target),
                      value);
    }
    return changed;
  }

  void enqueue(size_t index) {
    if (!std::exchange(blocks_[index].isWaiting, true)) waiting_.push(index);
  }

  Frame& frame_;
  State& state_;
  const Regions regions_;
  Joiner joiner_;
  std::vector<Block> blocks_;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> waiting_;
  std::set<size_t> handlers_;      // the blocks that start a handler or a filter
  std::set<size_t> afterFinally_;  // those that a leave reaches by way of a finally
  size_t carryBudget_;
  size_t nextBlock_ = 0;  // the one after the running block, where most paths lead
};

}  // namespace

void followControlFlow(Frame& frame) { ControlFlow(frame).run(); }

}  // namespace cilbridge::verifier
