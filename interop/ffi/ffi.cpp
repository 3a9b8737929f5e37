#include "interop/ffi/ffi.h"

#include <mutex>
#include <unordered_map>

#include "interop/ffi/binding.h"
#include "interop/ffi/call_plan.h"
#include "interop/ffi/call_sites.h"
#include "interop/ffi/call_stub.h"
#include "interop/ffi/callbacks/callbacks.h"
#include "metadata/image.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/native_exceptions.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

class ImportBodies final : public vm::BodyProvider {
 public:
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    if (!importsFromLibrary(thread, method)) return nullptr;
    if (!method.isStatic()) fail(ErrorKind::BadImage, "{} is a P/Invoke, but not static", method.displayName());
    return makeCallStub(thread, method, CallOptions::ofImport(method),
                        [&](Stub& stub) { loadImportTarget(stub, method); });
  }
};

class LibffiCaller final : public vm::NativeCaller {
 public:
  Plan planFor(const types::Signature& signature) override {
    const types::NativeCallLayout layout = types::layOutNativeCall(signature);
    const std::scoped_lock lock(mutex_);
    return {&CallPlan::invoke, &plans_.try_emplace(CallPlan::keyOf(layout), layout).first->second};
  }

  const void* unmanagedEntryOf(vm::Thread& thread, types::Method& method) override {
    return ffi::unmanagedEntryOf(thread, method);
  }

  types::Method* variadicStubFor(vm::Thread& thread, types::Method& caller, types::Method& import,
                                 const types::Signature& site) override {
    return &ffi::variadicStubFor(thread, caller, import, site);
  }

  types::Method* indirectStubFor(vm::Thread& thread, types::Method& caller, const types::Signature& site) override {
    return ffi::indirectStubFor(thread, caller, site);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<uint64_t, CallPlan> plans_;
};

}  // namespace

// CoreLib's imports from "QCall" name the runtime's own entry points.
bool importsFromLibrary(vm::Thread& thread, types::Method& method) {
  if (method.kind() != types::MethodKind::Defined || !method.isPInvoke()) return false;
  if (&method.module()->assembly() != &thread.types().coreLib()) return true;
  const metadata::Image& image = method.module()->image();
  const std::optional<metadata::ImplMapRow> row = image.implMapOf(method.token());
  return row && image.moduleRef(row->importScope).name != "QCall";
}

void install(vm::Runtime& runtime) {
  runtime.addBodyProvider(std::make_unique<ImportBodies>());
  runtime.setNativeCaller(std::make_unique<LibffiCaller>());
  vm::catchNativeExceptions(runtime);
}

void prelink(vm::Thread& thread, types::Method& method) {
  if (!importsFromLibrary(thread, method)) return;
  const NativeSignature checked(thread, method, CallOptions::ofImport(method));
  if (targetCellOf(thread, method).load() == nullptr) bindImport(thread, &method);
}

}  // namespace cilbridge::ffi
