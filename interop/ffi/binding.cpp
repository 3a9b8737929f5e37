#include "interop/ffi/binding.h"

#include <dlfcn.h>

#include <cerrno>
#include <map>
#include <mutex>

#include "interop/ffi/loading/deferred_icu.h"
#include "interop/ffi/loading/library_files.h"
#include "interop/ffi/stub.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/event_trace.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

constexpr CoreName kNativeLibrary{kInteropServices, "NativeLibrary"};
constexpr CoreName kAssemblyLoadContext{"System.Runtime.Loader", "AssemblyLoadContext"};

struct TargetCell {
  std::atomic<const void*> function = nullptr;
};

// The libraries that an assembly's imports are bound to. They are never closed.
class BoundLibraries {
 public:
  void* find(std::string_view name, SearchPath searchPath) {
    const std::scoped_lock lock(mutex_);
    const auto found = handles_.find({std::string(name), searchPath});
    return found != handles_.end() ? found->second : nullptr;
  }
  void add(std::string_view name, SearchPath searchPath, void* handle) {
    const std::scoped_lock lock(mutex_);
    handles_.try_emplace({std::string(name), searchPath}, handle);
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, SearchPath>, void*> handles_;
};

// The framework's imports are many, and nothing that a user can mend.
template <class Describe>
void traceImport(vm::Thread& thread, types::Method& import, Describe describe) {
  if (import.module()->assembly().isFramework()) return;
  thread.runtime().extension<vm::EventTrace>().print(
      vm::EventTrace::Topic::PInvoke, [&] { return fmt::format("{}: {}", import.displayName(), describe()); });
}

std::string fileHolding(const void* function) {
  Dl_info place{};
  return dladdr(function, &place) != 0 ? place.dli_fname : "no file";
}

// CoreLib's imports serve the code that would run the program's resolvers, so they bypass them.
bool isCoreLib(vm::Thread& thread, types::Assembly& assembly) { return &assembly == &thread.types().coreLib(); }

void* askImportResolver(vm::Thread& thread, types::Assembly& assembly, std::string_view name, SearchPath searchPath) {
  if (isCoreLib(thread, assembly)) return nullptr;
  // Most programs register none, and then no managed code need be compiled to find that out.
  types::Field* resolvers = kNativeLibrary.in(thread.types()).findField("s_nativeDllResolveMap");
  if (resolvers != nullptr && *static_cast<gc::Object**>(vm::staticAddressOf(thread, *resolvers)) == nullptr)
    return nullptr;

  types::Method& ask = kNativeLibrary.method(thread.types(), "LoadLibraryCallbackStub", 4);
  gc::Object* mirror = vm::runtimeAssemblyOf(thread, assembly);
  return vm::call<void*>(thread, ask, vm::makeString(thread, name), mirror, searchPath.has_value(),
                         searchPath.value_or(0));
}

gc::Object* managedContextOf(vm::Thread& thread, types::Assembly& assembly) {
  types::Method& get = kAssemblyLoadContext.method(thread.types(), "GetLoadContext", 1);
  return vm::call<gc::Object*>(thread, get, vm::runtimeAssemblyOf(thread, assembly));
}

void* askLoadContext(vm::Thread& thread, types::Assembly& assembly, std::string_view name) {
  if (&assembly.loadContext() == &thread.types().defaultContext()) return nullptr;
  const vm::Root context(thread, managedContextOf(thread, assembly));
  const vm::Root text(thread, vm::makeString(thread, name));
  types::Method& declared = kAssemblyLoadContext.method(thread.types(), "LoadUnmanagedDll", 1);
  return vm::call<void*>(thread, vm::resolveVirtual(thread, context, declared), context, text);
}

void* raiseResolvingEvent(vm::Thread& thread, types::Assembly& assembly, std::string_view name) {
  if (isCoreLib(thread, assembly)) return nullptr;
  const vm::Root context(thread, managedContextOf(thread, assembly));
  const vm::Root text(thread, vm::makeString(thread, name));
  types::Method& raise = kAssemblyLoadContext.method(thread.types(), "GetResolvedUnmanagedDll", 2);
  return vm::call<void*>(thread, raise, context, vm::runtimeAssemblyOf(thread, assembly), text);
}

LibrarySearch probe(vm::Thread& thread, types::Assembly& assembly, std::string_view name, SearchPath searchPath) {
  const std::vector<std::string> candidates = exactCandidates(thread, assembly, name, searchPath);
  const vm::NativeScope native(thread);
  return openLibrary(candidates);
}

// Never in place of a library that has the exact name but is broken: that would hide the fault.
void probeLoosely(vm::Thread& thread, types::Assembly& assembly, std::string_view name, SearchPath searchPath,
                  LibrarySearch& search) {
  if (search.foundLibrary) return;
  const std::vector<std::string> directories = directoriesOf(exactCandidates(thread, assembly, name, searchPath));
  const vm::NativeScope native(thread);
  if (const std::optional<std::string> path = findLooselyNamedLibrary(name, directories)) {
    search = openLibrary({&*path, 1});
  }
}

void* libraryOf(vm::Thread& thread, types::Method& import, std::string_view name) {
  types::Assembly& assembly = import.module()->assembly();
  const SearchPath searchPath = searchPathOf(import);
  if (void* handle = askImportResolver(thread, assembly, name, searchPath)) {
    traceImport(thread, import, [&] { return fmt::format("the assembly's DllImportResolver chose '{}'", name); });
    return handle;
  }

  auto& bound = vm::extensionsOf(thread, assembly).get<BoundLibraries>();
  if (void* handle = bound.find(name, searchPath)) return handle;
  LibrarySearch search = findLibrary(thread, assembly, name, searchPath);
  if (search.handle == nullptr) {
    probeLoosely(thread, assembly, name, searchPath, search);
    if (search.handle != nullptr) {
      traceImport(thread, import, [&] { return fmt::format("no file is named '{}', but one nearly is", name); });
    }
  }
  if (search.handle == nullptr) throw search.error(name);
  bound.add(name, searchPath, search.handle);
  return search.handle;
}

const void* functionOf(vm::Thread& thread, types::Method& import) {
  const ImportName name = importNameOf(thread, import);
  const auto& [libraryName, symbol] = name;
  auto& icu = thread.runtime().extension<DeferredIcu>();
  if (isCoreLib(thread, import.module()->assembly())) {
    if (const void* standIn = icu.standInFor(symbol)) return standIn;
  }
  void* library = libraryOf(thread, import, libraryName);
  const vm::NativeScope native(thread);  // the loader's lock may be held by a library's constructor
  icu.loadIfNeededBy(symbol, library);
  const void* function = findSymbol(library, symbol);
  if (function == nullptr) throw missingSymbol(library, symbol);
  traceImport(thread, import,
              [&] { return fmt::format("'{}' of '{}' is in {}", name.symbol, name.library, fileHolding(function)); });
  return function;
}

}  // namespace

