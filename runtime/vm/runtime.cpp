#include "runtime/vm/runtime.h"

#include "metadata/error.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/exception_dispatch.h"
#include "runtime/vm/faults.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/trampolines.h"

namespace cilbridge::vm {

RuntimeState::RuntimeState(Runtime& runtime, std::unique_ptr<resolver::Resolver> files, const RuntimeOptions& chosen)
    : options(chosen),
      resolver(std::move(files)),
      types(*resolver, options.usesVectors ? types::CpuFeatures::ofThisMachine() : types::CpuFeatures()),
      core(types),
      heap({.limitBytes = chosen.heapLimitBytes, .stress = chosen.gcStress, .verify = chosen.verifyHeap}),
      code(cilbridgeFirstCall),
      world(heap, chosen.gcStress),
      stress(chosen.gcStress ? std::make_unique<GcStress>() : nullptr),
      threads(runtime, world) {}

RuntimeState::~RuntimeState() = default;

Runtime::Runtime(std::unique_ptr<resolver::Resolver> resolver, const RuntimeOptions& options)
    : state_(std::make_unique<RuntimeState>(*this, std::move(resolver), options)), extensions_(state_->extensions) {
  installFaultHandlers();
  const RuntimeScope scope(*this);
  makeSpareOutOfMemory(scope.thread());
}

Runtime::~Runtime() {
  const bool isUnused = shutDown();
  CILBRIDGE_CHECK(isUnused, "a runtime that is not on the heap was destroyed while threads still use it");
  extensions_.clear();  // while they can still reach the runtime
}

void Runtime::operator delete(Runtime* runtime, std::destroying_delete_t /*unused*/) {
  if (!runtime->shutDown()) return;
  runtime->~Runtime();
  ::operator delete(runtime);
}

const RuntimeOptions& Runtime::options() const { return state_->options; }
resolver::Resolver& Runtime::resolver() const { return *state_->resolver; }
types::TypeSystem& Runtime::types() const { return state_->types; }
gc::Heap& Runtime::heap() const { return state_->heap; }

void Runtime::setCompiler(std::unique_ptr<Compiler> compiler) { state_->compiler = std::move(compiler); }
void Runtime::setNativeCaller(std::unique_ptr<NativeCaller> caller) { state_->nativeCaller = std::move(caller); }
void Runtime::addBodyProvider(std::unique_ptr<BodyProvider> provider) {
  state_->bodyProviders.push_back(std::move(provider));
}

Compiler& Runtime::compiler() const {
  CILBRIDGE_CHECK(state_->compiler, "the runtime was given no compiler");
  return *state_->compiler;
}

NativeCaller& Runtime::nativeCaller() const {
  CILBRIDGE_CHECK(state_->nativeCaller, "the runtime was given no native caller");
  return *state_->nativeCaller;
}

void Runtime::waitForForegroundThreads(Thread& caller) { state_->threads.waitForForegroundThreads(caller); }
bool Runtime::shutDown() { return state_->threads.shutDown(); }
bool Runtime::isShuttingDown() const { return state_->threads.isShuttingDown(); }

}  // namespace cilbridge::vm
