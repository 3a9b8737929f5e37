// The two imports of libhostpolicy, which stand behind AssemblyDependencyResolver.

#include <string>
#include <utility>
#include <vector>

#include "corelib/reflection/load_contexts.h"
#include "corelib/reflection/support.h"
#include "registry-free-resolver/component_paths.h"
#include "runtime/vm/delegates.h"
#include "runtime/vm/il_builder.h"

namespace cilbridge::corelib {
namespace {

// The status codes of .NET's host, which CoreLib puts in its message.
constexpr uint32_t kComponentNotFound = 0x80008092;
constexpr uint32_t kBadManifest = 0x8000808B;

struct ErrorWriter {
  void* function = nullptr;  // void(const char*), for one thread
};

void* setErrorWriter(Thread& thread, void* function) {
  return std::exchange(thread.extension<ErrorWriter>().function, function);
}

void writeHostError(Thread& thread, const char* message) {
  auto* write = reinterpret_cast<void (*)(const char*)>(thread.extension<ErrorWriter>().function);
  const vm::NativeScope native(thread);
  if (write != nullptr) write(message);
}

std::string pathList(const std::vector<std::string>& paths) {
  std::string list;
  for (const std::string& path : paths) list += path + ':';
  return list;
}

uint32_t resolveComponent(Thread& thread, gc::Object* mainAssembly, gc::Object* callback) {
  const vm::Root receiver(thread, callback);
  const std::string path = vm::StringView(mainAssembly).utf8();
  resolver::ComponentPaths paths;
  try {
    const vm::NativeScope native(thread);
    paths = resolver::ComponentPaths::read(path);
  } catch (const Error& error) {
    writeHostError(thread, error.what());
    return error.kind() == ErrorKind::FileNotFound ? kComponentNotFound : kBadManifest;
  }
  types::Method& invoke = vm::invokeMethodOf(vm::typeOf(receiver));
  vm::call(thread, invoke, receiver, pathList(paths.assemblies).c_str(), pathList(paths.nativeDirectories).c_str(),
           pathList(paths.resourceRoots).c_str());
  return 0;
}

template <auto kFunction>
std::unique_ptr<vm::IlSource> forwardImport(Thread& thread, types::Method& method) {
  vm::IlBuilder il(thread);
  il.loadArguments(0, method.signature().parameters.size()).callRuntime<kFunction>();
  return il.emit(metadata::Opcode::Ret).finish();
}

}  // namespace

void addHostPolicy(EntryPoints& table) {
  table.replace("Interop+HostPolicy::corehost_set_error_writer", &forwardImport<&setErrorWriter>);
  table.replace("Interop+HostPolicy::corehost_resolve_component_dependencies", &forwardImport<&resolveComponent>);
}

}  // namespace cilbridge::corelib
