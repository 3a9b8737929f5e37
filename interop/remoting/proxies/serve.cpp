#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "interop/remoting/proxies/describing.h"
#include "interop/remoting/proxies/endpoints.h"
#include "interop/remoting/proxies/remoting.h"
#include "interop/remoting/serialization/library.h"
#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

types::Type& findNamedType(types::Assembly& library, const std::string& typeName) {
  types::Type* type = findTypeByName(library, typeName);
  if (type == nullptr) {
    fail(ErrorKind::Usage, "{} has no type {}; give its full name, as in Namespace.Class", library.name().name,
         typeName);
  }
  return *type;
}

types::Method& findServiceConstructor(types::Assembly& library, const std::string& typeName) {
  types::Type* type = &findNamedType(library, typeName);
  if (type->kind() != types::TypeKind::Class || type->isAbstract() || type->containsGenericParameters()) {
    fail(ErrorKind::Usage, "{} cannot be served: it must be a class that is neither abstract nor generic", typeName);
  }
  types::Method* constructor = type->defaultConstructor();
  if (constructor == nullptr || !isPublic(*constructor)) {
    fail(ErrorKind::Usage, "{} cannot be served: it has no public constructor without parameters", typeName);
  }
  return *constructor;
}

std::unique_ptr<rpc::Listener> listenFor(const ServeOptions& options) {
  std::optional<rpc::Socket> inherited = rpc::Listener::inheritedSocket();
  if (!inherited && options.address.empty())
    throw rpc::AddressError("give --listen ADDRESS, or start this from a systemd socket");
  if (!inherited) return std::make_unique<rpc::Listener>(rpc::Address::parse(options.address));
  const bool usesTls = options.address.empty()
                           ? !options.credentials.certificate.empty()
                           : rpc::Address::parse(options.address).transport == rpc::Address::Transport::Tls;
  return std::make_unique<rpc::Listener>(std::move(*inherited), usesTls);
}

std::error_code announce(std::string_view typeName, const rpc::Address& address) {
  const std::string line = fmt::format("Serving {} on {}\n", typeName, address.toString());
  if (std::fputs(line.c_str(), stdout) != EOF && std::fflush(stdout) == 0) return {};
  return {errno, std::generic_category()};
}

// Returns whether every call finished in time.
bool serveUntilSignalled(vm::Thread& thread, const vm::Root& object, std::unique_ptr<rpc::Listener> listener,
                         const ServeOptions& options) {
  Endpoints& endpoints = Endpoints::of(thread);
  const auto terms = std::make_shared<Terms>(servedContractsOf(vm::typeOf(object)), types::TypeList{});
  terms->logsCalls = options.logsCalls;
  auto signals = std::make_unique<rpc::TerminationSignals>();
  rpc::Server& server = endpoints.serve(thread, object, std::move(listener), options.credentials, terms);

  const vm::NativeScope waiting(thread);
  const std::error_code unannounced = announce(options.typeName, server.address());
  if (!unannounced) signals->wait();
  signals.reset();  // a second signal ends the process at once
  const bool isDrained = server.stop();
  endpoints.release(thread, &server);
  if (unannounced) throw std::system_error(unannounced, "cannot write the output");
  return isDrained;
}

void disposeIfDisposable(vm::Thread& thread, const vm::Root& object) {
  types::Type& disposable = thread.types().coreType("System", "IDisposable");
  if (!vm::isInstanceOf(thread, object, disposable)) return;
  vm::call(thread, vm::resolveVirtual(thread, object, *disposable.findMethod("Dispose")), object);
}

}  // namespace

int serve(vm::Thread& thread, types::Assembly& library, const ServeOptions& options) {
  const std::string& typeName = options.typeName;
  const vm::ManagedScope managed(thread);
  types::Method& constructor = findServiceConstructor(library, typeName);
  try {
    // What would stop us comes before the constructor does anything.
    servedContractsOf(constructor.owner());
    std::unique_ptr<rpc::Listener> listener = listenFor(options);
    rpc::checkServerCredentials(listener->address(), options.credentials);
    const vm::Root object(thread, vm::allocateObject(thread, constructor.owner()));
    vm::call(thread, constructor, object);
    if (!serveUntilSignalled(thread, object, std::move(listener), options)) {
      fmt::print(stderr, "cilbridge: stopped with calls to {} still running\n", typeName);
      return EXIT_FAILURE;
    }
    disposeIfDisposable(thread, object);
    return EXIT_SUCCESS;
  } catch (const vm::ManagedException& exception) {
    fmt::print(stderr, "cilbridge: {} threw {}\n", typeName, exception.what());
    return EXIT_FAILURE;
  } catch (const rpc::AddressError& error) {
    throw Error(ErrorKind::Usage, error.what());
  } catch (const rpc::Failure& failure) {
    throw Error(ErrorKind::Usage, failure.what());
  }
}

Description describe(vm::Runtime& runtime, types::Assembly& library, const std::string& typeName) {
  const vm::RuntimeScope scope(runtime);
  types::Type& type = findNamedType(library, typeName);
  if (type.containsGenericParameters()) fail(ErrorKind::Usage, "{} is generic, so it has no one schema", typeName);
  return describeService(scope.thread(), typeName, type.isInterface() ? std::vector{&type} : servedContractsOf(type));
}

}  // namespace cilbridge::remoting
