// AssemblyLoadContext: loading into a context, and the managed callbacks that take part in binding.

#include "corelib/reflection/load_contexts.h"

#include <string>
#include <vector>

#include "corelib/loaded_symbols.h"
#include "corelib/reflection/assembly_names.h"
#include "corelib/reflection/handler_failures.h"
#include "corelib/reflection/reflection.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/image.h"
#include "metadata/text.h"
#include "runtime/vm/speculation.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using metadata::AssemblyName;
using types::Assembly;
using types::LoadContext;

types::Type& loadContextClass(Thread& thread) {
  return thread.types().coreType("System.Runtime.Loader", "AssemblyLoadContext");
}

void* handlersOf(Thread& thread, std::string_view event) {
  types::Field* handlers = loadContextClass(thread).findField(event);
  CILBRIDGE_CHECK(handlers != nullptr, "AssemblyLoadContext lacks an event");
  return vm::staticAddressOf(thread, *handlers);
}

// Looking first keeps managed code out of an ordinary load.
bool hasHandlers(Thread& thread, std::string_view event) {
  return gc::Slot::at(handlersOf(thread, event)).load() != nullptr;
}

Assembly* assemblyOrNull(Object* mirror) { return mirror != nullptr ? &vm::assemblyOfMirror(mirror) : nullptr; }

// The callbacks are static, and take the context's handle and the name.
Assembly* askContext(Thread& thread, LoadContext& context, std::string_view callback, const AssemblyName& wanted) {
  const gc::Handle handle = managedSideOf(thread, context).handle.load();
  if (handle == nullptr) return nullptr;
  types::Method& method = vm::methodNamed(loadContextClass(thread), callback, 2);
  try {
    return assemblyOrNull(vm::call<Object*>(thread, method, handle, makeAssemblyNameObject(thread, wanted)));
  } catch (const vm::ManagedException& failure) {
    throwAsLoadFailure(thread, wanted, failure);
  }
}

Assembly* askAppDomain(Thread& thread, const AssemblyName& wanted, Assembly* requester) {
  try {
    return raiseResolveEvent(thread, "AssemblyResolve", requester, fullNameOf(wanted));
  } catch (const vm::ManagedException& failure) {
    throwAsLoadFailure(thread, wanted, failure);
  }
}

// The callbacks' own messages would send them looking for CoreLib's satellites again.
bool isCoreLibSatellite(Thread& thread, const AssemblyName& wanted) {
  return equalsIgnoringCase(wanted.name, thread.types().coreLib().name().name + ".resources");
}

Assembly* findSatellite(Thread& thread, LoadContext& context, const AssemblyName& wanted) {
  if (wanted.culture.empty()) return nullptr;
  if (context.isDefault()) vm::call(thread, vm::methodNamed(loadContextClass(thread), "InitializeDefaultContext", 0));
  return askContext(thread, context, "ResolveSatelliteAssembly", wanted);
}

class ManagedBindingHooks final : public types::BindingHooks {
 public:
  explicit ManagedBindingHooks(vm::Runtime& runtime) : runtime_(runtime) {}

  Assembly* load(LoadContext& context, const AssemblyName& wanted) override {
    const vm::RuntimeScope scope(runtime_);
    Thread& thread = scope.thread();
    if (isCoreLibSatellite(thread, wanted)) return nullptr;
    if (LoadContext* host = managedSideOf(thread, context).hostOfDynamicAssembly) {
      return host->isDefault() ? nullptr : &host->bind(wanted);
    }
    Assembly* found = askContext(thread, context, "Resolve", wanted);
    return found != nullptr ? found : findSatellite(thread, context, wanted);
  }

  Assembly* resolveMissing(LoadContext& context, const AssemblyName& wanted, Assembly* requester) override {
    constexpr std::string_view kResolving = "ResolveUsingResolvingEvent";
    const vm::RuntimeScope scope(runtime_);
    Thread& thread = scope.thread();
    if (isCoreLibSatellite(thread, wanted)) return nullptr;
    Assembly* found = context.isDefault() ? findSatellite(thread, context, wanted) : nullptr;
    if (found == nullptr) found = askContext(thread, thread.types().defaultContext(), kResolving, wanted);
    if (found == nullptr && !context.isDefault()) found = askContext(thread, context, kResolving, wanted);
    return found != nullptr ? found : askAppDomain(thread, wanted, requester);
  }

