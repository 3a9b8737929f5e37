#include <csignal>
#include <sstream>

#include "host/cli/terminal.h"
#include "host/cli/tools/tools.h"

namespace cilbridge::host {
namespace {

constexpr int kToolUsageStatus = 2;

int parseAndExecute(int argc, char** argv) {
  ToolAction action;
  CLI::App app("The commands of cilbridge that run no managed code", "cilbridge");
  app.require_subcommand(1);
  addClsCommand(app, action);
  addDepsCommand(app, action);
  addInspectCommand(app, action);
  addPinvokeCommand(app, action);
  addVerifyCommand(app, action);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    const int status = app.exit(error, help);
    writeOutput(help.str());
    return status == 0 ? 0 : kToolUsageStatus;
  }
  return action();
}

}  // namespace
}  // namespace cilbridge::host

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return cilbridge::host::parseAndExecute(argc, argv);
  } catch (const std::exception& error) {
    cilbridge::host::printError(error.what());
    return cilbridge::host::kToolUsageStatus;
  }
}
