#include <memory>

#include "dependencies/writers.h"
#include "host/cli/terminal.h"
#include "host/cli/tools/tools.h"
#include "metadata/error.h"

namespace cilbridge::host {
namespace {

struct DepsRequest {
  std::string path;
  std::string format = "text";
  std::string frameworkPath;
  dependencies::Checks checks;
};

using GraphWriter = std::string (*)(const dependencies::Graph&);

GraphWriter graphWriterFor(const std::string& format) {
  if (format == "text") return &dependencies::toText;
  if (format == "json") return &dependencies::toJson;
  if (format == "dot" || format == "graphviz") return &dependencies::toDot;
  fail(ErrorKind::Usage, "--format: '{}' is not text, json or dot", format);
}

dependencies::Graph buildWithProgress(resolver::Resolver& resolver, const dependencies::Checks& checks) {
  ProgressLine line("Following assemblies");
  return dependencies::buildGraph(resolver, checks, [&line](size_t done, size_t known) { line.update(done, known); });
}

int showDependencies(const DepsRequest& request) {
  if (request.path.empty()) fail(ErrorKind::Usage, "deps needs the PATH of an assembly; see --help");
  const GraphWriter write = graphWriterFor(request.format);
  resolver::ResolverOptions options = installedFramework(request.frameworkPath);
  options.applicationPath = request.path;
  resolver::Resolver resolver(options);
  const dependencies::Graph graph = buildWithProgress(resolver, request.checks);
  writeOutput(write(graph));
  return graph.errorCount() == 0 ? 0 : kFailedStatus;
}

}  // namespace

void addDepsCommand(CLI::App& app, Action& action) {
  const auto request = std::make_shared<DepsRequest>();
  CLI::App& parser = addVerb(app, kDepsVerb);
  parser.add_option("PATH", request->path, "An application's or component's main assembly")->type_name("");
  parser.add_option("--format", request->format, "text by default; dot is for Graphviz")->type_name("text|json|dot");
  parser.add_flag("--strong-names", request->checks.strongNames, "Check each assembly's strong-name signature");
  parser.add_flag("--hashes", request->checks.hashes, "Check modules and linked files against their manifest's hashes");
  addFrameworkOption(parser, request->frameworkPath);
  parser.callback([request, &action] { action = [request] { return showDependencies(*request); }; });
}

}  // namespace cilbridge::host
