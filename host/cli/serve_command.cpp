#include "host/cli/commands.h"

namespace cilbridge::host {
namespace {

struct ServeRequest {
  Options options;
  std::string typeName;
  std::string address;
};

}  // namespace

void addServeCommand(CLI::App& app, Action& action) {
  const auto request = std::make_shared<ServeRequest>();
  CLI::App* serve = app.add_subcommand("serve", "Serve an instance of a class to other processes");
  serve->add_option("LIB.dll", request->options.assemblyPath, "The component")->required()->type_name("");
  serve->add_option("--type", request->typeName, "The class to serve")->required()->type_name("Ns.Class");
  serve->add_option("--listen", request->address, "unix:PATH")->required()->type_name("ADDRESS");
  addRuntimeOptions(*serve, request->options);
  serve->callback([request, &action] {
    action = [request]() -> int {
      exitAfter(request->options, [&](Host& host) { return host.serve(request->typeName, request->address); });
    };
  });
}

}  // namespace cilbridge::host
