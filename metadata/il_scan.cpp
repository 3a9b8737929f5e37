#include "metadata/il_scan.h"

#include <algorithm>

#include "metadata/il_reader.h"
#include "metadata/invalid_il.h"

namespace cilbridge::metadata {

namespace {

constexpr size_t kUsualBlockSize = 12;

bool fallsThrough(Opcode opcode) {
  switch (opcode) {
    case Opcode::Br:
    case Opcode::Leave:
    case Opcode::Ret:
    case Opcode::Jmp:
    case Opcode::Throw:
    case Opcode::Rethrow:
    case Opcode::Endfinally:
    case Opcode::Endfilter: return false;
    default: return true;
  }
}

bool isPrefix(Opcode opcode) {
  return opcode == Opcode::Tail || opcode == Opcode::Constrained || opcode == Opcode::Readonly ||
         opcode == Opcode::Volatile || opcode == Opcode::Unaligned || opcode == Opcode::No;
}

class Scanner {
 public:
  Scanner(const MethodBody& body, size_t argumentCount, size_t localCount)
      : body_(body), argumentCount_(argumentCount), offsets_(body.code.size() + 1) {
    scan_.variables.resize(argumentCount + localCount);
  }

  IlScan run() {
    if (body_.code.empty()) throw InvalidIl(0, "the method has no instructions");
    offsets_[0] = {.startsBlock = true, .isFallenInto = true};
    bool isPrefixed = false;
    Instruction instruction;
    for (uint32_t offset = 0; offset < body_.code.size();) {
      decode(offset, instruction);
      offsets_[offset].startsInstruction = !isPrefixed;
      isPrefixed = isPrefix(instruction.opcode);
      noteFlow(instruction);
      noteUse(instruction);
      offset = instruction.next;
    }
    for (const ExceptionClause& clause : body_.clauses) noteClause(clause);
    collectBlocks();
    return std::move(scan_);
  }

 private:
  struct Offset {
    bool startsInstruction = false;
    bool startsBlock = false;
    bool isFallenInto = false;
    bool isLoopHeader = false;
    bool followsThrow = false;
    int32_t loopDepthChange = 0;
    uint32_t branchCount = 0;
    uint32_t lastBranch = 0;  // the offset of one that leads here
  };

  void decode(uint32_t offset, Instruction& instruction) const {
    try {
      readCanonical(body_.code, offset, instruction);
    } catch (const Error& error) {
      throw InvalidIl(offset, error.what());
    }
  }

  void noteBranch(const Instruction& instruction, uint32_t target) {
    Offset& offset = offsets_[target];
    offset.startsBlock = true;
    offset.branchCount++;
    offset.lastBranch = instruction.offset;
    if (target > instruction.offset) return;
    scan_.hasLoops = offset.isLoopHeader = true;
    offset.loopDepthChange++;
    offsets_[instruction.next].loopDepthChange--;
  }

  void noteFlow(const Instruction& instruction) {
    const bool branches = operandKind(instruction.opcode) == OperandKind::Branch;
    if (branches) noteBranch(instruction, instruction.integer);
    for (uint32_t i = 0; i < instruction.switchCount; i++) noteBranch(instruction, instruction.switchTarget(i));
    Offset& next = offsets_[instruction.next];
    next.isFallenInto = fallsThrough(instruction.opcode);
    next.startsBlock |= branches || instruction.opcode == Opcode::Switch || !next.isFallenInto;
    next.followsThrow = instruction.opcode == Opcode::Throw || instruction.opcode == Opcode::Rethrow;
  }

  VariableUse& argument(const Instruction& instruction) {
    const int64_t index = instruction.integer;
    if (size_t(index) >= argumentCount_) throw InvalidIl(instruction.offset, "an argument's index is out of range");
    return scan_.variables[index];
  }

  VariableUse& local(const Instruction& instruction) {
    const int64_t index = instruction.integer;
    if (argumentCount_ + index >= scan_.variables.size())
      throw InvalidIl(instruction.offset, "a local's index is out of range");
    return scan_.variables[argumentCount_ + index];
  }

  void noteUse(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::Ldarg: argument(instruction); break;
      case Opcode::Ldarga: argument(instruction).isAddressTaken = true; break;
      case Opcode::Starg: argument(instruction).storeCount++; break;
      case Opcode::Ldloc: local(instruction); break;
      case Opcode::Ldloca: local(instruction).isAddressTaken = true; break;
      case Opcode::Stloc: local(instruction).storeCount++; break;
      case Opcode::Ret: scan_.returns = true; break;
      case Opcode::Jmp:
      case Opcode::Tail: scan_.returns = scan_.hasTailCalls = true; break;
      case Opcode::Localloc: scan_.hasLocalloc = true; break;
      case Opcode::Rethrow: scan_.hasRethrow = true; break;
      default: break;
    }
  }

  void noteBoundary(uint64_t offset) {
    if (offset > body_.code.size()) throw InvalidIl(0, "an exception clause lies outside the code");
    offsets_[offset].startsBlock = true;
  }

  void noteClause(const ExceptionClause& clause) {
    noteBoundary(clause.tryOffset);
    noteBoundary(uint64_t{clause.tryOffset} + clause.tryLength);
    noteBoundary(clause.handlerOffset);
    noteBoundary(uint64_t{clause.handlerOffset} + clause.handlerLength);
    offsets_[clause.handlerOffset].branchCount++;
    if (clause.kind != ExceptionClause::Kind::Filter) return;
    noteBoundary(clause.filterOffset);
    offsets_[clause.filterOffset].branchCount++;
  }

  void collectBlocks() {
    scan_.blocks.reserve(body_.code.size() / kUsualBlockSize + 1);
    int32_t loopDepth = 0;
    for (uint32_t start = 0; start < body_.code.size();) {
      const Offset& first = offsets_[start];
      if (!first.startsInstruction)
        throw InvalidIl(first.lastBranch, "a branch or a clause leads into the middle of an instruction");
      uint32_t end = start + 1;
      while (end < body_.code.size() && !offsets_[end].startsBlock) end++;
      loopDepth += first.loopDepthChange;
      scan_.blocks.push_back({start, end, first.branchCount + (first.isFallenInto ? 1 : 0), first.isLoopHeader,
                              loopDepth > 0, offsets_[end].followsThrow});
      start = end;
    }
  }

  const MethodBody& body_;
  size_t argumentCount_;
  std::vector<Offset> offsets_;
  IlScan scan_;
};

}  // namespace

size_t IlScan::blockAt(uint32_t offset) const {
  const auto startsBefore = [](const IlBlock& block, uint32_t wanted) { return block.start < wanted; };
  const auto found = std::lower_bound(blocks.begin(), blocks.end(), offset, startsBefore);
  if (found == blocks.end() || found->start != offset)
    fail(ErrorKind::InvalidProgram, "control runs off the end of the code");
  return found - blocks.begin();
}

IlScan scanIl(const MethodBody& body, size_t argumentCount, size_t localCount) {
  return Scanner(body, argumentCount, localCount).run();
}

}  // namespace cilbridge::metadata
