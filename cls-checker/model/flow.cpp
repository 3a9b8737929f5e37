#include "cls-checker/model/flow.h"

#include <algorithm>
#include <set>

#include "cls-checker/model/stack_effect.h"
#include "metadata/error.h"

namespace cilbridge::cls {
namespace {

using metadata::Instruction;
using metadata::Opcode;
using Visit = std::function<void(const Instruction&, const FlowState&)>;

constexpr Value kUnknown{Value::Kind::Unknown};

Value typed(const Type& type, bool isExact = false) { return {Value::Kind::Typed, type.plain, isExact}; }

// Works through the blocks until nothing changes. A local has one value for the whole method, so that a block's state
// is only its stack.
class Flow {
 public:
  Flow(Types& types, const Item& method, const metadata::MethodBody& body)
      : types_(types), library_(*method.type->library), body_(body) {
    if (!method.hasMethod(metadata::MethodAttributes::kStatic)) {
      arguments_.push_back({Value::Kind::This, &types.ownInstance(*method.type)});
    }
    for (const Type* type : types.ofSignature(library_, method.signature).parameters())
      arguments_.push_back(typed(*type));
    if (!body.localSignature.isNil()) {
      for (const Type* type : types.ofLocals(library_, library_.image().standAloneSig(body.localSignature).signature)) {
        locals_.push_back({typed(*type)});
      }
    }
    findBlocks();
    mergeInto(0, {.mayBeUnconstructed = method.isConstructor(), .mayBeConstructed = !method.isConstructor()});
  }

  void run(const Visit& visit) {
    while (!pending_.empty()) runBlock(pending_.extract(pending_.begin()).value(), nullptr);
    for (const auto& [offset, block] : blocks_) {
      if (block.entry) runBlock(offset, &visit);
    }
  }

 private:
  struct Block {
    std::optional<FlowState> entry;
    std::vector<const metadata::ExceptionClause*> guards;  // whose try block starts here
  };
  struct Local {
    Value declared;
    Value stored;
    std::set<uint32_t> readers;  // blocks
  };

  static std::vector<uint32_t> branchTargets(const Instruction& instruction) {
    if (operandKind(instruction.opcode) == metadata::OperandKind::Branch)
      return {static_cast<uint32_t>(instruction.integer)};
    std::vector<uint32_t> targets(instruction.switchCount);
    for (uint32_t i = 0; i < instruction.switchCount; ++i) targets[i] = instruction.switchTarget(i);
    return targets;
  }

  Instruction decode(uint32_t offset) const { return canonical(metadata::decodeInstruction(body_.code, offset)); }

  void findBlocks() {
    for (uint32_t offset = 0; offset < body_.code.size();) {
      const Instruction instruction = decode(offset);
      for (const uint32_t target : branchTargets(instruction)) blocks_[target];
      offset = instruction.next;
    }
    for (const metadata::ExceptionClause& clause : body_.clauses) {
      blocks_[clause.tryOffset].guards.push_back(&clause);
      blocks_[clause.handlerOffset];
    }
  }

  Value join(const Value& left, const Value& right) {
    if (left == right || right.kind == Value::Kind::Null) return left;
    if (left.kind == Value::Kind::Null) return right;
    if (!cannotBeException(types_, left) || !cannotBeException(types_, right)) return kUnknown;
    return {Value::Kind::Typed, left.type, left.isExact};
  }

  void mergeInto(uint32_t offset, const FlowState& state) {
    std::optional<FlowState>& entry = blocks_[offset].entry;
    bool hasChanged = !entry;
    if (!entry) entry = state;
    if (entry->stack.size() != state.stack.size()) fail(ErrorKind::InvalidProgram, "paths meet with unequal stacks");
    const auto widen = [&](auto& known, const auto& wider) { hasChanged |= std::exchange(known, wider) != wider; };
    for (size_t i = 0; i < state.stack.size(); ++i) widen(entry->stack[i], join(entry->stack[i], state.stack[i]));
    widen(entry->mayBeUnconstructed, entry->mayBeUnconstructed || state.mayBeUnconstructed);
    widen(entry->mayBeConstructed, entry->mayBeConstructed || state.mayBeConstructed);
    if (hasChanged) pending_.insert(offset);
  }

  void enterHandler(const metadata::ExceptionClause& clause, FlowState state) {
    using Kind = metadata::ExceptionClause::Kind;
    state.stack.assign(clause.kind == Kind::Catch || clause.kind == Kind::Filter ? 1 : 0, kUnknown);
    if (clause.kind == Kind::Filter) mergeInto(clause.filterOffset, state);
    mergeInto(clause.handlerOffset, state);
  }

  void runBlock(uint32_t start, const Visit* visit) {
    const Block& block = blocks_[start];
    FlowState state = block.entry.value_or(FlowState());
    for (const metadata::ExceptionClause* clause : block.guards) enterHandler(*clause, state);
    for (uint32_t offset = start;;) {
      const Instruction instruction = decode(offset);
      if (visit != nullptr) (*visit)(instruction, state);
      execute(instruction, state, start);
      for (const uint32_t target : branchTargets(instruction)) mergeInto(target, state);
      if (!fallsThrough(instruction.opcode)) return;
      offset = instruction.next;
      if (blocks_.contains(offset)) return mergeInto(offset, state);
    }
  }

  static void replace(FlowState& state, size_t pops, size_t pushes, const Value& value) {
    if (pops > state.stack.size()) fail(ErrorKind::InvalidProgram, "the stack underflows");
    state.stack.resize(state.stack.size() - pops);
    state.stack.insert(state.stack.end(), pushes, value);
  }

