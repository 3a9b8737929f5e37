#include "host/embedding/embedded_runtime.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cerrno>
#include <filesystem>

#include "corelib/corelib.h"
#include "host/embedding/teardown/teardown.h"
#include "host/embedding/values.h"
#include "host/host.h"
#include "interop/ffi/callbacks/callbacks.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/direct_entry.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/shutdown.h"

namespace cilbridge::embedding {
namespace {

std::filesystem::path folderOfThisLibrary() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&folderOfThisLibrary), &library);
  return std::filesystem::weakly_canonical(std::filesystem::absolute(library.dli_fname)).parent_path();
}

// Found at load time, since the loader's path may be relative to a working directory that changes.
const std::filesystem::path kLibraryFolder = folderOfThisLibrary();

host::Options hostOptionsOf(const cilbridge_options& options) {
  return {
      .assemblyPath = options.application != nullptr ? options.application : "",
      .frameworkPath = options.framework != nullptr ? options.framework : "",
      .installRoot = kLibraryFolder.parent_path(),
      .gcStress = options.gc_stress,
      .verify = options.verify,
  };
}

// Their full names, each ended by a zero. A file that cannot be read has none.
std::string publicTypesIn(const char* path) {
  using metadata::TypeAttributes;
  try {
    std::string names;
    const std::unique_ptr<metadata::Image> image = metadata::Image::open(path);
    for (const metadata::Token token : image->rows(metadata::Table::TypeDef)) {
      const metadata::TypeDefRow row = image->typeDef(token);
      if ((row.flags & TypeAttributes::kVisibilityMask) != TypeAttributes::kPublic) continue;
      names.append(row.typeNamespace).append(row.typeNamespace.empty() ? "" : ".").append(row.name).push_back('\0');
    }
    return names;
  } catch (const Error&) {
    return {};
  }
}

types::Method& gatewayMethod(types::Assembly& hosting, std::string_view name) {
  types::Type* gateway = hosting.findType("Cilbridge.Hosting", "Gateway");
  types::Method* method = gateway != nullptr ? gateway->findMethod(name) : nullptr;
  if (method == nullptr) fail(ErrorKind::FileLoad, "Cilbridge.Hosting.dll does not belong to this libcilbridge.so");
  return *method;
}

}  // namespace

// What Cilbridge.Hosting.dll calls, in native mode. host/managed/Request.cs mirrors it.
struct EmbeddedRuntime::Services {
  uint64_t owner;
  Holdings* holdings;
  void (*hold)(Holdings*, Counted*) = [](Holdings* all, Counted* item) { all->add(item); };
  void (*drop)(Holdings*, Counted*) = [](Holdings* all, Counted* item) { all->remove(item); };
  int (*arityOf)(cilbridge_function*) = [](cilbridge_function* function) { return function->arity; };
  decltype(&cilbridge_value_free) freeValue = cilbridge_value_free;
  decltype(&cilbridge_error_message) messageOf = cilbridge_error_message;
  decltype(&cilbridge_error_exception) exceptionOf = cilbridge_error_exception;
  decltype(&cilbridge_error_retain) retainError = cilbridge_error_retain;
  decltype(&cilbridge_error_release) releaseError = cilbridge_error_release;
  void (*listTypes)(const char*, cilbridge_value*) = [](const char* path, cilbridge_value* names) {
    *names = OwnedValue::string(publicTypesIn(path)).take();
  };

  cilbridge_error* (*invoke)(uint64_t, cilbridge_function*, const cilbridge_value*, cilbridge_value*) =
      [](uint64_t runtime, cilbridge_function* function, const cilbridge_value* arguments, cilbridge_value* result) {
        const auto [items, count] = arguments->as.list;
        cilbridge_error* error = function->callback(function->data(), items, count, result);
        try {
          if (error == nullptr) checkValue(*result, runtime);
        } catch (const Refusal& refusal) {
          error = new cilbridge_error(refusal.code, "a host function's result is wrong: " + refusal.message);
        }
        return error;
      };

