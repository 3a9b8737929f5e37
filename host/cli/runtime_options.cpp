#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>

#include "host/cli/commands.h"

namespace cilbridge::host {
namespace {

constexpr rlim_t kMainStackSize = rlim_t{8} * 1024 * 1024;

jit::Options::Setting jitSettingNamed(const std::string& name) {
  if (name == "tiered") return jit::Options::Setting::Tiered;
  if (name == "quick") return jit::Options::Setting::Quick;
  if (name == "optimized") return jit::Options::Setting::Optimized;
  throw CLI::ValidationError("--jit", fmt::format("'{}' is not tiered, quick or optimized", name));
}

// Main runs on the process's first thread, whose stack grows to this limit.
void allowMainStack() {
  rlimit limit{};
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= kMainStackSize) return;
  limit.rlim_cur = std::min(kMainStackSize, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

}  // namespace

void addCodeOptions(CLI::App& command, Options& options) {
  options.installRoot = installRootOfExecutable();
  command.add_flag("--no-vectors", options.avoidsVectors, "Use no instructions beyond those of the first x86-64");
  addFrameworkOption(command, options.frameworkPath);
}

void addRuntimeOptions(CLI::App& command, Options& options) {
  const auto setJit = [&options](const std::string& name) { options.jit.setting = jitSettingNamed(name); };
  command.add_option_function<std::string>("--jit", setJit, "How methods are compiled; tiered by default")
      ->type_name("tiered|quick|optimized");
  command.add_flag("--verify", options.verify, "Throw VerificationException from methods that are not type safe");
  command.add_flag("--gc-stress", options.gcStress, "Collect as often as time allows, and poison vacated memory");
  command.add_flag_callback(
      "--no-store", [&options] { options.jit.storeFolder.clear(); },
      "Neither use nor add to the code that is stored on disk");
  command.add_flag("--check-ir", options.jit.checkIr, "Check the compiler's IR between passes");
  command.add_option("--dump-ir", options.jit.dumpIr, "Print a method's IR")->type_name("METHOD");
  command.add_option("--dump-asm", options.jit.dumpAsm, "Print a method's machine code")->type_name("METHOD");
  addCodeOptions(command, options);
}

void addDiagnosticOptions(CLI::App& command, diagnostics::Options& options) {
  command.add_flag("--stats", options.printsStatistics, "Print the compiler's and the collector's totals at the end");
  command.add_option("--trace", options.traceTopics, "Explain what happens: any of bind,pinvoke,remote")
      ->type_name("TOPIC")
      ->delimiter(',')
      ->allow_extra_args(false);
  const auto setProfile = [&options](const std::string& path) {
    if (path.empty()) throw CLI::ValidationError("--profile", "the file's name is empty");
    if (path.ends_with(".dll")) throw CLI::ValidationError("--profile", "it needs a file to write, not the assembly");
    options.profilePath = path;
  };
  command.add_option_function<std::string>("--profile", setProfile, "Write a sampled profile, for speedscope")
      ->type_name("FILE");
  command.add_flag("--perf-map", options.writesPerfMap, "Name managed methods for perf, in /tmp/perf-PID.map");
  command.add_flag("--gdb", options.informsGdb, "Give gdb the names and source lines of managed methods");
}

void exitAfter(const Options& options, const std::function<int(Host&)>& work) {
  allowMainStack();
  Host host(options);
  std::exit(work(host));
}

}  // namespace cilbridge::host
