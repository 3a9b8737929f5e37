#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>

#include "diagnostics/diagnostics.h"
#include "host/cli/verbs.h"
#include "host/host.h"
#include "interop/remoting/rpc/address.h"

namespace cilbridge::host {

inline constexpr int kFailedStatus = 1;
inline constexpr int kUsageStatus = 2;

// What the chosen command does once the whole line has parsed. Returns the exit status.
using Action = std::function<int()>;

// A file each.
void addRunCommand(CLI::App& app, Action& action);
void addPrejitCommand(CLI::App& app, Action& action);
void addServeCommand(CLI::App& app, Action& action);
void addCallCommand(CLI::App& app, Action& action);
void addSchemaCommand(CLI::App& app, Action& action);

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