  void assemblyLoaded(Assembly& assembly) override {
    const vm::RuntimeScope scope(runtime_);
    Thread& thread = scope.thread();
    vm::addWeight(thread, assembly.loadContext(), assembly.manifestModule().image().bytes().size());
    loadHandlers_ = handlersOf(thread, "AssemblyLoad");
    if (!isLoadObserved()) return;
    types::Method& raise = vm::methodNamed(loadContextClass(thread), "OnAssemblyLoad", 1);
    try {
      vm::call(thread, raise, vm::runtimeAssemblyOf(thread, assembly));
    } catch (const vm::ManagedException&) {
      return;  // the assembly is loaded, whatever an observer makes of it
    }
  }

  // A framework assembly may be loaded ahead of need, as under dotnet, unless the program is listening.
  void beforeBinding(bool onlyLoadsFramework) override {
    Thread* thread = Thread::current();
    if (thread == nullptr || &thread->runtime() != &runtime_ || !vm::SpeculationScope::isOpen(*thread)) return;
    if (!onlyLoadsFramework || isLoadObserved()) throw vm::BindingPutOff();
  }

 private:
  // Allocates nothing. The first assembly that was announced has found the field.
  bool isLoadObserved() const {
    void* handlers = loadHandlers_.load();
    return handlers == nullptr || gc::Slot::at(handlers).load() != nullptr;
  }

  std::atomic<void*> loadHandlers_ = nullptr;
  vm::Runtime& runtime_;
};

// Each of the two keeps the other alive, but the managed object must be free to die first, as that starts an unload.
LoadContext& makeCollectible(Thread& thread, gc::Handle weak, std::string name) {
  LoadContext& context = vm::makeCollectibleContext(thread, std::move(name));
  gc::HandleTable& handles = thread.runtime().heap().handles();
  managedSideOf(thread, context).hold = handles.allocate(gc::HandleKind::Strong, vm::anchorOf(context));
  vm::freeWith(thread, context, handles.allocateDependent(gc::HandleTable::get(weak), vm::anchorOf(context)));
  vm::freeWith(thread, context, weak);
  return context;
}

LoadContext* initializeContext(Thread& thread, gc::Handle handle, Bool isDefault, Bool isCollectible) {
  Object* name = vm::getReference(gc::HandleTable::get(handle), vm::fieldNamed(loadContextClass(thread), "_name"));
  types::TypeSystem& system = thread.types();
  const std::string text = name != nullptr ? vm::StringView(name).utf8() : "";
  LoadContext* context = &system.defaultContext();
  if (!isTrue(isDefault))
    context = isTrue(isCollectible) ? &makeCollectible(thread, handle, text) : &system.makeContext(text);
  managedSideOf(thread, *context).handle.store(handle);
  return context;
}

// From here on the context and its managed object live and die together.
void prepareForRelease(Thread& thread, LoadContext* context, gc::Handle strong) {
  vm::keepAlive(thread, *context, gc::HandleTable::get(strong));
  gc::HandleTable& handles = thread.runtime().heap().handles();
  handles.free(strong);
  handles.free(std::exchange(managedSideOf(thread, *context).hold, nullptr));
}

LoadContext& apparentContextOf(Thread& thread, Assembly& assembly) {
  LoadContext* host = managedSideOf(thread, assembly.loadContext()).hostOfDynamicAssembly;
  return host != nullptr ? *host : assembly.loadContext();
}

// Null stands for the default context.
gc::Handle getLoadContextForAssembly(Thread& thread, QCallAssembly assembly) {
  LoadContext& context = apparentContextOf(thread, *assembly.assembly);
  return context.isDefault() ? nullptr : managedSideOf(thread, context).handle.load();
}

void loadFromPath(Thread& thread, LoadContext* context, const char16_t* path, const char16_t* nativeImagePath,
                  ObjectHandleOnStack result) {
  result.set(vm::runtimeAssemblyOf(thread, context->loadFile(toUtf8(path != nullptr ? path : nativeImagePath))));
}

void loadFromStream(Thread& thread, LoadContext* context, const uint8_t* image, int32_t length, const uint8_t* symbols,
                    int32_t symbolsLength, ObjectHandleOnStack result) {
  Assembly& assembly = context->loadBytes({image, image + length});
  if (symbolsLength > 0) {
    vm::extensionsOf(thread, assembly).get<LoadedSymbols>(LoadedSymbols{{symbols, symbols + symbolsLength}});
  }
  result.set(vm::runtimeAssemblyOf(thread, assembly));
}

