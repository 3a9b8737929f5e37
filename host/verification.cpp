#include "host/verification.h"

#include <fmt/core.h>

#include "runtime/verifier/verifier.h"
#include "runtime/vm/core_members.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::host {
namespace {

// Kept with a method's definition, since it holds for every instantiation.
struct Verification {
  std::optional<verifier::Finding> finding;
};

const Verification& verificationOf(vm::Thread& thread, types::Method& definition) {
  vm::Extensions& extensions = vm::extensionsOf(thread, definition);
  if (const auto* known = extensions.find<Verification>()) return *known;
  return extensions.get<Verification>(Verification{verifier::Verifier().verify(definition)});
}

std::unique_ptr<vm::IlSource> bodyThatRefuses(vm::Thread& thread, const std::string& message) {
  types::Type& exception = thread.types().coreType("System.Security", "VerificationException");
  vm::IlBuilder il(thread);
  types::Method& constructor = vm::methodNamed(exception, ".ctor", {&il.core(types::CoreType::String)});
  il.loadString(message).emit(metadata::Opcode::Newobj, constructor);
  return il.emit(metadata::Opcode::Throw).finish();
}

class VerifyingProvider final : public vm::BodyProvider {
 public:
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    if (!method.hasBody() || method.module()->assembly().isFramework()) return nullptr;
    const std::optional<verifier::Finding>& finding = verificationOf(thread, method.definition()).finding;
    if (!finding) return nullptr;
    return bodyThatRefuses(thread, fmt::format("{} is {} at IL_{:04x}: {}", method.displayName(),
                                               nameOf(finding->verdict), finding->offset, finding->message));
  }
};

}  // namespace

void requireVerification(vm::Runtime& runtime) { runtime.addBodyProvider(std::make_unique<VerifyingProvider>()); }

}  // namespace cilbridge::host
