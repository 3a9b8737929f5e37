// Compiles the framework's non-generic methods in both settings, checking the IR after every pass.
// usage: compile_framework [N]      takes every Nth method; by default, all

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "corelib/corelib.h"
#include "host/host.h"
#include "jit/pipeline.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/framework.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge {
namespace {

struct Tally {
  size_t seen = 0;
  size_t passed = 0;
  size_t failed = 0;
};

std::vector<std::filesystem::path> assembliesIn(const std::string& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".dll") files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

void compileModule(vm::Thread& thread, types::Module& module, size_t stride, Tally& tally) {
  for (const metadata::Token token : module.image().rows(metadata::Table::MethodDef)) {
    types::Method& method = module.resolveMethod(token);
    if (!method.hasBody() || method.containsGenericParameters() || tally.seen++ % stride != 0) continue;
    try {
      for (const bool optimizes : {false, true}) jit::translate(thread, {method, optimizes}, {.checkIr = true});
      tally.passed++;
    } catch (const Error& error) {
      fmt::print("{}: {}\n", method.displayName(), error.what());
      tally.failed++;
    }
  }
}

int compileFramework(size_t stride) {
  const std::string folder = resolver::findFramework(resolver::FrameworkSearch::fromEnvironment()).directory;
  const host::Host host({.assemblyPath = folder + "/System.Console.dll"});
  const vm::RuntimeScope scope(host.runtime());
  vm::Thread& thread = scope.thread();
  corelib::start(thread);

  Tally tally;
  for (const std::filesystem::path& file : assembliesIn(folder)) {
    compileModule(thread, thread.types().defaultContext().loadFile(file).manifestModule(), stride, tally);
  }
  fmt::print("{} passed, {} failed\n", tally.passed, tally.failed);
  return tally.passed != 0 && tally.failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace cilbridge

int main(int argc, char** argv) try {
  return cilbridge::compileFramework(argc > 1 ? std::max(std::stoul(argv[1]), 1UL) : 1);
} catch (const std::exception& error) {
  fmt::print(stderr, "compile_framework: {}\n", error.what());
  return 2;
}