  void execute(const Instruction& instruction, FlowState& state, uint32_t block) {
    switch (instruction.opcode) {
      case Opcode::Call:
      case Opcode::Callvirt:
      case Opcode::Calli:
      case Opcode::Newobj: return call(instruction, state);
      case Opcode::Leave: return state.stack.clear();
      case Opcode::Stloc: store(instruction, state.below(0)); break;
      case Opcode::Ldloca: store(instruction, kUnknown); break;
      default: break;
    }
    const StackEffect effect = stackEffectOf(instruction.opcode);
    replace(state, effect.pops, effect.pushes, resultOf(instruction, state, block));
  }

  void call(const Instruction& instruction, FlowState& state) {
    const Target target = targetOf(types_, library_, instruction);
    if (target.signature->element != ElementType::FnPtr) fail(ErrorKind::InvalidProgram, "a call names no method");
    if (instruction.opcode == Opcode::Newobj) {
      return replace(state, target.parameterCount(), 1,
                     target.owner != nullptr ? typed(*target.owner, true) : kUnknown);
    }
    if (target.name == ".ctor" && state.below(target.parameterCount()).kind == Value::Kind::This) {
      state.mayBeUnconstructed = false;
      state.mayBeConstructed = true;
    }
    const Type& result = *target.signature->result().plain;
    const size_t hidden = (target.hasThis ? 1 : 0) + (instruction.opcode == Opcode::Calli ? 1 : 0);
    replace(state, target.parameterCount() + hidden, result.element == ElementType::Void ? 0 : 1, typed(result));
  }

  template <class T>
  static T& variable(std::vector<T>& all, const Instruction& instruction) {
    const auto index = static_cast<size_t>(instruction.integer);
    if (index >= all.size()) fail(ErrorKind::InvalidProgram, "there is no variable {}", index);
    return all[index];
  }

  void store(const Instruction& instruction, const Value& value) {
    Local& local = variable(locals_, instruction);
    const Value wider = join(local.stored, value);
    if (std::exchange(local.stored, wider) != wider) pending_.insert(local.readers.begin(), local.readers.end());
  }

  Value load(const Instruction& instruction, uint32_t block) {
    Local& local = variable(locals_, instruction);
    local.readers.insert(block);
    return local.stored == kUnknown ? local.declared : local.stored;
  }

  Value resultOf(const Instruction& instruction, const FlowState& state, uint32_t block) {
    using enum Opcode;
    switch (instruction.opcode) {
      case Ldnull: return {};
      case Dup: return state.below(0);
      case Ldarg: return variable(arguments_, instruction);
      case Ldloc: return load(instruction, block);
      case Ldstr: return typed(types_.intern({ElementType::String}));
      case Ldfld:
      case Ldsfld: return typed(*targetOf(types_, library_, instruction).signature);
      case Box:
      case Castclass:
      case Isinst:
      case UnboxAny: return typed(types_.ofToken(library_, instruction.token));
      case Newarr:
        return typed(
            types_.intern({.element = ElementType::SzArray, .parts = {&types_.ofToken(library_, instruction.token)}}));
      default: return kUnknown;
    }
  }

  Types& types_;
  Library& library_;
  const metadata::MethodBody& body_;
  std::vector<Value> arguments_;
  std::vector<Local> locals_;
  std::map<uint32_t, Block> blocks_;
  std::set<uint32_t> pending_;
};

}  // namespace

Target targetOf(Types& types, Library& library, const metadata::Instruction& instruction) {
  const metadata::Image& image = library.image();
  Token member = instruction.token;
  if (member.table() == Table::MethodSpec) member = image.methodSpec(member).method;
  metadata::MemberRefRow row{};
  switch (member.table()) {
    case Table::MethodDef:
      row = {image.ownerOf(member), image.methodDef(member).name, image.methodDef(member).signature};
      break;
    case Table::Field: row = {image.ownerOf(member), image.field(member).name, image.field(member).signature}; break;
    case Table::StandAloneSig: row.signature = image.standAloneSig(member).signature; break;
    default: row = image.memberRef(member);
  }
  if (row.parent.table() == Table::MethodDef) row.parent = image.ownerOf(row.parent);  // a vararg call site

  Target target{.name = row.name};
  if (!row.parent.isNil() && row.parent.table() != Table::ModuleRef)
    target.owner = types.ofToken(library, row.parent).plain;
  if (operandKind(instruction.opcode) == metadata::OperandKind::Field) {
    target.signature = &types.ofField(library, row.signature);
  } else {
    target.signature = &types.ofSignature(library, row.signature);
    const metadata::MethodSignatureHeader header = image.signatureReader(row.signature).readMethodHeader();
    target.hasThis = header.hasThis && !header.explicitThis;
  }
  return target;
}

bool cannotBeException(Types& types, const Value& value) {
  if (value.type == nullptr) return false;
  const Type& type = *value.type;
  if (type.isObject()) return value.isExact;
  if (!type.isNamed()) return type.element != ElementType::Var && type.element != ElementType::MVar;
  if (type.definition->isInterface()) return false;
  const std::vector<const Type*> ancestry = types.ancestry(type);
  return std::none_of(ancestry.begin(), ancestry.end(), [](const Type* ancestor) {
    return ancestor->definition->isMissing() || ancestor->definition->isSystem("Exception");
  });
}

void followFlow(Types& types, const Item& method, const metadata::MethodBody& body, const Visit& visit) {
  Flow(types, method, body).run(visit);
}

}  // namespace cilbridge::cls
