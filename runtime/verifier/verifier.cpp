#include "runtime/verifier/verifier.h"

#include "metadata/image.h"
#include "metadata/invalid_il.h"
#include "runtime/verifier/control_flow.h"
#include "runtime/verifier/overrides.h"

namespace cilbridge::verifier {

namespace {

bool isNativeCode(const types::Method& method) {
  using metadata::MethodImplAttributes;
  return (method.implAttributes() & MethodImplAttributes::kCodeTypeMask) == MethodImplAttributes::kNative;
}

std::optional<Finding> verifyFrame(Frame& frame) {
  try {
    followControlFlow(frame);
    frame.instruction = {};
    checkOverrides(frame);
    if (!frame.body.initLocals && (!frame.locals.empty() || frame.scan.hasLocalloc)) {
      frame.unverifiable("the method's locals are not zeroed at its start");
    }
    return std::move(frame.finding);
  } catch (const metadata::InvalidIl& error) {
    return findingFor(error, error.offset());
  } catch (const Error& error) {
    return findingFor(error, frame.instruction.offset);
  }
}

}  // namespace

std::string_view nameOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::Unverifiable: return "unverifiable";
    case Verdict::Invalid: return "invalid";
    default: return "unresolved";
  }
}

Finding findingFor(const Error& error, uint32_t offset) {
  const bool isMalformed = error.kind() == ErrorKind::InvalidProgram || error.kind() == ErrorKind::BadImage;
  const std::string_view message = error.what();  // of a missing assembly, further lines list the places tried
  return {isMalformed ? Verdict::Invalid : Verdict::Unresolved, offset,
          std::string(message.substr(0, message.find('\n')))};
}

Verifier::Verifier() : members_(std::make_unique<Members>()) {}

Verifier::~Verifier() = default;

std::optional<Finding> Verifier::verify(types::Method& method) {
  types::Method& definition = method.definition();
  if (isNativeCode(definition)) return Finding{Verdict::Unverifiable, 0, "the method is native code"};
  if (!definition.hasBody()) return std::nullopt;
  try {
    // The compiler's helpers for inline arrays are judged where they are called.
    if (members_->contractOf(definition).helper != nullptr) return std::nullopt;
    Frame frame(definition, *members_);
    std::optional<Finding> finding = verifyFrame(frame);
    if (!frame.needsCounters) return finding;
    Frame counting(definition, *members_);
    counting.followsCounters = true;
    return verifyFrame(counting);
  } catch (const metadata::InvalidIl& error) {
    return findingFor(error, error.offset());
  } catch (const Error& error) {
    return findingFor(error, 0);
  }
}

}  // namespace cilbridge::verifier
