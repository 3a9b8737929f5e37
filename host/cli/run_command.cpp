#include <fmt/core.h>

#include "host/cli/commands.h"

namespace cilbridge::host {
namespace {

// The parser stops at APP.dll, which leaves it no positionals to show.
class RunFormatter final : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return fmt::format("Usage: {} [OPTIONS] APP.dll [ARGS...]\n", name);
  }
};

}  // namespace

void addRunCommand(CLI::App& app, Action& action) {
  const auto options = std::make_shared<Options>();
  CLI::App* run = app.add_subcommand("run", "Run a .NET program; all that follows APP.dll is passed to it");
  addRuntimeOptions(*run, *options);
  run->formatter(std::make_shared<RunFormatter>());
  run->prefix_command();
  run->callback([run, options, &action] {
    std::vector<std::string> arguments = run->remaining();
    if (arguments.empty()) throw CLI::RequiredError("APP.dll");
    if (arguments.front().starts_with('-')) throw CLI::ValidationError(arguments.front(), "there is no such option");
    options->assemblyPath = arguments.front();
    arguments.erase(arguments.begin());
    action = [options, arguments]() -> int { exitAfter(*options, [&](Host& host) { return host.run(arguments); }); };
  });
}

}  // namespace cilbridge::host
