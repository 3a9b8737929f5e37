#include "jit/x64/machine_code.h"

#include <fmt/core.h>

#include "jit/ir/printer.h"
#include "jit/x64/edges.h"
#include "jit/x64/emitter.h"

namespace cilbridge::jit {

namespace {

constexpr uint32_t kLoopAlignment = 16;
constexpr size_t kMostCasesWithoutTable = 3;

void emitInstruction(const Emitter& emitter, const Value& value) {
  switch (value.op) {
    case Op::Incoming: return emitIncoming(emitter, value);
    case Op::Narrow:
    case Op::Widen:
    case Op::Truncate:
    case Op::ToFloat:
    case Op::ToInteger:
    case Op::Reinterpret: return emitConversion(emitter, value);
    case Op::Compare: return emitCompare(emitter, value);
    case Op::Select: return emitSelect(emitter, value);
    case Op::Check: return emitCheck(emitter, value);
    case Op::Machine:
    case Op::MachineAccess: return emitMachine(emitter, value);
    case Op::Address:
    case Op::Load:
    case Op::Store:
    case Op::MarkCard:
    case Op::CopyBlock:
    case Op::ZeroBlock:
    case Op::Exchange:
    case Op::ExchangeAdd:
    case Op::CompareExchange:
    case Op::Fence:
    case Op::ThreadStatics:
    case Op::Count:
    case Op::NullCheck: return emitMemoryOperation(emitter, value);
    case Op::Poll:
    case Op::New:
    case Op::NewVector:
    case Op::LoadOrAsk:
    case Op::LookUp:
    case Op::Ask:
    case Op::Throw: return emitHelperCall(emitter, value);
    case Op::StackAllocate: return emitStackAllocate(emitter, value);
    case Op::Call: return emitCall(emitter, value);
    case Op::TailCall: return emitTailCall(emitter, value);
    case Op::Return: return emitReturn(emitter, value);
    case Op::EndFilter: return emitEndFilter(emitter, value);
    case Op::Unreachable: emitter.a.int3(); return;
    case Op::KeepAlive: return;
    default: return emitArithmetic(emitter, value);
  }
}

// Walks the blocks, and writes the code that leads from one to another.
class Generator {
 public:
  Generator(Graph& graph, bool wantsListing, bool probes)
      : graph_(graph),
        wantsListing_(wantsListing),
        frame_(graph),
        probes_(probes || frame_.size() >= kPage),
        liveness_(graph),
        writer_(graph, frame_, wantsListing),
        a_(writer_.assembler()),
        registers_(graph, liveness_, frame_, writer_),
        edges_(graph, liveness_, registers_),
        emitter_{graph, frame_, writer_, a_, registers_} {
    labels_.reserve(graph.blocks.size());
    for (size_t i = 0; i < graph.blocks.size(); i++) labels_.push_back(a_.newLabel());
  }

  MachineCode run() {
    for (const Block* block : graph_.blocks) emitBlock(*block);
    MachineCode code = writer_.finish();
    const auto offsetOf = [&](const Block* block) {
      return block != nullptr ? writer_.offsetOf(labels_[block->order]) : 0;
    };
    for (const Handler& handler : graph_.handlers) {
      code.description->clauses.push_back(
          {handler.kind, handler.catchType, offsetOf(handler.landing), offsetOf(handler.filter), handler.next});
    }
    return code;
  }

  bool shouldHaveProbed() const { return !probes_ && frame_.size() >= kPage; }

 private:
  void emitBlock(const Block& block) {
    block_ = &block;
    if (block.isLoopHeader() && !block.isCold) a_.align(asmjit::AlignMode::kCode, kLoopAlignment);
    a_.bind(labels_[block.order]);
    if (wantsListing_) writer_.comment(fmt::format("; b{}", block.id));
    if (&block == graph_.entry) {
      writer_.setOrigin(vm::kUnprotected, graph_.positions.empty() ? vm::SourcePosition::kNone : 0);
      emitPrologue(emitter_, probes_);
    } else if (block.predecessors.empty()) {
      emitLanding(emitter_, block.clause == vm::kInFilter);
    }
    // An unmanaged pointer that has passed a test for null can fault all the same, and must find the right handlers.
    if (!graph_.handlers.empty()) writer_.setOrigin(block.clause, block.values.front()->position);
    registers_.enterBlock(block, edges_.entryOf(block));

    uint32_t time = liveness_.startOf(block) + block.phis().size();
    for (const Value* value : std::span(block.values).subspan(block.phis().size())) {
      if (wantsListing_) writer_.comment("; " + toText(*value));
      registers_.begin(*value, time++);
      if (!block.successors.empty() && value->is(kTerminator)) return emitTransfer(*value);
      if (isBranchedOnAtOnce(*value, time)) return emitBranchOnFlags(*value);
      if (hasEffect(*value) || value->is(kSafepoint)) writer_.setOrigin(block.clause, value->position);
      emitInstruction(emitter_, *value);
      registers_.finish();
    }
  }