// With no context given, the name is bound in the requester's, and with no requester in the caller's.
void loadByName(Thread& thread, const AssemblyNameParts* name, ObjectHandleOnStack requesterMirror,
                StackCrawlMarkHandle mark, Bool throwIfMissing, ObjectHandleOnStack contextMirror,
                ObjectHandleOnStack result) {
  Assembly* requester = assemblyOrNull(requesterMirror.get());
  LoadContext* context = contextMirror.get() != nullptr ? &contextOfMirror(contextMirror.get()) : nullptr;
  if (context == nullptr && requester == nullptr) {
    if (const types::Method* caller = methodAtMark(thread, mark)) requester = &caller->module()->assembly();
  }
  if (context == nullptr) {
    context = requester != nullptr ? &apparentContextOf(thread, *requester) : &thread.types().defaultContext();
  }
  try {
    result.set(vm::runtimeAssemblyOf(thread, context->bind(name->toName(), requester)));
  } catch (const Error& error) {
    if (isTrue(throwIfMissing) || error.kind() != ErrorKind::FileNotFound) throw;
  }
}

std::vector<Assembly*> allAssemblies(Thread& thread) {
  std::vector<Assembly*> all;
  for (const LoadContext* context : thread.types().contexts()) {
    const std::vector<Assembly*> own = context->assemblies();
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

void getLoadedAssemblies(Thread& thread, ObjectHandleOnStack result) {
  const std::vector<Assembly*> all = allAssemblies(thread);
  std::vector<Object*> anchors;
  anchors.reserve(all.size());
  for (const Assembly* assembly : all) anchors.push_back(vm::anchorOf(assembly->loadContext()));
  const vm::RootRange roots(thread, anchors.data(), anchors.size(), vm::RootKind::Reference);
  result.set(makeReferenceArray(thread, thread.types().coreType("System.Reflection", "Assembly"), all.size(),
                                [&](size_t i) { return vm::runtimeAssemblyOf(thread, *all[i]); }));
}

uint32_t getAssemblyCount(Thread& thread) { return static_cast<uint32_t>(allAssemblies(thread).size()); }

}  // namespace

ManagedSide& managedSideOf(Thread& thread, LoadContext& context) {
  return vm::extensionsOf(thread, context).get<ManagedSide>();
}

LoadContext& contextOfMirror(Object* assemblyLoadContext) {
  // By its own class, as a user's subclass may reuse the field's name.
  types::Type& type = vm::typeOf(assemblyLoadContext).system().coreType("System.Runtime.Loader", "AssemblyLoadContext");
  return *vm::fieldOf<LoadContext*>(assemblyLoadContext, vm::fieldNamed(type, "_nativeAssemblyLoadContext"));
}

bool isDynamicAssembly(Thread& thread, Assembly& assembly) {
  return managedSideOf(thread, assembly.loadContext()).hostOfDynamicAssembly != nullptr;
}

Assembly* raiseResolveEvent(Thread& thread, std::string_view event, Assembly* requester, std::string_view name) {
  if (!hasHandlers(thread, event)) return nullptr;
  types::Method& raise = vm::methodNamed(loadContextClass(thread), "On" + std::string(event), 2);
  Object* mirror = requester != nullptr ? vm::runtimeAssemblyOf(thread, *requester) : nullptr;
  return assemblyOrNull(vm::call<Object*>(thread, raise, mirror, vm::makeString(thread, name)));
}

void installLoaderHooks(vm::Runtime& runtime) {
  runtime.types().defaultContext().setHooks(&runtime.extension<ManagedBindingHooks>());
}

void addLoadContexts(EntryPoints& table) {
  table.qcall("AssemblyNative_InitializeAssemblyLoadContext", vm::guarded<&initializeContext>);
  table.qcall("AssemblyNative_PrepareForAssemblyLoadContextRelease", vm::guarded<&prepareForRelease>);
  table.qcall("AssemblyNative_GetLoadContextForAssembly", vm::guarded<&getLoadContextForAssembly>);
  table.qcall("AssemblyNative_LoadFromPath", vm::guarded<&loadFromPath>);
  table.qcall("AssemblyNative_LoadFromStream", vm::guarded<&loadFromStream>);
  table.qcall("AssemblyNative_InternalLoad", vm::guarded<&loadByName>);
  table.qcall("AssemblyNative_GetLoadedAssemblies", vm::guarded<&getLoadedAssemblies>);
  table.qcall("AssemblyNative_GetAssemblyCount", vm::guarded<&getAssemblyCount>);
  addHostPolicy(table);
}

}  // namespace cilbridge::corelib
