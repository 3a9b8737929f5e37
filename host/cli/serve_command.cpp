#include "host/cli/commands.h"
#include "host/serving.h"

namespace cilbridge::host {
namespace {

struct ServeRequest {
  Options options;
  diagnostics::Options diagnosis;
  remoting::ServeOptions service;
};

}  // namespace

void addServeCommand(CLI::App& app, Action& action) {
  const auto request = std::make_shared<ServeRequest>();
  CLI::App* serve = &addVerb(app, kServeVerb);
  serve->add_option("LIB.dll", request->options.assemblyPath, "The component")->required()->type_name("");
  serve->add_option("--type", request->service.typeName, "The class to serve")->required()->type_name("Ns.Class");
  serve
      ->add_option("--listen", request->service.address,
                   "unix:PATH, tcp://HOST:PORT or tls://HOST:PORT; not needed with a systemd socket")
      ->type_name("ADDRESS");
  serve->add_flag("--log-calls", request->service.logsCalls, "Print each call's method, outcome and time to stderr");
  addCredentialOptions(*serve, request->service.credentials);
  addDiagnosticOptions(*serve, request->diagnosis);
  addRuntimeOptions(*serve, request->options);
  serve->callback([request, &action] {
    request->service.credentials = request->service.credentials.withEnvironment();
    action = [request]() -> int {
      exitAfter(request->options, [&](Host& host) {
        diagnostics::install(host.runtime(), request->diagnosis);
        return host::serve(host, request->service);
      });
    };
  });
}

}  // namespace cilbridge::host
