#include "runtime/verifier/inline_arrays.h"

#include <algorithm>
#include <array>

#include "metadata/image.h"
#include "runtime/verifier/frame.h"

namespace cilbridge::verifier {

// Each is generic in the buffer and the element. Its body is
//   [ldarg.0; ldind.u1; pop;]  which checks for null
//   ldarg.0; [call Unsafe.AsRef<Buffer>;] call Unsafe.As<Buffer, Element>; [ldarg.1; call lastCall<Element>;] ret
struct InlineArrayHelper {
  std::string_view name;
  std::string_view lastCall;
  bool isReadOnly;

  bool takesIndex() const { return lastCall == "Add"; }
};

namespace {

constexpr std::array<InlineArrayHelper, 6> kInlineArrayHelpers = {{
    {"InlineArrayAsSpan", "CreateSpan", false},
    {"InlineArrayAsReadOnlySpan", "CreateReadOnlySpan", true},
    {"InlineArrayElementRef", "Add", false},
    {"InlineArrayElementRefReadOnly", "Add", true},
    {"InlineArrayFirstElementRef", "", false},
    {"InlineArrayFirstElementRefReadOnly", "", true},
}};

class HelperMatcher {
 public:
  HelperMatcher(Method& method, const InlineArrayHelper& helper)
      : method_(method), helper_(helper), body_(method.module()->image().methodBody(method.token())) {}

  bool matches() {
    const types::TypeList both = method_.methodArguments();
    const types::TypeList parameters = method_.signature().parameters;
    const bool takesNumber = !helper_.lastCall.empty();
    if (!body_.clauses.empty() || parameters.size() != (takesNumber ? 2 : 1) ||
        parameters[0] != &both[0]->byRefType()) {
      return false;
    }
    if (!reads(Opcode::Ldarg0)) return false;
    if (reads(Opcode::LdindU1) && !(reads(Opcode::Pop) && reads(Opcode::Ldarg0))) return false;
    if ((helper_.isReadOnly && !calls("AsRef", both.first(1))) || !calls("As", both)) return false;
    if (takesNumber && !(reads(Opcode::Ldarg1) && calls(helper_.lastCall, both.last(1)))) return false;
    return reads(Opcode::Ret) && lastCallee_->signature().returnType == method_.signature().returnType &&
           (!takesNumber || parameters[1] == lastCallee_->signature().parameters.back());
  }

 private:
  // Advances only over a match.
  bool reads(Opcode opcode) {
    if (last_.next >= body_.code.size()) return false;
    const Instruction next = metadata::decodeInstruction(body_.code, last_.next);
    if (next.opcode == opcode) last_ = next;
    return next.opcode == opcode;
  }

  bool calls(std::string_view name, types::TypeList arguments) {
    if (!reads(Opcode::Call)) return false;
    lastCallee_ = &method_.module()->resolveMethod(last_.token, method_.genericContext());
    const std::string_view owner = lastCallee_->owner().name();
    const types::TypeList actual = lastCallee_->methodArguments();
    const types::TypeList parameters = lastCallee_->signature().parameters;
    return lastCallee_->module() == &method_.owner().system().coreLib().manifestModule() &&
           (owner == "Unsafe" || owner == "MemoryMarshal") && lastCallee_->name() == name &&
           std::equal(actual.begin(), actual.end(), arguments.begin(), arguments.end()) && !parameters.empty() &&
           parameters[0] == &arguments[0]->byRefType();
  }

  Method& method_;
  const InlineArrayHelper& helper_;
  metadata::MethodBody body_;
  Instruction last_;
  Method* lastCallee_ = nullptr;
};

// 0 unless the buffer is an inline array of these elements.
uint32_t inlineLengthOf(Type& buffer, Type& element) {
  if (!buffer.isValueType()) return 0;
  const std::span<Field* const> fields = buffer.fields();
  const auto first = std::find_if(fields.begin(), fields.end(), [](Field* field) { return !field->isStatic(); });
  return first != fields.end() && &(*first)->type() == &element ? buffer.inlineArrayLength() : 0;
}

}  // namespace

void recognizeInlineArrayHelper(Method& method, Contract& contract) {
  using metadata::MethodAttributes;
  const bool isInternal = (method.attributes() & MethodAttributes::kMemberAccessMask) == MethodAttributes::kAssembly;
  if (method.methodArguments().size() != 2 || !isInternal || !method.isStatic() || !method.hasBody()) return;
  // As the implementation of a static virtual method, it could be called under another name.
  if (!method.owner().isSealed() || !method.module()->image().methodImplsOf(method.owner().token()).empty()) return;
  for (const InlineArrayHelper& helper : kInlineArrayHelpers) {
    if (helper.name != method.name() || !HelperMatcher(method.definition(), helper).matches()) continue;
    contract.helper = &helper;
    contract.resultAccess = helper.isReadOnly ? Access::ReadOnly : Access::Writable;
    contract.parameters[0] = {.type = contract.parameters[0].type, .access = contract.resultAccess};
  }
}

void checkInlineArrayCall(Frame& frame, Method& method, const InlineArrayHelper& helper,
                          std::span<const Value> arguments) {
  Type& buffer = *method.methodArguments()[0];
  Type& element = *method.methodArguments()[1];
  const uint32_t length = inlineLengthOf(buffer, element);
  if (length == 0)
    return frame.unverifiable("expected an inline array of {}, found {}", describe(element), describe(buffer));
  if (helper.lastCall.empty()) return;
  const std::optional<uint32_t> constant = arguments[1].constant();
  const std::optional<uint32_t> number = constant ? constant : frame.counters.boundOfLastLoad(frame);
  frame.needsCounters |= !number;
  const uint32_t greatest = helper.takesIndex() ? length - 1 : length;
  if (!number || *number > greatest) {
    frame.unverifiable("expected a number known to be from 0 to {} for an inline array of {}, found {}", greatest,
                       length, constant ? std::to_string(*constant) : describe(arguments[1]));
  }
}

}  // namespace cilbridge::verifier
