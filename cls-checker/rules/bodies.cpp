#include "cls-checker/model/flow.h"
#include "cls-checker/rules/rules.h"
#include "metadata/error.h"

namespace cilbridge::cls {
namespace {

using metadata::Instruction;
using metadata::Opcode;

bool isCall(Opcode opcode) { return opcode == Opcode::Call || opcode == Opcode::Callvirt; }

class BodyInspector {
 public:
  // `member` is the method, or the property or event whose accessor it is.
  BodyInspector(Context& context, const Item& member, Token method)
      : context_(context), member_(member), method_(Item::ofMethod(*member.type, method)) {
    const Definition& owner = *member.type;
    mustCallBase_ =
        method_.isConstructor() && !owner.isValueType && !context.image().typeDef(owner.token).extends.isNil();
  }

  void inspect() {
    const metadata::MethodBody body = context_.image().methodBody(method_.token);
    if (!mustCallBase_ && !throwsOrCallsConstructor(body)) return;
    followFlow(context_.types(), method_, body,
               [this](const Instruction& instruction, const FlowState& state) { visit(instruction, state); });
  }

 private:
  bool throwsOrCallsConstructor(const metadata::MethodBody& body) const {
    const metadata::Image& image = context_.image();
    for (uint32_t offset = 0; offset < body.code.size();) {
      const Instruction instruction = metadata::decodeInstruction(body.code, offset);
      offset = instruction.next;
      if (instruction.opcode == Opcode::Throw) return true;
      const Token token = instruction.token;
      if (!isCall(instruction.opcode) || token.table() == Table::MethodSpec) continue;
      if ((token.table() == Table::MethodDef ? image.methodDef(token).name : image.memberRef(token).name) == ".ctor")
        return true;
    }
    return false;
  }

  void report(Rule rule, const Instruction& instruction, const std::string& fault) {
    context_.reportInCode(rule, member_, fault, method_.token, instruction.offset);
  }

  void visit(const Instruction& instruction, const FlowState& state) {
    switch (instruction.opcode) {
      case Opcode::Throw: return visitThrow(instruction, state.below(0));
      case Opcode::Ldfld:
      case Opcode::Ldflda: return visitUse(instruction, state, state.below(0));
      case Opcode::Stfld: return visitUse(instruction, state, state.below(1));
      case Opcode::Call:
      case Opcode::Callvirt: return visitCall(instruction, state);
      case Opcode::Ret:
        if (!mustCallBase_ || !state.mayBeUnconstructed) return;
        return report(Rule::BaseConstructorFirst, instruction, "It can return without calling a base constructor");
      default: return;
    }
  }

  void visitThrow(const Instruction& instruction, const Value& thrown) {
    if (thrown.type == nullptr || !context_.derivesFromSystem(*thrown.type, "Exception", member_).has_value()) return;
    if (!cannotBeException(context_.types(), thrown)) return;
    report(Rule::OnlyExceptionsThrown, instruction, "It throws a value of type " + spell(*thrown.type, method_));
  }

  void visitUse(const Instruction& instruction, const FlowState& state, const Value& receiver) {
    if (!mustCallBase_ || !state.mayBeUnconstructed || receiver.kind != Value::Kind::This) return;
    const Target target = targetOf(context_.types(), context_.library(), instruction);
    if (target.owner == nullptr || target.owner->definition == member_.type) return;
    report(Rule::BaseConstructorFirst, instruction,
           fmt::format("It uses the inherited {}.{} before a base constructor has run", spell(*target.owner, method_),
                       target.name));
  }

  void visitCall(const Instruction& instruction, const FlowState& state) {
    const Target target = targetOf(context_.types(), context_.library(), instruction);
    if (!target.hasThis || target.owner == nullptr) return;
    const Value receiver = state.below(target.parameterCount());
    if (target.name != ".ctor") return visitUse(instruction, state, receiver);

    if (receiver.kind == Value::Kind::This && method_.isConstructor()) {
      if (!mustCallBase_ || !state.mayBeConstructed) return;
      report(Rule::ConstructOnce, instruction, "It can call a second constructor on the same object");
    } else if (target.owner->isNamed() && context_.need(*target.owner->definition, member_) &&
               !target.owner->definition->isValueType) {
      report(Rule::ConstructOnce, instruction,
             fmt::format("It calls a constructor of {} on an existing object", spell(*target.owner, method_)));
    }
  }

  Context& context_;
  const Item& member_;
  Item method_;
  bool mustCallBase_ = false;
};

}  // namespace

void checkBodies(Context& context, const Item& member) {
  for (const Accessor& method : member.methods()) {
    const bool isIl =
        (method.row.implFlags & metadata::MethodImplAttributes::kCodeTypeMask) == metadata::MethodImplAttributes::kIl;
    if (method.row.rva == 0 || !isIl) continue;
    try {
      BodyInspector(context, member, method.token).inspect();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::InvalidProgram) throw;
      context.note(
          fmt::format("rules 21, 22 and 40 were not applied to {}, whose IL is invalid ({}); see `cilbridge verify`",
                      context.describe(member), error.what()));
    }
  }
}

}  // namespace cilbridge::cls
