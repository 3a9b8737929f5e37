#include <fmt/core.h>

#include "host/cli/commands.h"
#include "host/cli/terminal.h"
#include "interop/remoting/dynamic/dynamic_object.h"
#include "interop/remoting/dynamic/value_json.h"
#include "interop/remoting/rpc/reactor.h"
#include "metadata/error.h"
#include "metadata/printable.h"

namespace cilbridge::host {
namespace {

using remoting::Value;

struct CallRequest {
  rpc::Credentials credentials;
  double timeoutSeconds = 0;
  std::vector<std::string> words;  // the address, the method and its arguments
};

Value::List parseArguments(const std::vector<std::string>& words) {
  Value::List arguments;
  for (size_t i = 2; i < words.size(); ++i) {
    try {
      arguments.push_back(remoting::parseJsonValue(words[i]));
    } catch (const remoting::UsageError& error) {
      const std::string_view hint = words[i].starts_with("--") ? "; options go before the address" : "";
      throw remoting::UsageError(fmt::format("argument {}: {}{}", i - 1, error.what(), hint));
    }
  }
  return arguments;
}

void listMethods(const remoting::DynamicObject& service) {
  for (const remoting::MethodDescription& method : service.methods()) {
    const bool isCallable = method.obstacle.empty();
    const std::string line = isCallable ? signatureOf(method) : method.name + " cannot be called: " + method.obstacle;
    writeOutput(printable(line) + "\n");
  }
}

// A stream's items come a line each, as they arrive.
void printResult(const Value& result, rpc::Clock::time_point deadline) {
  const auto printLine = [](const Value& value) {
    writeOutput(toJson(value) + "\n");
    return true;
  };
  const auto* object = result.as<Value::Object>();
  if (object != nullptr && (*object)->isStream()) return (*object)->forEach(printLine, deadline);
  printLine(result);
}

rpc::Clock::time_point deadlineAfter(double seconds) {
  if (seconds == 0) return rpc::kNoDeadline;
  return rpc::Clock::now() + std::chrono::ceil<rpc::Clock::duration>(std::chrono::duration<double>(seconds));
}

int callService(const CallRequest& request) {
  try {
    const rpc::Address address = rpc::Address::parse(request.words[0]);
    const Value::List arguments = parseArguments(request.words);
    rpc::Reactor reactor;
    const auto service = remoting::DynamicObject::connect(reactor, address, request.credentials.withEnvironment());
    const rpc::Clock::time_point deadline = deadlineAfter(request.timeoutSeconds);
    if (request.words.size() == 1) {
      listMethods(*service);
    } else {
      printResult(service->call(request.words[1], arguments, deadline), deadline);
    }
    return 0;
  } catch (const std::invalid_argument& error) {
    throw Error(ErrorKind::Usage, printable(error.what()));
  } catch (const rpc::Failure& failure) {
    throw std::runtime_error(printable(failure.what()));
  }
}

}  // namespace

void addCallCommand(CLI::App& app, Action& action) {
  const auto request = std::make_shared<CallRequest>();
  CLI::App* call = &addVerb(app, kCallVerb);
  const auto setTimeout = [request](double seconds) {
    constexpr double kMaxSeconds = 1e6;
    if (!(seconds > 0 && seconds <= kMaxSeconds))
      throw CLI::ValidationError("--timeout", "it must be above 0, and at most 1000000");
    request->timeoutSeconds = seconds;
  };
  call->add_option_function<double>("--timeout", setTimeout, "Give up on the call after this long")
      ->type_name("SECONDS");
  addCredentialOptions(*call, request->credentials);
  takeRestOfLine(*call, "ADDRESS [METHOD [JSON_ARG...]]", [request, &action](std::vector<std::string> words) {
    request->words = std::move(words);
    action = [request] { return callService(*request); };
  });
}

}  // namespace cilbridge::host
