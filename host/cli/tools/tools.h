#pragma once

#include <string>

#include "findings/check.h"
#include "host/cli/command_line.h"

namespace cilbridge::host {

// A file each, called from main.cpp. A checker makes a CheckCommand, and its action is print(check(...)).
void addClsCommand(CLI::App& app, Action& action);
void addDepsCommand(CLI::App& app, Action& action);
void addInspectCommand(CLI::App& app, Action& action);
void addPinvokeCommand(CLI::App& app, Action& action);
void addVerifyCommand(CLI::App& app, Action& action);

// Where `run` would look for the class library, given this --framework, and for Cilbridge.dll.
resolver::ResolverOptions installedFramework(const std::string& frameworkPath);

// What the commands that report findings share: PATH..., --format, --reference and --framework.
class CheckCommand {
 public:
  CheckCommand(CLI::App& app, const Verb& verb);

  CLI::App& parser() const { return parser_; }  // for the command's own options
  findings::Report check(const findings::Check& check) const;
  // Findings go to stdout, notes and errors to stderr. Returns the exit status.
  int print(const findings::Report& report) const;

 private:
  CLI::App& parser_;
  findings::CheckOptions options_;
  std::string format_ = "text";
  std::string frameworkPath_;
};

void printDiagnostics(const findings::Report& report);

}  // namespace cilbridge::host
