#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "host/cli/commands.h"
#include "metadata/error.h"

namespace cilbridge::host {
namespace {

// The tools fill their heaps once and exit. Large steps and huge pages spare them most of their page faults.
void tuneAllocatorOfNextProgram() {
  setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000", /*replace=*/0);
}

}  // namespace

void addToolCommands(CLI::App& app) {
  for (const Verb& verb : kToolVerbs) addVerb(app, verb);
}

void execIfToolCommand(char** argv) {
  if (argv[0] == nullptr || argv[1] == nullptr) return;
  for (const Verb& verb : kToolVerbs) {
    if (verb.name != argv[1]) continue;
    const std::string program = installRootOfExecutable() + "/bin/cilbridge-tools";
    tuneAllocatorOfNextProgram();
    execv(program.c_str(), argv);
    fail(ErrorKind::FileNotFound, "{} needs {}: {}", verb.name, program, std::generic_category().message(errno));
  }
}

}  // namespace cilbridge::host
