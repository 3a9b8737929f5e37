#include "runtime/verifier/delegates.h"

#include <algorithm>

#include "runtime/types/assignability.h"

namespace cilbridge::verifier {

namespace {

// Matches the delegate's parameters with the last of the target's.
bool signatureServes(const Contract& target, const types::Signature& invoke) {
  const std::span<const Parameter> parameters = std::span(target.parameters).last(invoke.parameters.size());
  return isReadableAs(*target.result, *invoke.returnType) &&
         std::equal(parameters.begin(), parameters.end(), invoke.parameters.begin(),
                    [](const Parameter& parameter, Type* given) { return isReadableAs(*given, *parameter.type); });
}

// A lambda in a C# field initializer is one, and is bound to `this` before the base constructor has run.
bool isOwnPrivateMethod(const Frame& frame, const Method& target) {
  using metadata::MethodAttributes;
  return &target.owner() == &frame.method.owner() &&
         (target.attributes() & MethodAttributes::kMemberAccessMask) == MethodAttributes::kPrivate;
}

void checkBoundArgument(Frame& frame, Method& target, Type& type, const Value& bound) {
  Type& wanted = target.isStatic() ? type : target.owner();
  const bool takesBox = !target.isStatic() && wanted.isValueType();
  const bool suits = takesBox ? bound.kind == Kind::Object && bound.type == &wanted
                              : types::isKnownReference(wanted) && fitOf(bound, wanted) == Fit::Verifiable;
  if (!suits)
    frame.mismatch(Fit::Unverifiable, fmt::format("{} as the target of {}", describe(wanted), target.displayName()),
                   bound);
  if (target.isStatic()) return;
  frame.checkProtectedAccess(bound, wanted, target.attributes());
  if (frame.before(1).opcode == Opcode::Ldftn) checkNonVirtualUse(frame, target, bound);
}

// Null unless there is just one, since the runtime calls the target with whatever any Invoke is given.
Method* soleInvokeOf(Type& delegate) {
  const std::span<Method* const> methods = delegate.methods();
  const auto isInvoke = [](Method* method) { return method->name() == "Invoke"; };
  if (std::count_if(methods.begin(), methods.end(), isInvoke) != 1) return nullptr;
  Method* invoke = *std::find_if(methods.begin(), methods.end(), isInvoke);
  return invoke->isStatic() || !invoke->methodArguments().empty() ? nullptr : invoke;
}

bool takesTargetAndCode(const Frame& frame, Method& constructor) {
  const types::TypeList parameters = constructor.signature().parameters;
  return parameters.size() == 2 && parameters[0] == &frame.core(CoreType::Object) &&
         haveSameVerificationType(*parameters[1], frame.core(CoreType::IntPtr));
}

}  // namespace

void checkDelegateConstruction(Frame& frame, Method& constructor, std::span<const Value> arguments) {
  Type& delegate = constructor.owner();
  Method* invoke = soleInvokeOf(delegate);
  if (invoke == nullptr || !takesTargetAndCode(frame, constructor))
    return frame.unverifiable("{} is not a well-formed delegate", describe(delegate));
  frame.expect(arguments[0], frame.core(CoreType::Object));
  frame.expect(arguments[1], frame.core(CoreType::IntPtr));
  const bool followsLoad = frame.before(1).opcode == Opcode::Ldftn || frame.before(1).opcode == Opcode::Ldvirtftn;
  if (arguments[1].method == nullptr || !followsLoad) {
    return frame.mismatch(Fit::Unverifiable, "a method pointer straight from ldftn, or from dup and ldvirtftn",
                          arguments[1]);
  }

  Method& target = *arguments[1].method;
  if (!isOwnPrivateMethod(frame, target)) frame.checkUsable(arguments[0]);
  const Contract& contract = frame.members.contractOf(target);
  const size_t count = invoke->signature().parameters.size();
  const bool isClosed = contract.parameters.size() == count + 1;
  const bool isOpen = contract.parameters.size() == count && target.isStatic();
  if ((!isClosed && !isOpen) || !signatureServes(contract, invoke->signature())) {
    return frame.unverifiable("expected a method with the signature of {}, found {}", describe(delegate),
                              target.displayName());
  }
  if (isClosed) checkBoundArgument(frame, target, *contract.parameters.front().type, arguments[0]);
  if (!honours(contract, frame.members.contractOf(*invoke), count)) {
    frame.unverifiable("{} does more with its references than {} allows", target.displayName(), describe(delegate));
  }
}

void checkNonVirtualUse(Frame& frame, Method& target, const Value& receiver) {
  if (!target.isVirtual() || target.isFinal() || target.owner().isSealed() || receiver.isThis) return;
  if (receiver.kind != Kind::Object || receiver.type->isValueType()) return;
  frame.mismatch(Fit::Unverifiable, fmt::format("'this' to use the virtual {} without dispatch", target.displayName()),
                 receiver);
}

}  // namespace cilbridge::verifier
