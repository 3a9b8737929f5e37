#pragma once

#include <functional>

#include "diagnostics/diagnostics.h"
#include "host/cli/command_line.h"
#include "host/host.h"
#include "interop/remoting/rpc/address.h"

namespace cilbridge::host {

// A file each.
void addRunCommand(CLI::App& app, Action& action);
void addPrejitCommand(CLI::App& app, Action& action);
void addServeCommand(CLI::App& app, Action& action);
void addCallCommand(CLI::App& app, Action& action);
void addSchemaCommand(CLI::App& app, Action& action);

// Stops parsing at the first operand, so that no later word is taken for an option or split at its commas. `operands`
// is how the help shows them, and `take` gets at least one.
void takeRestOfLine(CLI::App& command, const std::string& operands,
                    const std::function<void(std::vector<std::string>)>& take);

void addCredentialOptions(CLI::App& command, rpc::Credentials& credentials);

// For kToolVerbs: the first lists them in the help, the second hands the process over.
void addToolCommands(CLI::App& app);
void execIfToolCommand(char** argv);

// For the commands that run managed code.
void addCodeOptions(CLI::App& command, Options& options);  // those of the next that stored code depends on
void addRuntimeOptions(CLI::App& command, Options& options);
void addDiagnosticOptions(CLI::App& command, diagnostics::Options& options);
// The process ends with the runtime standing: background threads may still be using it.
[[noreturn]] void exitAfter(const Options& options, const std::function<int(Host&)>& work);

}  // namespace cilbridge::host
