#include <fmt/core.h>

#include "host/cli/commands.h"
#include "host/cli/terminal.h"

namespace cilbridge::host {
namespace {

struct PrejitRequest {
  Options options;
  bool isGuidedByRun = false;
  std::vector<std::string> arguments;
};

size_t compileWithProgress(Host& host) {
  ProgressLine line("Compiling methods");
  return host.compileAhead([&line](size_t done, size_t total) { line.update(done, total); });
}

int prejit(Host& host, const PrejitRequest& request) {
  if (request.isGuidedByRun) {
    host.storeCode();  // an empty file, which the run then fills
    return host.run(request.arguments);
  }
  if (const size_t failures = compileWithProgress(host); failures != 0) {
    printNote(fmt::format("{} methods did not compile; a run that calls one will say why", failures));
  }
  for (const std::string& line : host.storeCode()) writeOutput(line + "\n");
  return 0;
}

}  // namespace

void addPrejitCommand(CLI::App& app, Action& action) {
  const auto request = std::make_shared<PrejitRequest>();
  CLI::App* command = &addVerb(app, kPrejitVerb);
  CLI::Option* run = command->add_flag("--run", request->isGuidedByRun, "Run it, and store only what that run needs");
  command->add_option("APP.dll", request->options.assemblyPath, "The application or component")
      ->required()
      ->type_name("");
  command->add_option("ARGS", request->arguments, "For that run")->needs(run)->type_name("");
  addCodeOptions(*command, request->options);
  command->positionals_at_end();
  command->callback([request, &action] {
    request->options.jit.storesApplication = true;
    action = [request]() -> int { exitAfter(request->options, [&](Host& host) { return prejit(host, *request); }); };
  });
}

}  // namespace cilbridge::host
