#include "inspector/method_body.h"

#include "inspector/literals.h"
#include "metadata/il.h"

namespace cilbridge::inspector {
namespace {

using metadata::ExceptionClause;
using metadata::Instruction;

std::string codeLabel(uint32_t offset) { return fmt::format("IL_{:04x}", offset); }

std::string anyTokenText(const Names& names, Token token) {
  const Table table = token.table();
  if (table == Table::TypeDef || table == Table::TypeRef || table == Table::TypeSpec) return names.type(token);
  return names.isField(token) ? "field " + names.field(token) : "method " + names.method(token);
}

std::string operandText(const Names& names, const Instruction& instruction) {
  using enum metadata::OperandKind;
  switch (operandKind(instruction.opcode)) {
    case None: return {};
    case Float32: return realOperand(static_cast<float>(instruction.real));
    case Float64: return realOperand(instruction.real);
    case ShortBranch:
    case Branch: return codeLabel(static_cast<uint32_t>(instruction.integer));
    case Switch: {
      std::vector<std::string> labels(instruction.switchCount);
      for (uint32_t i = 0; i < instruction.switchCount; ++i) labels[i] = codeLabel(instruction.switchTarget(i));
      return fmt::format("({})", joined(labels));
    }
    case Method: return names.method(instruction.token);
    case Field: return names.field(instruction.token);
    case Type: return names.type(instruction.token);
    case Token: return anyTokenText(names, instruction.token);
    case String: return stringLiteral(names.image().userString(instruction.token));
    case Signature: {
      const Names::Signature site = names.signature(names.image().standAloneSig(instruction.token).signature);
      return fmt::format("{}{}({})", site.convention, site.result, joined(site.parameters));
    }
    default: return std::to_string(instruction.integer);
  }
}

std::string handlerKindText(const Names& names, const ExceptionClause& clause) {
  switch (clause.kind) {
    case ExceptionClause::Kind::Catch: return "catch " + names.type(clause.catchType);
    case ExceptionClause::Kind::Filter: return "filter " + codeLabel(clause.filterOffset);
    case ExceptionClause::Kind::Finally: return "finally";
    default: return "fault";
  }
}

void writeLocals(const Names& names, const metadata::MethodBody& body, Output& output) {
  if (body.localSignature.isNil()) {
    if (body.initLocals) output.write(".zeroinit");
    return;
  }
  const std::vector<std::string> types = names.locals(body.localSignature);
  output.line(".locals {}(", body.initLocals ? "init " : "");
  for (size_t i = 0; i < types.size(); ++i) output.line("  {} V_{}{}", types[i], i, i + 1 < types.size() ? "," : "");
  output.write(")");
}

}  // namespace

void writeMethodBody(const Names& names, Token methodDef, Output& output) {
  const metadata::MethodBody body = names.image().methodBody(methodDef);
  output.line(".maxstack {}", body.maxStack);
  writeLocals(names, body, output);
  uint32_t offset = 0;
  while (offset < body.code.size()) {
    const Instruction instruction = metadata::decodeInstruction(body.code, offset);
    const std::string operand = operandText(names, instruction);
    output.line("{}: {}{}{}", codeLabel(offset), opcodeName(instruction.opcode), operand.empty() ? "" : " ", operand);
    offset = instruction.next;
  }
  if (!body.clauses.empty()) output.line("{}:", codeLabel(offset));
  for (const ExceptionClause& clause : body.clauses) {
    output.line(".try {} to {} {} handler {} to {}", codeLabel(clause.tryOffset),
                codeLabel(clause.tryOffset + clause.tryLength), handlerKindText(names, clause),
                codeLabel(clause.handlerOffset), codeLabel(clause.handlerOffset + clause.handlerLength));
  }
}

}  // namespace cilbridge::inspector
