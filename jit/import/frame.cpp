#include "jit/import/frame.h"

#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

// These are done with the operand on top before they change any memory, so it need not be copied for them.
bool consumesAtOnce(metadata::Opcode opcode) {
  using enum metadata::Opcode;
  return opcode == Stloc || opcode == Starg || opcode == Stfld || opcode == Stobj || opcode == Stelem ||
         opcode == Ldfld || opcode == Ret || opcode == Pop || opcode == Call || opcode == Callvirt;
}

}  // namespace

Frame::Frame(Context& context, types::Method& method, const vm::IlSource& source, Frame* caller)
    : context(context),
      method(method),
      source(source),
      caller(caller),
      depth(caller != nullptr ? caller->depth + 1 : 0),
      inlinedAt(caller != nullptr ? context.builder.position : vm::SourcePosition::kNone),
      argumentCount(method.signature().parameters.size() + (method.signature().hasThis ? 1 : 0)),
      scan(scanIl(source.body(), argumentCount, source.locals().size())),
      variables(context) {}

types::Type& Frame::argumentType(size_t index) const {
  const types::Signature& signature = method.signature();
  if (!signature.hasThis) return *signature.parameters[index];
  return index == 0 ? method.thisType() : *signature.parameters[index - 1];
}

void Frame::setPosition(uint32_t ilOffset) {
  context.builder.position = context.graph.positions.size();
  context.graph.positions.push_back({&method, ilOffset, inlinedAt});
}

std::optional<metadata::Instruction> Frame::peek() const {
  if (nextOffset >= block->end) return {};
  return canonical(metadata::decodeInstruction(source.body().code, nextOffset));
}

void Frame::push(const Operand& operand) {
  if (operand.form == Operand::Form::None) return;
  if (stack.size() >= source.body().maxStack) refuseIl("the stack grows past .maxstack");
  const std::optional<metadata::Instruction> next = operand.isBorrowed ? peek() : std::nullopt;
  // A call might take no arguments, and leave this operand waiting.
  const bool isCall = next && (next->opcode == metadata::Opcode::Call || next->opcode == metadata::Opcode::Callvirt);
  const bool isConsumed = next && consumesAtOnce(next->opcode) &&
                          !(isCall && source.resolveMethod(next->token).signature().parameters.empty());
  stack.push_back(isConsumed ? operand : owned(context, operand));
}

Operand Frame::pop() {
  if (stack.empty()) refuseIl("the stack is empty");
  const Operand top = stack.back();
  stack.pop_back();
  return top;
}

std::vector<Operand> Frame::pop(size_t count) {
  if (stack.size() < count) refuseIl("the stack holds too few values");
  std::vector<Operand> top(stack.end() - ptrdiff_t(count), stack.end());
  stack.resize(stack.size() - count);
  return top;
}

}  // namespace cilbridge::jit