LibrarySearch findLibrary(vm::Thread& thread, types::Assembly& assembly, std::string_view name, SearchPath searchPath) {
  if (void* handle = askLoadContext(thread, assembly, name)) return {.handle = handle};
  LibrarySearch search = probe(thread, assembly, name, searchPath ? searchPath : searchPathOf(assembly));
  if (search.handle == nullptr) search.handle = raiseResolvingEvent(thread, assembly, name);
  return search;
}

std::atomic<const void*>& targetCellOf(vm::Thread& thread, types::Method& import) {
  return vm::extensionsOf(thread, import).get<TargetCell>().function;
}

const void* bindImport(vm::Thread& thread, types::Method* import) {
  const int savedErrno = errno;
  try {
    const void* function = functionOf(thread, *import);
    targetCellOf(thread, *import).store(function);
    errno = savedErrno;
    return function;
  } catch (const Error& error) {
    traceImport(thread, *import, [&] { return fmt::format("failed: {}", error.what()); });
    throw;
  }
}

void loadImportTarget(Stub& stub, types::Method& import) {
  const Local target = stub.addLocal(stub.core(CoreType::IntPtr));
  const Stub::Label bound = stub.makeLabel();
  std::atomic<const void*>& cell = targetCellOf(stub.thread(), import);
  stub.loadPointer(&cell).emit(Opcode::LdindI).storeLocal(target);
  stub.loadLocal(target).emit(Opcode::Brtrue, bound).emit(Opcode::Break);  // moves the rest out of line
  stub.loadPointer(&import).callRuntime<&bindImport>().storeLocal(target);
  stub.bind(bound).loadLocal(target);
}

}  // namespace cilbridge::ffi
