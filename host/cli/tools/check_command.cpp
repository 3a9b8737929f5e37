#include <filesystem>

#include "findings/writers.h"
#include "host/cli/terminal.h"
#include "host/cli/tools/tools.h"
#include "metadata/error.h"

namespace cilbridge::host {

resolver::ResolverOptions installedFramework(const std::string& frameworkPath) {
  const auto installRoot = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  resolver::ResolverOptions options;
  options.frameworkSearch = resolver::FrameworkSearch::fromEnvironment(frameworkPath, installRoot / "dotnet");
  if (const auto library = installRoot / "lib" / "Cilbridge.dll"; std::filesystem::exists(library)) {
    options.runtimeAssemblies.push_back(library);
  }
  return options;
}

CheckCommand::CheckCommand(CLI::App& app, const Verb& verb) : parser_(addVerb(app, verb)) {
  parser_.add_option("PATH", options_.paths, "Assemblies, folders and .nupkg packages")->type_name("");
  parser_.add_option("--format", format_, "Of the report; text by default")->type_name("text|json|sarif");
  parser_.add_option("-r,--reference", options_.references, "A file, folder or package with referenced assemblies")
      ->type_name("PATH")
      ->allow_extra_args(false);
  addFrameworkOption(parser_, frameworkPath_);
}

findings::Report CheckCommand::check(const findings::Check& check) const {
  if (options_.paths.empty()) fail(ErrorKind::Usage, "{} needs a PATH to check; see --help", parser_.get_name());
  if (format_ != "text" && format_ != "json" && format_ != "sarif") {
    fail(ErrorKind::Usage, "--format: '{}' is not text, json or sarif", format_);
  }
  findings::CheckOptions options = options_;
  options.framework = installedFramework(frameworkPath_);
  ProgressLine line("Checking assemblies");
  options.progress = [&line](size_t done, size_t total) { line.update(done, total); };
  findings::Report report = findings::checkAssemblies(options, check);
  report.command = parser_.get_name();
  return report;
}

int CheckCommand::print(const findings::Report& report) const {
  printDiagnostics(report);
  if (format_ == "json") {
    writeOutput(findings::toJson(report));
  } else if (format_ == "sarif") {
    writeOutput(findings::toSarif(report, CILBRIDGE_VERSION, std::filesystem::current_path()));
  } else {
    writeOutput(findings::toText(report));
  }
  return report.exitStatus();
}

void printDiagnostics(const findings::Report& report) {
  for (const std::string& note : report.notes) printNote("note: " + note);
  for (const std::string& error : report.errors) printError(error, "cilbridge: error:");
}

}  // namespace cilbridge::host
