#include <csignal>

#include "host/cli/commands.h"
#include "host/cli/malloc_tuning.h"
#include "host/cli/terminal.h"
#include "metadata/error.h"

namespace cilbridge::host {
namespace {

int parseAndExecute(int argc, char** argv) {
  execIfToolCommand(argv);
  putHeapOnHugePage();
  Action action;
  CLI::App app("A component runtime for .NET assemblies", "cilbridge");
  app.set_version_flag("--version", "cilbridge " CILBRIDGE_VERSION);
  app.footer("`cilbridge SUBCOMMAND --help` lists its options and gives an example.");
  addRunCommand(app, action);
  // Describing the others would show in a small program's time.
  if (argc < 2 || std::string_view(argv[1]) != "run") {
    addPrejitCommand(app, action);
    addServeCommand(app, action);
    addCallCommand(app, action);
    addSchemaCommand(app, action);
    addToolCommands(app);
  }
  return parseAndAct(app, action, argc, argv);
}

int reportFailure(const std::exception& error, int status) {
  printError(error.what());
  return status;
}

}  // namespace
}  // namespace cilbridge::host

int main(int argc, char** argv) {
  using namespace cilbridge::host;
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return parseAndExecute(argc, argv);
  } catch (const cilbridge::Error& error) {
    return reportFailure(error, kUsageStatus);
  } catch (const std::exception& error) {
    return reportFailure(error, kFailedStatus);
  }
}
