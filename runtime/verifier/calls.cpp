#include "runtime/types/assignability.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/verifier/delegates.h"
#include "runtime/verifier/escapes.h"
#include "runtime/verifier/inline_arrays.h"
#include "runtime/verifier/instructions.h"
#include "runtime/verifier/raw_memory.h"

namespace cilbridge::verifier {

namespace {

// They stay on the stack.
std::span<const Value> topOfStack(const Frame& frame, size_t count) {
  const std::span<const Value> stack = frame.state.stack;
  if (count > stack.size()) frame.invalid("expected {} arguments on the stack, found {}", count, stack.size());
  return stack.last(count);
}

void dropFromStack(Frame& frame, size_t count) { frame.state.stack.resize(frame.state.stack.size() - count); }

const Contract& checkedContractOf(Frame& frame, Method& callee) {
  const Contract& contract = frame.members.contractOf(callee);
  if (!contract.meetsConstraints)
    frame.unverifiable("the type arguments of {} break their constraints", callee.displayName());
  if (contract.isUnsafeApi && !frame.finding) frame.unverifiable("{} is not type safe", callee.displayName());
  if (callee.isTypeInitializer()) frame.unverifiable("only the runtime may call a type initializer");
  return contract;
}

void checkArguments(Frame& frame, const Contract& contract, std::span<const Value> arguments) {
  const std::span<const Parameter> parameters = std::span(contract.parameters).last(arguments.size());
  for (size_t i = 0; i < arguments.size(); i++) {
    frame.expect(arguments[i], *parameters[i].type);
    frame.checkUsable(arguments[i]);
    frame.expectAccess(arguments[i], parameters[i].access);
  }
}

// Those of a vararg call that the callee does not declare.
void popVariableArguments(Frame& frame, Method& callee) {
  const metadata::Token token = frame.instruction.token;
  if (callee.signature().convention != types::Convention::VarArg || token.table() != metadata::Table::MemberRef) return;
  const types::TypeList all =
      frame.method.module()->resolveCallSignature(token, frame.method.genericContext()).parameters;
  for (size_t i = all.size(); i > callee.signature().parameters.size(); i--) {
    const Value argument = frame.pop();
    frame.expect(argument, *all[i - 1]);
    frame.expectAccess(argument, Access::Writable);
  }
}

// A struct decides for itself whether a call changes it (III.1.8.1.2.2), but what a ref struct holds must be followed.
void checkStructReceiver(Frame& frame, const Value& receiver, Type& type, const Parameter& self) {
  if (receiver.kind == Kind::Object) return frame.mismatch(Fit::Unverifiable, describe(type) + "&", receiver);
  frame.expect(receiver, type.byRefType());
  if (self.isOut || mayBeRefStruct(type)) frame.expectAccess(receiver, self.access);
}

void checkConstrainedType(Frame& frame, Method& callee) {
  Type& type = *frame.prefixes.constrained;
  if (!types::isCompatibleWith(type, callee.owner())) {
    frame.unverifiable("expected a constrained type that has {}, found {}", callee.displayName(), describe(type));
  }
}

// For call and ldftn, which name the method that runs unless a constrained type supplies it.
void checkDirectTarget(Frame& frame, Method& callee) {
  if (frame.prefixes.constrained == nullptr) {
    if (callee.isAbstract()) frame.invalid("{} is abstract", callee.displayName());
    return;
  }
  if (!callee.isStatic() || !callee.owner().isInterface())
    frame.invalid("only an interface's static method may be constrained here");
  checkConstrainedType(frame, callee);
}

// A call constrained to a ref struct is held to the contract of the method that it runs, which may be readonly.
const Contract& contractOfCall(Frame& frame, Method& callee) {
  const Contract& declared = checkedContractOf(frame, callee);
  Type* type = frame.prefixes.constrained;
  if (type == nullptr || !type->isByRefLike() || callee.isStatic() || !types::isCompatibleWith(*type, callee.owner()))
    return declared;
  Method* implementation = callee.isVirtual() ? types::findImplementation(*type, callee) : nullptr;
  if (implementation != nullptr && &implementation->owner() == type) return frame.members.contractOf(*implementation);
  frame.unverifiable("the ref struct {} would have to be boxed for {}", describe(*type), callee.displayName());
  return declared;
}

// ECMA-335 III.1.8.1.4. F# does it with callvirt.
void chainConstructor(Frame& frame, Method& callee, const Value& receiver) {
  Type& owner = frame.method.owner();
  if (!frame.isUnreadyThis(receiver)) {
    frame.expect(receiver, callee.owner());
    return frame.mismatch(Fit::Unverifiable, "'this' of a constructor that has called no other", receiver);
  }
  if (&callee.owner() != &owner && &callee.owner() != owner.baseType()) {
    frame.unverifiable("{} is not a constructor of this class or of its base class", callee.displayName());
  }
  if (callee.owner().isDelegate()) frame.unverifiable("a delegate may only be made with newobj");
  frame.state.isThisReady = true;
}

void checkReceiver(Frame& frame, Method& callee, const Value& receiver, const Parameter& self) {
  Type& owner = callee.owner();
  if (callee.isConstructor() && !owner.isValueType()) return chainConstructor(frame, callee, receiver);
  frame.checkUsable(receiver);
  if (Type* constrained = frame.prefixes.constrained) {
    checkStructReceiver(frame, receiver, *constrained, self);
    checkConstrainedType(frame, callee);
    return frame.checkProtectedAccess(objectOf(*constrained), owner, callee.attributes());
  }
  if (owner.isValueType()) {
    if (frame.instruction.opcode == Opcode::Callvirt)
      frame.unverifiable("a value type's method needs call or constrained.");
    return checkStructReceiver(frame, receiver, owner, self);
  }
  if (receiver.kind == Kind::Address || receiver.kind == Kind::NativeInt) {
    return frame.mismatch(Fit::Unverifiable, describe(owner), receiver);
  }
  frame.expect(receiver, owner);
  frame.checkProtectedAccess(receiver, owner, callee.attributes());
  if (frame.instruction.opcode == Opcode::Call) checkNonVirtualUse(frame, callee, receiver);
}

// ECMA-335 III.2.4, except that addresses may be passed if they lead outside the frame.
void checkTailCall(Frame& frame, std::span<const Value> arguments) {
  if (frame.state.stack.size() != arguments.size()) frame.invalid("a tail call leaves values on the stack");
  if (frame.instructionAt(frame.instruction.next).opcode != Opcode::Ret)
    frame.invalid("a tail call is not followed by ret");
  for (const Value& argument : arguments) {
    frame.expectLifetime(argument.provenance.lifetime, Lifetime::Scoped, "into a tail call");
  }
}

}  // namespace

void call(Frame& frame) {
  Method& callee = frame.methodOperand();
  const Contract& contract = contractOfCall(frame, callee);
  const bool hasThis = callee.signature().hasThis;
  if (frame.instruction.opcode == Opcode::Call) {
    checkDirectTarget(frame, callee);
  } else if (!hasThis) {
    frame.invalid("{} is static", callee.displayName());
  }
  if (frame.prefixes.isReadonly && callee.kind() != types::MethodKind::ArrayAddress) {
    frame.invalid("readonly. may prefix only a call of an array's Address");
  }
  // Compilers build a span straight in its variable.
  const bool isPlain = frame.prefixes.constrained == nullptr && !frame.prefixes.isTail;
  if (isPlain && callee.isConstructor() && tryWrapInSpan(frame, callee)) return storeIndirect(frame, &callee.owner());

  popVariableArguments(frame, callee);
  const std::span<const Value> arguments = topOfStack(frame, contract.parameters.size());
  checkArguments(frame, contract, arguments.subspan(hasThis ? 1 : 0));
  if (hasThis) checkReceiver(frame, callee, arguments.front(), contract.parameters.front());
  if (contract.helper != nullptr) checkInlineArrayCall(frame, callee, *contract.helper, arguments);
  if (frame.prefixes.isTail) checkTailCall(frame, arguments);
  const bool isTraced = contract.movesAddresses || callee.isConstructor();
  Provenance result = isTraced ? traceEscapes(frame, callee, contract, arguments) : Provenance();
  if (frame.prefixes.isReadonly) result.access = Access::Controlled;
  dropFromStack(frame, arguments.size());
  if (!isVoid(*contract.result)) frame.push(valueOf(*contract.result, result));
}

void callIndirect(Frame& frame) {
  const metadata::Token token = frame.instruction.token;
  if (token.table() != metadata::Table::StandAloneSig) frame.invalid("the token does not name a signature");
  const types::Signature& signature = frame.method.module()->resolveCallSignature(token, frame.method.genericContext());
  frame.unverifiable("it is never verifiable");
  frame.popIndex();
  const std::span<const Value> arguments = topOfStack(frame, signature.parameters.size() + (signature.hasThis ? 1 : 0));
  const std::span<const Value> declared = arguments.last(signature.parameters.size());
  for (size_t i = 0; i < declared.size(); i++) frame.expect(declared[i], *signature.parameters[i]);
  if (frame.prefixes.isTail) checkTailCall(frame, arguments);
  dropFromStack(frame, arguments.size());
  if (!isVoid(*signature.returnType)) frame.push(valueOf(*signature.returnType));
}

void newObject(Frame& frame) {
  Method& constructor = frame.methodOperand();
  Type& type = constructor.owner();
  if (!constructor.isConstructor() || !constructor.signature().hasThis)
    frame.invalid("{} is not a constructor", constructor.displayName());
  if (type.isAbstract() && !type.isArray()) frame.invalid("{} is abstract", describe(type));
  const Contract& contract = checkedContractOf(frame, constructor);
  if (tryWrapInSpan(frame, constructor)) return;

  popVariableArguments(frame, constructor);
  const std::span<const Value> arguments = topOfStack(frame, contract.parameters.size() - 1);
  if (type.isDelegate()) {
    checkDelegateConstruction(frame, constructor, arguments);
  } else {
    checkArguments(frame, contract, arguments);
  }
  frame.checkProtectedAccess(objectOf(type), type, constructor.attributes());
  const Provenance held =
      contract.movesAddresses ? traceEscapes(frame, constructor, contract, arguments) : Provenance();
  dropFromStack(frame, arguments.size());
  frame.push(valueOf(type, held));
}

void loadFunction(Frame& frame) {
  Method& target = frame.methodOperand();
  if (checkedContractOf(frame, target).helper != nullptr)
    frame.unverifiable("{} may only be called", target.displayName());
  if (target.isConstructor()) frame.unverifiable("a constructor may only be called");
  if (frame.instruction.opcode == Opcode::Ldftn) {
    checkDirectTarget(frame, target);
  } else {
    if (target.isStatic()) frame.invalid("{} is static", target.displayName());
    const Value receiver = frame.popObject();
    if (receiver.kind == Kind::Object && !target.owner().isValueType()) frame.expect(receiver, target.owner());
  }
  // What is known of the pointer serves only a delegate's constructor, which must come next (III.1.8.1.5).
  const bool isBound = frame.instruction.opcode == Opcode::Ldftn || frame.before(1).opcode == Opcode::Dup;
  const bool isUsedAtOnce = frame.instructionAt(frame.instruction.next).opcode == Opcode::Newobj;
  frame.push({.kind = Kind::NativeInt, .method = isBound && isUsedAtOnce ? &target : nullptr});
}

}  // namespace cilbridge::verifier
