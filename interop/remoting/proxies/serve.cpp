#include <cstdio>
#include <cstdlib>

#include "interop/remoting/proxies/endpoints.h"
#include "interop/remoting/proxies/remoting.h"
#include "interop/remoting/proxies/served_object.h"
#include "interop/remoting/proxies/type_names.h"
#include "interop/remoting/rpc/failure.h"
#include "metadata/assembly_name.h"
#include "metadata/attributes.h"
#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

types::Method& findServiceConstructor(types::Assembly& library, const std::string& typeName) {
  using metadata::MethodAttributes;
  types::Type* type = findTypeByName(library, typeName);
  if (type == nullptr) {
    fail(ErrorKind::Usage, "{} has no type {}; give its full name, as in Namespace.Class", library.name().name,
         typeName);
  }
  if (type->kind() != types::TypeKind::Class || type->isAbstract() || type->containsGenericParameters()) {
    fail(ErrorKind::Usage, "{} cannot be served: it must be a class that is neither abstract nor generic", typeName);
  }
  types::Method* constructor = type->defaultConstructor();
  if (constructor == nullptr ||
      (constructor->attributes() & MethodAttributes::kMemberAccessMask) != MethodAttributes::kPublic) {
    fail(ErrorKind::Usage, "{} cannot be served: it has no public constructor without parameters", typeName);
  }
  return *constructor;
}

// Returns whether every call finished in time.
bool serveUntilSignalled(vm::Thread& thread, gc::Object* object, const std::string& typeName,
                         const std::string& address) {
  Endpoints& endpoints = Endpoints::of(thread);
  auto service = std::make_shared<ServedObject>(thread, object);
  auto signals = std::make_unique<rpc::TerminationSignals>();
  rpc::Server& server = endpoints.listen(thread, address, std::move(service));

  const vm::NativeScope waiting(thread);
  fmt::print("Serving {} on {}\n", typeName, address);
  std::fflush(stdout);
  signals->wait();
  signals.reset();  // a second signal ends the process at once
  const bool isDrained = server.stop();
  endpoints.release(thread, &server);
  return isDrained;
}

void disposeIfDisposable(vm::Thread& thread, const vm::Root& object) {
  types::Type& disposable = thread.types().coreType("System", "IDisposable");
  if (!vm::isInstanceOf(thread, object, disposable)) return;
  vm::call(thread, vm::resolveVirtual(thread, object, *disposable.findMethod("Dispose")), object);
}

}  // namespace

int serve(vm::Thread& thread, types::Assembly& library, const std::string& typeName, const std::string& address) {
  const vm::ManagedScope managed(thread);
  types::Method& constructor = findServiceConstructor(library, typeName);
  try {
    rpc::Address::parse(address);  // before the constructor does anything
    const vm::Root object(thread, vm::allocateObject(thread, constructor.owner()));
    vm::call(thread, constructor, object);
    if (!serveUntilSignalled(thread, object, typeName, address)) {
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

}  // namespace cilbridge::remoting
