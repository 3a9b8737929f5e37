#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "host/cli/commands.h"
#include "host/cli/malloc_tuning.h"
#include "metadata/error.h"

namespace cilbridge::host {

void addToolCommands(CLI::App& app) {
  for (const Verb& verb : kToolVerbs) addVerb(app, verb);
}

void execIfToolCommand(char** argv) {
  if (argv[0] == nullptr || argv[1] == nullptr) return;
  for (const Verb& verb : kToolVerbs) {
    if (verb.name != argv[1]) continue;
    const std::string program = installRootOfExecutable() + "/bin/cilbridge-tools";
    growHeapsOfNextProgramInHugePages();
    execv(program.c_str(), argv);
    fail(ErrorKind::FileNotFound, "{} needs {}: {}", verb.name, program, std::generic_category().message(errno));
  }
}

}  // namespace cilbridge::host
