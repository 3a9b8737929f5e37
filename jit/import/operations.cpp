#include "jit/import/operations.h"

#include "jit/import/boxing.h"
#include "jit/import/calls.h"
#include "jit/import/symbols.h"
#include "jit/import/tokens.h"
#include "jit/import/values.h"
#include "metadata/error.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::jit {

namespace {

using metadata::Instruction;
using metadata::Opcode;

bool notePrefix(Frame& frame, const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Constrained: frame.prefixes.constrained = &typeOperand(frame, instruction.token); return true;
    case Opcode::Tail: frame.prefixes.isTail = true; return true;
    case Opcode::Volatile: frame.prefixes.isVolatile = true; return true;
    case Opcode::Readonly: frame.prefixes.isReadOnly = true; return true;
    case Opcode::Unaligned:        // x86-64 does not mind
    case Opcode::No: return true;  // skipping a check is optional
    default: return false;
  }
}

void duplicate(Frame& frame) {
  Operand top = frame.pop();
  if (top.boxOf != nullptr) top = makeBox(frame.context, top);  // both must be the same object
  frame.stack.push_back(top);
  top.isBorrowed = top.form == Operand::Form::Memory;
  frame.push(top);
}

bool importStackOperation(Frame& frame, const Instruction& instruction) {
  Context& context = frame.context;
  Graph& graph = context.graph;
  const size_t local = frame.argumentCount + instruction.integer;
  switch (instruction.opcode) {
    case Opcode::Nop: break;
    case Opcode::Break: context.builder.block->isCold = true; break;  // which is how a stub marks a rare path
    case Opcode::Dup: duplicate(frame); break;
    case Opcode::Pop: frame.pop(); break;
    case Opcode::Ldarg: frame.push(frame.variables.load(instruction.integer)); break;
    case Opcode::Ldarga: frame.push(frame.variables.address(instruction.integer)); break;
    case Opcode::Starg: frame.variables.store(instruction.integer, frame.pop()); break;
    case Opcode::Ldloc: frame.push(frame.variables.load(local)); break;
    case Opcode::Ldloca: frame.push(frame.variables.address(local)); break;
    case Opcode::Stloc: frame.variables.store(local, frame.pop()); break;
    case Opcode::Ldnull: frame.push(graph.constant(Kind::Ref, 0)); break;
    case Opcode::LdcI4: frame.push(Operand::literal(graph.constant(Kind::I32, instruction.integer))); break;
    case Opcode::LdcI8: frame.push(graph.constant(Kind::I64, instruction.integer)); break;
    case Opcode::LdcR4: frame.push(graph.floatConstant(Kind::F32, instruction.real)); break;
    case Opcode::LdcR8: frame.push(graph.floatConstant(Kind::F64, instruction.real)); break;
    case Opcode::Ldstr: {
      Value* text = stringSymbol(context, frame.source.resolveString(context.thread, instruction.token));
      frame.push(Operand::reference(text, &context.core(types::CoreType::String), true));
      break;
    }
    default: return false;
  }
  return true;
}

std::vector<Operand> popArguments(Frame& frame, const types::Signature& signature) {
  std::vector<Operand> arguments = frame.pop(signature.parameters.size() + (signature.hasThis ? 1 : 0));
  if (frame.prefixes.isTail) {
    if (frame.context.builder.block->clause != vm::kUnprotected) refuseIl("a tail call is made in a protected region");
    const std::span<const uint8_t> rest = frame.source.body().code.subspan(frame.nextOffset);
    if (rest.empty() || rest[0] != uint8_t(Opcode::Ret) || !frame.stack.empty())
      refuseIl("a tail call is not the last step");
  }
  return arguments;
}

// A variadic import is called through a stub that takes this site's arguments.
types::Method& calleeAtSite(Frame& frame, types::Method& named, metadata::Token token) {
  if (!named.isPInvoke() || named.signature().convention != types::Convention::VarArg) return named;
  const bool listsExtras = token.table() == metadata::Table::MemberRef;
  const types::Signature& site = listsExtras ? frame.source.resolveSignature(token) : named.signature();
  vm::Thread& thread = frame.context.thread;
  types::Method* stub = thread.runtime().nativeCaller().variadicStubFor(thread, frame.method, named, site);
  return stub != nullptr ? *stub : named;
}

bool importCallOperation(Frame& frame, const Instruction& instruction) {
  Context& context = frame.context;
  const auto method = [&]() -> types::Method& { return methodOperand(frame, instruction.token); };
  switch (instruction.opcode) {
    case Opcode::Call:
    case Opcode::Callvirt: {
      types::Method& callee = calleeAtSite(frame, method(), instruction.token);
      const auto import = instruction.opcode == Opcode::Call ? importCall : importVirtualCall;
      frame.push(import(frame, callee, popArguments(frame, callee.signature())));
      break;
    }
    case Opcode::Calli: {
      const types::Signature& signature = frame.source.resolveSignature(instruction.token);
      Value* target = coerce(context, asInteger(context, frame.pop()), Kind::I64);
      frame.push(importIndirectCall(frame, signature, target, popArguments(frame, signature)));
      break;
    }
    case Opcode::Newobj: {
      types::Method& constructor = method();
      frame.prefixes = {};
      frame.push(importNewObject(frame, constructor, frame.pop(constructor.signature().parameters.size())));
      break;
    }
    case Opcode::Ldftn: frame.push(functionPointer(frame, method())); break;
    case Opcode::Ldvirtftn: {
      types::Method& declared = method();
      if (declared.isStatic()) refuseIl("ldvirtftn names a static method");
      frame.push(virtualFunctionPointer(context, asObject(context, frame.pop()), declared));
      break;
    }
    case Opcode::Arglist: refuseIl("Vararg calling convention not supported.");
    default: return false;
  }
  return true;
}

}  // namespace

void importOperation(Frame& frame, const Instruction& instruction) {
  if (notePrefix(frame, instruction)) return;
  const bool isKnown = importStackOperation(frame, instruction) || importCallOperation(frame, instruction) ||
                       importMemoryOperation(frame, instruction) || importNumericOperation(frame, instruction) ||
                       importObjectOperation(frame, instruction);
  CILBRIDGE_CHECK(isKnown, opcodeName(instruction.opcode));
  frame.prefixes = {};
}

}  // namespace cilbridge::jit