  void emitTransfer(const Value& terminator) {
    const std::span<Block* const> targets = block_->successors;
    if (terminator.op == Op::Branch) return emitBranch(emitTest(emitter_, testOf(terminator)), targets[0], targets[1]);
    if (terminator.op == Op::Switch) emitCases(terminator.operand(0), targets.first(targets.size() - 1));
    goTo(*targets.back());
  }

  bool isNext(const Block& target) const { return target.order == block_->order + 1; }

  void goTo(const Block& target) {
    writeParallelMove(writer_, edges_.movesFor(*block_, target));
    if (!isNext(target)) a_.jmp(labels_[target.order]);
  }

  // Where to jump in order to take an edge.
  asmjit::Label labelOfEdge(const Block& target) {
    std::vector<Move> moves = edges_.movesFor(*block_, target);
    const asmjit::Label label = labels_[target.order];
    if (moves.empty()) return label;
    return writer_.outOfLine([this, moves = std::move(moves), label] {
      writeParallelMove(writer_, moves);
      a_.jmp(label);
    });
  }

  bool isBranchedOnAtOnce(const Value& value, uint32_t nextTime) const {
    const Value& branch = block_->terminator();
    return nextTime == liveness_.endOf(*block_) && branch.op == Op::Branch && branch.operand(0) == &value &&
           branch.operand(1)->isNumber(0) && (branch.condition == Condition::Eq || branch.condition == Condition::Ne) &&
           canGoStraightToFlags(value) && liveness_.usesOf(value).size() == 1;
  }

  void emitBranchOnFlags(const Value& value) {
    const size_t ifNonzero = block_->terminator().condition == Condition::Ne ? 0 : 1;
    emitBranch(emitForFlags(emitter_, value), block_->successors[ifNonzero], block_->successors[1 - ifNonzero]);
  }

  // Moves out of line would cost every iteration a second jump.
  bool repeatsLoopWithMoves(const Block& target) {
    return target.order <= block_->order && !edges_.movesFor(*block_, target).empty();
  }

  void emitBranch(Flags flags, const Block* ifSo, const Block* ifNot) {
    const bool prefersNegation = isNext(*ifSo) || (ifNot->isCold && !isNext(*ifNot)) || repeatsLoopWithMoves(*ifSo);
    if (prefersNegation && !repeatsLoopWithMoves(*ifNot)) {
      flags.code = x86::negateCond(flags.code);
      std::swap(ifSo, ifNot);
    }
    emitJumpIf(emitter_, flags, labelOfEdge(*ifSo));
    goTo(*ifNot);
  }

  void emitCases(const Value* selector, std::span<Block* const> cases) {
    const x86::Gp index = emitter_.use(selector);
    if (cases.size() <= kMostCasesWithoutTable) {
      for (size_t i = 0; i < cases.size(); i++) {
        a_.cmp(index, i);
        a_.je(labelOfEdge(*cases[i]));
      }
      return;
    }
    std::map<const Block*, asmjit::Label> known;
    std::vector<asmjit::Label> entries;
    for (const Block* target : cases) {
      if (!known.contains(target)) known[target] = labelOfEdge(*target);
      entries.push_back(known[target]);
    }
    const asmjit::Label outOfRange = a_.newLabel();
    a_.cmp(index, cases.size());
    a_.jae(outOfRange);
    a_.lea(x86::r11, x86::ptr(writer_.jumpTable(std::move(entries))));
    a_.movsxd(x86::r10, x86::dword_ptr(x86::r11, index.r64(), 2));
    a_.add(x86::r10, x86::r11);
    a_.jmp(x86::r10);
    a_.bind(outOfRange);
  }

  Graph& graph_;
  bool wantsListing_;
  FrameLayout frame_;
  bool probes_;
  Liveness liveness_;
  CodeWriter writer_;
  x86::Assembler& a_;
  RegisterAllocator registers_;
  Edges edges_;
  Emitter emitter_;
  std::vector<asmjit::Label> labels_;
  const Block* block_ = nullptr;
};

}  // namespace

MachineCode generateCode(Graph& graph, bool wantsListing) {
  // Spills seldom take a frame past a page, and only the end shows whether they do.
  Generator hopeful(graph, wantsListing, false);
  MachineCode code = hopeful.run();
  return hopeful.shouldHaveProbed() ? Generator(graph, wantsListing, true).run() : std::move(code);
}

}  // namespace cilbridge::jit
