#include "jit/import/method_importer.h"

#include "jit/import/arithmetic.h"
#include "jit/import/calls.h"
#include "jit/import/fields.h"
#include "jit/import/handlers.h"
#include "jit/import/managed_convention.h"
#include "jit/import/merge.h"
#include "jit/import/operations.h"
#include "jit/import/profiling.h"
#include "jit/import/tokens.h"
#include "jit/import/values.h"
#include "jit/ir/folding.h"

namespace cilbridge::jit {

namespace {

using metadata::Instruction;
using metadata::Opcode;

constexpr uint32_t kLargestCopiedLoopTest = 32;

std::optional<Condition> branchedOnBy(Opcode opcode) {
  switch (opcode) {
    case Opcode::Beq: return Condition::Eq;
    case Opcode::BneUn: return Condition::Ne;
    case Opcode::Blt: return Condition::Lt;
    case Opcode::Ble: return Condition::Le;
    case Opcode::Bgt: return Condition::Gt;
    case Opcode::Bge: return Condition::Ge;
    case Opcode::BltUn: return Condition::LtUn;
    case Opcode::BleUn: return Condition::LeUn;
    case Opcode::BgtUn: return Condition::GtUn;
    case Opcode::BgeUn: return Condition::GeUn;
    default: return {};
  }
}

// Follows a method's control flow. A branch whose outcome is known imports only the side that it takes.
class MethodImporter {
 public:
  MethodImporter(Frame& frame, Counting* counting)
      : frame_(frame),
        context_(frame.context),
        builder_(frame.context.builder),
        counting_(counting),
        regions_(frame.source.body().clauses),
        blocks_(frame, regions_),
        handlers_(frame, regions_, blocks_),
        returns_(frame.context) {}

  void run(uint32_t ilOffset) {
    if (frame_.scan.blocks.size() == 1 && !frame_.scan.hasLoops) {
      frame_.block = frame_.scan.blocks.data();
      importBlock();
      return;
    }
    builder_.jump(blocks_.reach(ilOffset));
    while (blocks_.beginNext()) {
      handlers_.openAround(*builder_.block);
      if (frame_.block->isLoopHeader) beginIteration();
      countBlock(frame_);
      builder_.block->isCold = heatOf(frame_) == Heat::Cold;
      importBlock();
    }
    handlers_.finish();
    blocks_.fillPhis();
  }

  Merge& returns() { return returns_; }

 private:
  void beginIteration() {
    builder_.emit(Op::Poll, Kind::Void, {});
    const uint32_t start = frame_.block->start;
    if (counting_ != nullptr && frame_.stack.empty() && !regions_.handlerAt(start)) counting_->countIteration(start);
  }

  void importBlock() {
    frame_.prefixes = {};
    for (offset_ = frame_.block->start; offset_ < frame_.block->end; offset_ = frame_.nextOffset) {
      const Instruction instruction = canonical(metadata::decodeInstruction(frame_.source.body().code, offset_));
      frame_.nextOffset = instruction.next;
      frame_.setPosition(offset_);
      if (importTransfer(instruction)) return;
      importOperation(frame_, instruction);
      if (context_.isInDeadEnd()) return;
    }
    offset_ = frame_.block->start;
    builder_.jump(reach(frame_.block->end));
  }

  Block* reach(uint32_t target) {
    regions_.checkBranch(offset_, target);
    return blocks_.reach(target);
  }

  // False if the instruction does not end its block.
  bool importTransfer(const Instruction& instruction) {
    if (const std::optional<Condition> condition = branchedOnBy(instruction.opcode)) {
      const Operand right = frame_.pop();
      branch(comparisonForBranch(context_, *condition, frame_.pop(), right), instruction.integer, instruction.next);
      return true;
    }
    switch (instruction.opcode) {
      case Opcode::Br: jump(instruction.integer); break;
      case Opcode::Brtrue: branch(isTrue(context_, frame_.pop()), instruction.integer, instruction.next); break;
      case Opcode::Brfalse: branch(isFalse(frame_.pop()), instruction.integer, instruction.next); break;
      case Opcode::Switch: importSwitch(instruction); break;
      case Opcode::Ret: importReturn(); break;
      case Opcode::Jmp: importJump(methodOperand(frame_, instruction.token)); break;
      case Opcode::Throw: builder_.raise(vm::Helper::Throw, asObject(context_, frame_.pop())); break;
      case Opcode::Rethrow: handlers_.rethrow(offset_); break;
      case Opcode::Leave: handlers_.leave(offset_, instruction.integer); break;
      case Opcode::Endfinally: handlers_.endFinally(offset_); break;
      case Opcode::Endfilter: importEndFilter(); break;
      default: return false;
    }
    return true;
  }

  // Compilers enter a loop by jumping to the test at its end. With a copy of that test here, the loop has one branch.
  void jump(uint32_t target) {
    Block* const here = builder_.block;
    if (!context_.optimizes || !frame_.stack.empty() || target <= offset_ || !isLoopTest(target) ||
        (frame_.caller == nullptr && regions_.clauseAt(target) != here->clause)) {
      return builder_.jump(reach(target));
    }
    regions_.checkBranch(offset_, target);
    frame_.block = &frame_.scan.blocks[frame_.scan.blockAt(target)];
    importBlock();
  }

