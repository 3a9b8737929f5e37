#include "host/cli/commands.h"
#include "host/cli/terminal.h"
#include "host/serving.h"
#include "interop/remoting/description/schema.h"

namespace cilbridge::host {
namespace {

struct SchemaRequest {
  Options options;
  std::string typeName;
};

int printSchema(Host& host, const std::string& typeName) {
  const remoting::Schema schema = remoting::toSchema(describe(host, typeName));
  writeOutput(schema.text);
  for (const std::string& omission : schema.omissions) printNote("not expressed: " + omission);
  return 0;
}

}  // namespace

void addSchemaCommand(CLI::App& app, Action& action) {
  const auto request = std::make_shared<SchemaRequest>();
  request->options.installRoot = installRootOfExecutable();
  CLI::App* schema = &addVerb(app, kSchemaVerb);
  schema->add_option("LIB.dll", request->options.assemblyPath, "The component")->required()->type_name("");
  schema->add_option("--type", request->typeName, "The served class, or an interface")
      ->required()
      ->type_name("Ns.Class");
  addFrameworkOption(*schema, request->options.frameworkPath);
  schema->callback([request, &action] {
    action = [request]() -> int {
      exitAfter(request->options, [&](Host& host) { return printSchema(host, request->typeName); });
    };
  });
}

}  // namespace cilbridge::host
