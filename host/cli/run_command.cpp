#include "host/cli/commands.h"

namespace cilbridge::host {
namespace {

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
  takeRestOfLine(*run, "APP.dll [ARGS...]", [request, &action](const std::vector<std::string>& words) {
    request->options.assemblyPath = words.front();
    request->arguments.assign(words.begin() + 1, words.end());
    action = [request]() -> int {
      exitAfter(request->options, [&](Host& host) { return runProgram(host, *request); });
    };
  });
}

}  // namespace cilbridge::host
