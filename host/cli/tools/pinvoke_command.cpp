#include <cstdlib>
#include <memory>

#include "host/cli/tools/tools.h"
#include "interop/checker/import_checker.h"

namespace cilbridge::host {

void addPinvokeCommand(CLI::App& app, Action& action) {
  auto command = std::make_shared<CheckCommand>(app, kPinvokeVerb);
  command->parser().callback([&action, command] {
    action = [command] {
      unsetenv("DEBUGINFOD_URLS");  // NOLINT(concurrency-mt-unsafe): or libdw would download debug information
      checker::ImportChecker checker;
      findings::Report report = command->check([&](findings::Subject& subject) { checker.check(subject); });
      report.rules = checker::ImportChecker::rules();
      return command->print(report);
    };
  });
}

}  // namespace cilbridge::host
