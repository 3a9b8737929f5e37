#include <fmt/core.h>
#include <sys/resource.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "host/host.h"
#include "metadata/error.h"

namespace cilbridge::host {
namespace {

constexpr int kFailedStatus = 1;
constexpr int kUsageStatus = 2;
constexpr rlim_t kMainStackSize = rlim_t{8} * 1024 * 1024;

struct Command {
  enum class Verb : uint8_t { Run, Serve };

  Verb verb = Verb::Run;
  Options options;
  std::vector<std::string> arguments;
  std::string typeName;
  std::string address;
};

jit::Options::Setting jitSettingNamed(const std::string& name) {
  if (name == "tiered") return jit::Options::Setting::Tiered;
  if (name == "quick") return jit::Options::Setting::Quick;
  if (name == "optimized") return jit::Options::Setting::Optimized;
  throw CLI::ValidationError("--jit", fmt::format("'{}' is not tiered, quick or optimized", name));
}

void addRuntimeOptions(CLI::App& app, Options& options) {
  const auto setJit = [&options](const std::string& name) { options.jit.setting = jitSettingNamed(name); };
  app.add_option_function<std::string>("--jit", setJit, "tiered (the default), quick or optimized")
      ->type_name("SETTING");
  app.add_flag("--gc-stress", options.gcStress, "Collect as often as time allows, and poison vacated memory");
  app.add_flag("--check-ir", options.jit.checkIr, "Check the compiler's IR between passes");
  app.add_option("--dump-ir", options.jit.dumpIr, "Print a method's IR")->type_name("METHOD");
  app.add_option("--dump-asm", options.jit.dumpAsm, "Print a method's machine code")->type_name("METHOD");
  app.add_option("--framework", options.frameworkPath, "The .NET installation to take the class library from")
      ->type_name("DIR");
}

// The parser stops at APP.dll, which leaves it no positionals to show.
class RunFormatter final : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return fmt::format("Usage: {} [OPTIONS] APP.dll [ARGS...]\n", name);
  }
};

void addRun(CLI::App& app, Command& command) {
  CLI::App* run = app.add_subcommand("run", "Run a .NET program; all that follows APP.dll is passed to it");
  addRuntimeOptions(*run, command.options);
  run->formatter(std::make_shared<RunFormatter>());
  run->prefix_command();
  run->callback([run, &command] {
    const std::vector<std::string> rest = run->remaining();
    if (rest.empty()) throw CLI::RequiredError("APP.dll");
    if (rest.front().starts_with('-')) throw CLI::ValidationError(rest.front(), "there is no such option");
    command.options.assemblyPath = rest.front();
    command.arguments.assign(rest.begin() + 1, rest.end());
  });
}

void addServe(CLI::App& app, Command& command) {
  CLI::App* serve = app.add_subcommand("serve", "Serve an instance of a class to other processes");
  serve->add_option("LIB.dll", command.options.assemblyPath, "The component")->required()->type_name("");
  serve->add_option("--type", command.typeName, "The class to serve")->required()->type_name("Ns.Class");
  serve->add_option("--listen", command.address, "unix:PATH or tcp://HOST:PORT")->required()->type_name("ADDRESS");
  addRuntimeOptions(*serve, command.options);
  serve->callback([&command] { command.verb = Command::Verb::Serve; });
}

// Main runs on the process's first thread, whose stack grows to this limit.
void allowMainStack() {
  rlimit limit{};
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= kMainStackSize) return;
  limit.rlim_cur = std::min(kMainStackSize, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

// The process ends with the runtime standing: background threads may still be using it.
[[noreturn]] void execute(const Command& command) {
  allowMainStack();
  Host host(command.options);
  std::exit(command.verb == Command::Verb::Run ? host.run(command.arguments)
                                               : host.serve(command.typeName, command.address));
}

int parseAndExecute(int argc, char** argv) {
  Command command;
  command.options.installRoot = installRootOfExecutable();

  CLI::App app("A component runtime for .NET assemblies", "cilbridge");
  app.set_version_flag("--version", "cilbridge " CILBRIDGE_VERSION);
  app.require_subcommand(0, 1);
  addRun(app, command);
  addServe(app, command);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A subcommand");  // after an unknown one is named
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }
  execute(command);
}

int reportFailure(const std::exception& error, int status) {
  fmt::print(stderr, "cilbridge: {}\n", error.what());
  return status;
}

}  // namespace
}  // namespace cilbridge::host

int main(int argc, char** argv) {
  using namespace cilbridge::host;
  try {
    return parseAndExecute(argc, argv);
  } catch (const cilbridge::Error& error) {
    return reportFailure(error, kUsageStatus);
  } catch (const std::exception& error) {
    return reportFailure(error, kFailedStatus);
  }
}
