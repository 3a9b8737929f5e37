#include "host/host.h"

#include <filesystem>

#include "corelib/corelib.h"
#include "corelib/reflection/reflection.h"
#include "host/verification.h"
#include "interop/ffi/ffi.h"
#include "interop/remoting/proxies/components.h"
#include "interop/remoting/proxies/remoting.h"
#include "jit/store/prejit.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/statics.h"

namespace cilbridge::host {
namespace {

using types::CoreType;

types::Assembly& loadMainAssembly(vm::Runtime& runtime) {
  const std::string& path = runtime.resolver().applicationPath();
  if (path.empty()) fail(ErrorKind::Usage, "the assembly's path is empty");
  return runtime.types().defaultContext().loadFile(path);
}

// ECMA-335 II.15.4.1.2.
bool canBeMain(types::Method& method) {
  if (!method.isStatic() || method.containsGenericParameters()) return false;
  types::TypeSystem& system = method.owner().system();
  const types::Signature& signature = method.signature();
  const types::Type* result = signature.returnType;
  const bool returnsStatus = result == &system.core(CoreType::Int32) || result == &system.core(CoreType::UInt32);
  if (!returnsStatus && result != &system.core(CoreType::Void)) return false;
  const types::TypeList parameters = signature.parameters;
  return parameters.empty() || (parameters.size() == 1 && parameters[0] == &system.core(CoreType::String).vectorType());
}

types::Method& findMain(types::Assembly& assembly) {
  const std::string& path = assembly.manifestModule().image().path();
  types::Method* main = assembly.entryPoint();
  if (main == nullptr) fail(ErrorKind::Usage, "{} has no entry point: it is a library, not a program", path);
  if (!canBeMain(*main)) {
    fail(ErrorKind::BadImage,
         "{}: the entry point {} must be static, take nothing or a string[], and return void or int", path,
         main->displayName());
  }
  return *main;
}

void runMain(vm::Thread& thread, types::Method& main, std::span<const std::string> arguments) {
  vm::Runtime& runtime = thread.runtime();
  const bool returnsStatus = main.signature().returnType != &thread.types().core(CoreType::Void);
  const vm::Root argumentArray(thread,
                               corelib::setCommandLine(thread, runtime.resolver().applicationPath(), arguments));
  vm::initializeModule(thread, *main.module());
  const auto status = main.signature().parameters.empty() ? vm::callTopLevel<int32_t>(thread, main)
                                                          : vm::callTopLevel<int32_t>(thread, main, argumentArray);
  if (returnsStatus) corelib::setExitCode(runtime, status);
}

}  // namespace

std::string installRootOfExecutable() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
}

std::unique_ptr<vm::Runtime> makeRuntime(const Options& options) {
  const std::filesystem::path root = options.installRoot;
  resolver::ResolverOptions search = {
      .applicationPath = options.assemblyPath,
      .frameworkSearch =
          resolver::FrameworkSearch::fromEnvironment(options.frameworkPath, root.empty() ? root : root / "dotnet"),
  };
  std::error_code ignored;
  if (const auto library = root / "lib" / "Cilbridge.dll"; !root.empty() && std::filesystem::exists(library, ignored)) {
    search.runtimeAssemblies.push_back(library);
  }
  return std::make_unique<vm::Runtime>(
      std::make_unique<resolver::Resolver>(search),
      vm::RuntimeOptions{.gcStress = options.gcStress, .usesVectors = !options.avoidsVectors});
}

void installParts(vm::Runtime& runtime, const Options& options) {
  jit::Options compiling = options.jit;
  if (options.verify) compiling.storeFolder.clear();  // stored code would pass the verifier by
  runtime.setCompiler(jit::makeCompiler(runtime, compiling));
  if (options.verify) requireVerification(runtime);
  corelib::install(runtime);
  remoting::install(runtime);
  remoting::installComponents(runtime, options.verify);
  ffi::install(runtime);  // last, since it takes every P/Invoke that the others leave
}

Host::Host(const Options& options) : runtime_(makeRuntime(options)), assembly_(loadMainAssembly(*runtime_)) {
  installParts(*runtime_, options);
  corelib::setEntryAssembly(*runtime_, assembly_);
}

Host::~Host() = default;

int Host::run(std::span<const std::string> arguments) {
  const vm::RuntimeScope scope(*runtime_);
  vm::Thread& thread = scope.thread();
  types::Method& main = findMain(assembly_);
  thread.setBackground(false);
  try {
    corelib::start(thread);
    runMain(thread, main, arguments);
  } catch (const vm::ManagedException& exception) {
    vm::reportUnhandled(thread, exception.object());
  }
  corelib::awaitForegroundThreads(thread);
  corelib::raiseProcessExit(thread);
  return corelib::exitCode(*runtime_);
}

size_t Host::compileAhead(const jit::Progress& progress) {
  const vm::RuntimeScope scope(*runtime_);
  corelib::start(scope.thread());
  return jit::compileAhead(scope.thread(), assembly_, progress);
}

std::vector<std::string> Host::storeCode() {
  const vm::RuntimeScope scope(*runtime_);
  return jit::saveStoredCode(scope.thread());
}

}  // namespace cilbridge::host
