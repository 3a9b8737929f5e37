#pragma once

// What `cilbridge` and `cilbridge-tools` share in reading their arguments.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <sstream>
#include <string>

#include "host/cli/terminal.h"
#include "host/cli/verbs.h"
#include "metadata/error.h"

namespace cilbridge::host {

inline constexpr int kFailedStatus = 1;
inline constexpr int kUsageStatus = 2;

// What the chosen command does once the whole line has parsed. Returns the exit status.
using Action = std::function<int()>;

inline CLI::App& addVerb(CLI::App& app, const Verb& verb) {
  const std::string name(verb.name);
  std::string footer = "Example:\n  cilbridge " + name + ' ' + std::string(verb.example);
  if (!verb.remark.empty()) footer = std::string(verb.remark) + "\n\n" + footer;
  return *app.add_subcommand(name, std::string(verb.description))->footer(footer);
}

inline void addFrameworkOption(CLI::App& command, std::string& path) {
  command.add_option("--framework", path, "The .NET installation to take the class library from")->type_name("DIR");
}

// Parsing sets `action`, through the callback of the chosen command. Wrong usage throws Error.
inline int parseAndAct(CLI::App& app, const Action& action, int argc, char** argv) {
  app.require_subcommand(0, 1);  // were one required, an unknown one would go unnamed
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {  // --help or --version
    std::ostringstream answer;
    app.exit(request, answer);
    writeOutput(answer.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    fail(ErrorKind::Usage, "{}; see --help", error.what());
  }
  if (!action) fail(ErrorKind::Usage, "a subcommand must come first; see --help");
  return action();
}

}  // namespace cilbridge::host
