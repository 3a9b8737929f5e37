#include <csignal>

#include "host/cli/terminal.h"
#include "host/cli/tools/tools.h"

namespace cilbridge::host {
namespace {

int parseAndExecute(int argc, char** argv) {
  Action action;
  CLI::App app("The commands of cilbridge that run no managed code", "cilbridge");
  addClsCommand(app, action);
  addDepsCommand(app, action);
  addInspectCommand(app, action);
  addPinvokeCommand(app, action);
  addVerifyCommand(app, action);
  return parseAndAct(app, action, argc, argv);
}

}  // namespace
}  // namespace cilbridge::host

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return cilbridge::host::parseAndExecute(argc, argv);
  } catch (const std::exception& error) {
    cilbridge::host::printError(error.what());
    return cilbridge::host::kUsageStatus;  // never kFailedStatus, which here means findings
  }
}
