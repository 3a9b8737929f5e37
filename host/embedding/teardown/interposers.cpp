#include "host/embedding/teardown/interposers.h"

#include <dlfcn.h>

#include "interop/ffi/binding.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/il_source.h"

namespace cilbridge::embedding {
namespace {

const void* frameworkFunction(vm::Thread& thread, std::string_view library, std::string_view name) {
  const std::string path = fmt::format("{}/{}.so", thread.runtime().resolver().coreFramework().directory, library);
  const vm::NativeScope native(thread);
  void* handle = dlopen(path.c_str(), RTLD_LAZY);
  const void* function = handle != nullptr ? dlsym(handle, std::string(name).c_str()) : nullptr;
  if (function == nullptr) fail(ErrorKind::EntryPointNotFound, "cannot find {} in {}", name, path);
  return function;
}

// It supplies no body. It binds the import first, and leaves the stub to interop/ffi.
class InterposingProvider final : public vm::BodyProvider {
 public:
  explicit InterposingProvider(Interposers interposers) : interposers_(std::move(interposers)) {}

  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    if (method.kind() != types::MethodKind::Defined || !method.isPInvoke()) return nullptr;
    if (!method.module()->assembly().isFramework()) return nullptr;
    const metadata::Image& image = method.module()->image();
    const std::optional<metadata::ImplMapRow> row = image.implMapOf(method.token());
    if (const Interposers::Entry* entry = row ? interposers_.find(row->importName) : nullptr) {
      const std::string_view library = image.moduleRef(row->importScope).name;
      entry->originalIn(thread.runtime()) = frameworkFunction(thread, library, row->importName);
      ffi::targetCellOf(thread, method) = entry->replacement;
    }
    return nullptr;
  }

 private:
  const Interposers interposers_;
};

}  // namespace

const Interposers::Entry* Interposers::find(std::string_view entryPoint) const {
  const auto found = entries_.find(entryPoint);
  return found != entries_.end() ? &found->second : nullptr;
}

void* libraryOf(const void* function) {
  Dl_info library{};
  dladdr(function, &library);
  return dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

void interpose(vm::Runtime& runtime, Interposers interposers) {
  runtime.addBodyProvider(std::make_unique<InterposingProvider>(std::move(interposers)));
}

}  // namespace cilbridge::embedding
