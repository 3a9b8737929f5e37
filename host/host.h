#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "jit/compiler.h"
#include "jit/store/prejit.h"

namespace cilbridge::types {
class Assembly;
}

namespace cilbridge::vm {
class Runtime;
}

namespace cilbridge::host {

struct Options {
  std::string assemblyPath;   // the application, or the component to serve
  std::string frameworkPath;  // empty: look for one
  std::string installRoot;    // holds lib/Cilbridge.dll and, if set-up fetched .NET, dotnet/
  jit::Options jit{};
  bool gcStress = false;
  bool avoidsVectors = false;
  bool verify = false;  // refuse methods from outside the framework that do not verify
};

// The folder above the one that this process's executable is in.
std::string installRootOfExecutable();

// The two steps of building a runtime. A body provider that is added between them is asked before the parts' own.
std::unique_ptr<vm::Runtime> makeRuntime(const Options& options);
void installParts(vm::Runtime& runtime, const Options& options);

// A runtime for one assembly. It runs or serves once. Bad input throws Error.
class Host {
 public:
  explicit Host(const Options& options);
  ~Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  // Runs Main on the calling thread, waits for the foreground threads, raises ProcessExit and returns the exit status.
  // An unhandled exception aborts the process, as under dotnet.
  int run(std::span<const std::string> arguments);

  // For `prejit`: see jit/store/prejit.h. The first is in place of running.
  size_t compileAhead(const jit::Progress& progress);
  std::vector<std::string> storeCode();

  vm::Runtime& runtime() const { return *runtime_; }

 private:
  std::unique_ptr<vm::Runtime> runtime_;
  types::Assembly& assembly_;
};

}  // namespace cilbridge::host