  // Whether the block there is short, and ends by branching back to just after the current instruction.
  bool isLoopTest(uint32_t offset) const {
    const IlBlock& block = frame_.scan.blocks[frame_.scan.blockAt(offset)];
    if (block.isLoopHeader || block.end - block.start > kLargestCopiedLoopTest) return false;
    Instruction last{.next = offset};
    while (last.next < block.end) last = canonical(metadata::decodeInstruction(frame_.source.body().code, last.next));
    const bool isConditional =
        branchedOnBy(last.opcode) || last.opcode == Opcode::Brtrue || last.opcode == Opcode::Brfalse;
    return isConditional && last.integer == frame_.nextOffset;
  }

  Test isFalse(const Operand& operand) { return builder_.isZero(isTrue(context_, operand).a); }

  void branch(Test test, uint32_t ifSo, uint32_t ifNot) {
    if (const std::optional<bool> outcome = decide(test)) return builder_.jump(reach(*outcome ? ifSo : ifNot));
    Block* taken = reach(ifSo);
    builder_.branch(test, taken, reach(ifNot));
  }

  void importSwitch(const Instruction& instruction) {
    Value* index = asInteger(context_, frame_.pop());
    const auto targetOf = [&](uint64_t i) {
      return i < instruction.switchCount ? instruction.switchTarget(i) : instruction.next;
    };
    if (index->isNumber()) return builder_.jump(reach(targetOf(index->constant)));
    if (index->kind == Kind::I64) {
      Value* count = builder_.int64(instruction.switchCount);
      index = coerce(context_, builder_.select({Condition::LtUn, index, count}, index, count), Kind::I32);
    }
    std::vector<Block*> targets;
    for (uint64_t i = 0; i <= instruction.switchCount; i++) targets.push_back(reach(targetOf(i)));
    builder_.switchOn(index, targets);
  }

  void importReturn() {
    types::Type& type = *frame_.method.signature().returnType;
    const Operand result = type.storage() == Storage::Void ? Operand{} : coerce(context_, frame_.pop(), type);
    if (!frame_.stack.empty()) refuseIl("values are left on the stack at ret");
    if (regions_.isInsideAny(offset_)) refuseIl("ret is in a protected region or a handler");
    if (frame_.caller == nullptr) return returnResult(context_, type, result);
    frame_.variables.unpin();
    returns_.arrive(result);
  }

  void importJump(types::Method& target) {
    const types::Signature& ours = frame_.method.signature();
    const types::Signature& theirs = target.signature();
    if (!frame_.stack.empty() || regions_.isInsideAny(offset_) || ours.hasThis != theirs.hasThis ||
        !std::equal(ours.parameters.begin(), ours.parameters.end(), theirs.parameters.begin(),
                    theirs.parameters.end())) {
      refuseIl("jmp needs an empty stack, no protected region, and the same signature");
    }
    std::vector<Operand> arguments;
    for (size_t i = 0; i < frame_.argumentCount; i++) arguments.push_back(frame_.variables.load(i));
    frame_.prefixes = {.isTail = true};
    const Operand result = importCall(frame_, target, std::move(arguments));
    if (result.form != Operand::Form::None) frame_.stack.push_back(result);
    importReturn();
  }

  void importEndFilter() {
    Value* verdict = coerce(context_, asInteger(context_, frame_.pop()), Kind::I32);
    if (builder_.block->clause != vm::kInFilter) refuseIl("endfilter is outside a filter");
    builder_.emit(Op::EndFilter, Kind::Void, {verdict});
  }

  Frame& frame_;
  Context& context_;
  Builder& builder_;
  Counting* counting_;
  Regions regions_;
  IlBlocks blocks_;
  Handlers handlers_;
  Merge returns_;
  uint32_t offset_ = 0;
};

}  // namespace

void importBody(Frame& frame, uint32_t ilOffset, Counting* counting) { MethodImporter(frame, counting).run(ilOffset); }

Operand importInlinedMethod(Frame& frame, std::span<const Operand> arguments) {
  Context& context = frame.context;
  for (size_t i = 0; i < arguments.size(); i++) {
    types::Type& type = frame.argumentType(i);
    frame.variables.addArgument(type, frame.scan.variables[i], coerce(context, arguments[i], type), false);
  }
  const auto zeroing = frame.source.body().initLocals ? Variables::Zeroing::Here : Variables::Zeroing::None;
  for (const types::Module::Local& local : frame.source.locals()) {
    frame.variables.addLocal(*local.type, frame.scan.variables[frame.variables.count()], local.isPinned, zeroing);
  }
  frame.setPosition(0);
  if (triggersInitializer(frame.method)) initializeType(context, frame.method.owner());

  MethodImporter importer(frame, nullptr);
  importer.run(0);
  types::Type& returnType = *frame.method.signature().returnType;
  Operand result = importer.returns().join();
  if (context.isInDeadEnd()) return zeroValue(context, returnType);
  if (result.is(Kind::Ref) && result.type == nullptr) result.type = &returnType;
  return result;
}

}  // namespace cilbridge::jit
