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

struct RunRequest {
  Options options;
  diagnostics::Options diagnosis;
  std::vector<std::string> arguments;
};

int runProgram(Host& host, const RunRequest& request) {
  diagnostics::install(host.runtime(), request.diagnosis);
  return host.run(request.arguments);
}

}  // namespace

void addRunCommand(CLI::App& app, Action& action) {
  const auto request = std::make_shared<RunRequest>();
  CLI::App* run = &addVerb(app, kRunVerb);
  addDiagnosticOptions(*run, request->diagnosis);
  addRuntimeOptions(*run, request->options);
  run->formatter(std::make_shared<RunFormatter>());
  run->prefix_command();
  run->callback([run, request, &action] {
    std::vector<std::string> arguments = run->remaining();
    if (arguments.empty()) throw CLI::RequiredError("APP.dll");
    if (arguments.front().starts_with('-')) throw CLI::ValidationError(arguments.front(), "there is no such option");
    request->options.assemblyPath = arguments.front();
    request->arguments.assign(arguments.begin() + 1, arguments.end());
    action = [request]() -> int {
      exitAfter(request->options, [&](Host& host) { return runProgram(host, *request); });
    };
  });
}

}  // namespace cilbridge::host