  // It takes the tuple: message, type, trace and exception.
  cilbridge_error* (*makeError)(cilbridge_code, cilbridge_value*) = [](cilbridge_code code, cilbridge_value* tuple) {
    const OwnedValue owned(*tuple);
    auto* parts = const_cast<cilbridge_value*>(tuple->as.list.items);
    auto* error = new cilbridge_error(code, std::string(textOf(parts[0])));
    error->type = textOf(parts[1]);
    error->trace = textOf(parts[2]);
    error->exception = std::exchange(parts[3], {});
    return error;
  };
};

EmbeddedRuntime::Holdings::~Holdings() {
  for (Counted* item : items_) item->release();
}

void EmbeddedRuntime::Holdings::add(Counted* item) {
  const std::scoped_lock lock(mutex_);
  items_.insert(item);
  item->retain();
}

void EmbeddedRuntime::Holdings::remove(Counted* item) {
  {
    const std::scoped_lock lock(mutex_);
    items_.erase(items_.find(item));
  }
  item->release();
}

EmbeddedRuntime::EmbeddedRuntime(uint64_t id, const cilbridge_options& options)
    : runtime_(host::makeRuntime(hostOptionsOf(options))) {
  prepareForTeardown(*runtime_);
  host::installParts(*runtime_, hostOptionsOf(options));
  const vm::RuntimeScope scope(*runtime_);
  vm::Thread& thread = scope.thread();
  try {
    corelib::start(thread);
    corelib::setCommandLine(thread, program_invocation_name, {});
    types::Assembly& hosting = runtime_->types().defaultContext().loadFile(kLibraryFolder / "Cilbridge.Hosting.dll");
    const Services services{id, &holdings_};
    vm::call(thread, gatewayMethod(hosting, "Start"), &services);
    gateway_ = vm::entryOf(thread, gatewayMethod(hosting, "Perform"));
  } catch (const vm::ManagedException& exception) {
    throw Refusal{CILBRIDGE_ERROR_RUNTIME, exception.what()};  // the original must not outlive the runtime
  }
}

EmbeddedRuntime::~EmbeddedRuntime() = default;

cilbridge_error* EmbeddedRuntime::perform(Request& request) {
  const vm::RuntimeScope scope(*runtime_);
  try {
    auto* error = vm::detail::fromWord<cilbridge_error*>(
        vm::callEntry(scope.thread(), gateway_, {uintptr_t(&request)}, vm::OnException::Propagate));
    if (error == nullptr && request.operation == Operation::FindMethod) {
      auto& method = *vm::detail::fromWord<types::Method*>(request.result.as.integer);
      const void* general = ffi::functionPointerOfMethod(scope.thread(), method);
      request.result.as.integer = intptr_t(vm::directEntryOf(scope.thread(), method, general));
    }
    return error;
  } catch (const vm::ShutdownRequested&) {
    throw Refusal{CILBRIDGE_ERROR_HANDLE, "the runtime was destroyed during the call"};
  } catch (const vm::ManagedException& exception) {
    throw Refusal{CILBRIDGE_ERROR_EXCEPTION, exception.what()};  // there was no memory left to report another
  }
}

void EmbeddedRuntime::refuseCallerInside() const {
  if (vm::isCallerInside(*runtime_)) {
    throw Refusal{CILBRIDGE_ERROR_USAGE, "a runtime cannot be destroyed by a function that it is calling"};
  }
}

void EmbeddedRuntime::stop() {
  refuseCallerInside();
  const vm::RuntimeScope scope(*runtime_);
  const std::vector<std::string> stuck = tearDown(scope.thread());
  if (stuck.empty()) return;
  throw Refusal{CILBRIDGE_ERROR_RUNTIME, fmt::format("the runtime cannot be freed yet: {}", fmt::join(stuck, "; "))};
}

}  // namespace cilbridge::embedding
