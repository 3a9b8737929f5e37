// [MarshalAs(UnmanagedType.CustomMarshaler)].
#include <map>
#include <mutex>

#include "gc/handles.h"
#include "interop/ffi/marshallers/site.h"
#include "metadata/error.h"
#include "metadata/text.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

constexpr CoreName kCustomMarshaler{kInteropServices, "ICustomMarshaler"};

struct MarshalerInstance {
  MarshalerInstance(types::Module& module, std::string_view typeName, std::string_view cookie)
      : module(&module), typeName(typeName), cookie(cookie) {}

  types::Module* module;
  std::string_view typeName;
  std::string_view cookie;
  std::atomic<gc::Handle> handle = nullptr;
};

// A module's custom marshalers: GetInstance is asked once for each type and cookie.
class MarshalerInstances {
 public:
  MarshalerInstance& find(types::Module& module, std::string_view typeName, std::string_view cookie) {
    const std::scoped_lock lock(mutex_);
    return instances_.try_emplace({typeName, cookie}, module, typeName, cookie).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string_view, std::string_view>, MarshalerInstance> instances_;
};

Type& marshalerTypeOf(vm::Thread& thread, const MarshalerInstance& instance) {
  types::TypeSystem& system = thread.types();
  Type& boolean = system.core(CoreType::Boolean);
  const std::array parameters{&system.core(CoreType::Char).pointerType(),
                              &system.coreType("System.Reflection", "RuntimeAssembly"), &boolean, &boolean,
                              &system.core(CoreType::IntPtr)};
  types::Method* getType =
      system.coreType("System.Reflection", "TypeNameResolver").findMethod("GetTypeHelper", parameters);
  CILBRIDGE_CHECK(getType != nullptr, "CoreLib lacks TypeNameResolver.GetTypeHelper");
  const std::u16string name = toUtf16(instance.typeName);
  gc::Object* assembly = vm::runtimeAssemblyOf(thread, instance.module->assembly());
  constexpr bool kThrowOnError = true;
  constexpr bool kRequireAssemblyName = false;
  return vm::typeOfMirror(
      thread, vm::call<gc::Object*>(thread, *getType, name.c_str(), assembly, kThrowOnError, kRequireAssemblyName, 0));
}

gc::Object* createMarshaler(vm::Thread& thread, const MarshalerInstance& instance) {
  Type& type = marshalerTypeOf(thread, instance);
  types::Method* getInstance = nullptr;
  for (Type* owner = &type; owner != nullptr && getInstance == nullptr; owner = owner->baseType()) {
    getInstance = owner->findMethod("GetInstance", std::array{&thread.types().core(CoreType::String)});
  }
  gc::Object* marshaler = nullptr;
  if (getInstance != nullptr && getInstance->isStatic() && getInstance->signature().returnType->isReferenceType()) {
    marshaler = vm::call<gc::Object*>(thread, *getInstance, vm::makeString(thread, instance.cookie));
  }
  const vm::Root root(thread, marshaler);
  if (!vm::isInstanceOf(thread, root, kCustomMarshaler.in(thread.types()))) {
    vm::throwManaged(thread, "System", "ApplicationException",
                     fmt::format("Custom marshaler '{}' needs a static GetInstance(string) that returns an "
                                 "ICustomMarshaler, and not null.",
                                 type.displayName()));
  }
  return root;
}

gc::Object* marshalerOf(vm::Thread& thread, MarshalerInstance* instance) {
  if (instance->handle.load() == nullptr) {
    // It lives as long as the module, and must not keep that from being unloaded.
    const gc::Handle made = vm::makeHandleIn(thread, instance->module->loadContext(), gc::HandleKind::Strong,
                                             createMarshaler(thread, *instance));
    gc::Handle none = nullptr;
    instance->handle.compare_exchange_strong(none, made);
  }
  return gc::HandleTable::get(instance->handle.load());
}

// Null is passed as a null pointer, and the reverse, without asking the marshaler.
class CustomMarshaller final : public Marshaller {
 public:
  CustomMarshaller(Type& type, MarshalerInstance& instance) : Marshaller(type), instance_(instance) {}

  [[nodiscard]] bool holdsResources() const override { return true; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    stub.clearPointerAt(native).load(managed, managedType()).ifTrue([&] {
      ask(stub, "MarshalManagedToNative", managed, managedType()).storePointerAt(native);
    });
  }

  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    stub.emit(Opcode::Ldnull);
    stub.store(managed, managedType()).loadPointerAt(native).ifTrue([&] {
      ask(stub, "MarshalNativeToManaged", native, nativeType()).emit(Opcode::Castclass, managedType());
      stub.store(managed, managedType());
    });
  }

  void release(Stub& stub, const Place& native) override {
    stub.loadPointerAt(native).ifTrue([&] { ask(stub, "CleanUpNativeData", native, nativeType()); });
  }

  void afterCall(Stub& stub, const Slot& slot) override {
    if (!slot.isOut) return;
    if (slot.isByRef && slot.isIn) releaseManaged(stub, slot.managed);
    toManaged(stub, slot.native, slot.isByRef ? slot.managed : stub.addVariable(managedType()));
  }

  void afterCallback(Stub& stub, const Slot& slot) override {
    Marshaller::afterCallback(stub, slot);
    releaseManaged(stub, slot.managed);
  }

 private:
  Stub& ask(Stub& stub, std::string_view method, const Place& argument, Type& type) const {
    stub.loadPointer(&instance_).callRuntime<&marshalerOf>();
    return stub.load(argument, type).callVirtual(kCustomMarshaler, method, 1);
  }

  void releaseManaged(Stub& stub, const Place& managed) const {
    stub.load(managed, managedType()).ifTrue([&] { ask(stub, "CleanUpManagedData", managed, managedType()); });
  }

  MarshalerInstance& instance_;
};

}  // namespace

MarshallerPtr customMarshaller(const Site& site) {
  if (site.isEmbedded() || !site.type.isReferenceType()) {
    site.refuse("a custom marshaler serves only parameters and results of reference types");
  }
  auto& instances = vm::extensionsOf(site.thread, site.module).get<MarshalerInstances>();
  return std::make_unique<CustomMarshaller>(
      site.type, instances.find(site.module, site.descriptor.marshalerType, site.descriptor.marshalerCookie));
}

}  // namespace cilbridge::ffi
