// SafeHandle, CriticalHandle, HandleRef and delegates: pointers that are good only while a managed object is held.
#include "interop/ffi/callbacks/callbacks.h"
#include "interop/ffi/marshallers/site.h"
#include "metadata/error.h"
#include "runtime/types/assignability.h"

namespace cilbridge::ffi {
namespace {

constexpr CoreName kSafeHandle{kInteropServices, "SafeHandle"};
constexpr CoreName kCriticalHandle{kInteropServices, "CriticalHandle"};
constexpr CoreName kHandleRef{kInteropServices, "HandleRef"};

[[noreturn]] void refuseInCallback(Type& type) {
  fail(ErrorKind::MarshalDirective, "it is a {}, which a callback can neither take nor return", type.displayName());
}

void keepAliveThroughCall(Stub& stub, const Place& object, Type& type) {
  stub.loadCleanupList().ifTrue(
      [&] { stub.loadCleanupList().load(object, type).call(kStubHelpers, "KeepAliveViaCleanupList", 2); });
}

// A CriticalHandle, or a SafeHandle, which also counts its users.
class HandleMarshaller final : public Marshaller {
 public:
  HandleMarshaller(Type& type, bool isCounted)
      : Marshaller(type), base_(isCounted ? kSafeHandle : kCriticalHandle), isCounted_(isCounted) {}

  [[nodiscard]] bool holdsResources() const override { return true; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    if (isCounted_) {
      stub.loadCleanupList().ifTrue([&] {
        stub.loadCleanupList().load(managed, managedType()).call(kStubHelpers, "AddToCleanupList", 2).emit(Opcode::Pop);
      });
    } else {
      keepAliveThroughCall(stub, managed, managedType());
    }
    loadValue(stub, managed).storePointerAt(native);
  }

  // Nobody would own a new handle in a field, so it must come back as it went.
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    const Stub::Label unchanged = stub.makeLabel();
    stub.load(managed, managedType()).ifTrue([&] {
      loadValue(stub, managed).loadPointerAt(native).emit(Opcode::Beq, unchanged);
    });
    stub.throwNew({"System", "NotSupportedException"},
                  fmt::format("Native code cannot create or change a field of type {}.", managedType().displayName()));
    stub.bind(unchanged);
  }

  [[nodiscard]] bool needsCleanUp(const Slot& slot) const override { return isCounted_ && passesIn(slot); }

  // The object for a new handle is made before the call, so that nothing can fail between getting it and owning it.
  void beforeCall(Stub& stub, const Slot& slot) override {
    if (passesOut(slot)) {
      made_ = stub.addVariable(managedType());
      stub.emit(Opcode::Newobj, constructor());
      loadValue(stub.store(made_, managedType()), made_).storePointerAt(slot.native);
    }
    if (!passesIn(slot)) return;
    given_ = stub.addVariable(managedType());
    stub.load(slot.managed, managedType()).store(given_, managedType());
    if (isCounted_) {
      isAdded_ = stub.addLocal(stub.core(CoreType::Boolean));
      stub.load(given_, managedType()).loadLocalAddress(isAdded_);
      stub.call(kStubHelpers, "SafeHandleAddRef", 2);
    } else {
      loadValue(stub, given_);
    }
    stub.storePointerAt(slot.native);
  }

  void afterCall(Stub& stub, const Slot& slot) override {
    if (passesIn(slot)) stub.load(given_, managedType()).keepAlive();
    if (!passesOut(slot)) return;
    const Stub::Label unchanged = stub.makeLabel();
    if (passesIn(slot)) loadValue(stub, given_).loadPointerAt(slot.native).emit(Opcode::Beq, unchanged);
    stub.load(made_, managedType()).loadPointerAt(slot.native).accessField(Opcode::Stfld, base_, "handle");
    stub.load(made_, managedType()).store(slot.managed, managedType()).bind(unchanged);
  }

  void cleanUp(Stub& stub, const Slot& /*slot*/) override {
    stub.loadLocal(isAdded_);
    stub.ifTrue([&] { stub.load(given_, managedType()).call(kSafeHandle, "DangerousRelease", 0); });
  }

  void beforeCallback(Stub& /*stub*/, const Slot& /*slot*/) override { refuseInCallback(managedType()); }

 private:
  static bool passesIn(const Slot& slot) { return slot.isIn || !slot.isByRef; }
  static bool passesOut(const Slot& slot) { return slot.isOut && slot.isByRef; }

  Stub& loadValue(Stub& stub, const Place& handle) const {
    return stub.load(handle, managedType()).accessField(Opcode::Ldfld, base_, "handle");
  }

  [[nodiscard]] types::Method& constructor() const {
    types::Method* found = managedType().defaultConstructor();
    if (managedType().isAbstract() || found == nullptr) {
      fail(ErrorKind::MarshalDirective, "it is a {}, which is abstract or has no constructor without parameters",
           managedType().displayName());
    }
    return *found;
  }

  CoreName base_;
  bool isCounted_;
  Place given_;
  Place made_;
  Local isAdded_{};
};

class HandleRefMarshaller final : public Marshaller {
 public:
  using Marshaller::Marshaller;

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    stub.loadAddress(managed).call(kHandleRef, "get_Handle", 0).storePointerAt(native);
  }
  void toManaged(Stub& /*stub*/, const Place& /*native*/, const Place& /*managed*/) override {
    refuseInCallback(managedType());
  }
  void afterCall(Stub& stub, const Slot& slot) override {
    stub.loadAddress(slot.managed).call(kHandleRef, "get_Wrapper", 0).keepAlive();
  }
};

gc::Object* delegateOfTypeFor(vm::Thread& thread, const void* function, Type* type) {
  return delegateFor(thread, function, *type);
}

class DelegateMarshaller final : public Marshaller {
 public:
  DelegateMarshaller(Type& type, bool isField) : Marshaller(type), isField_(isField) {}

  [[nodiscard]] bool holdsResources() const override { return isField_; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    if (isField_) keepAliveThroughCall(stub, managed, managedType());
    stub.load(managed, managedType()).callRuntime<&functionPointerFor>();
    stub.storePointerAt(native);
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    stub.loadPointerAt(native).loadPointer(&managedType()).callRuntime<&delegateOfTypeFor>();
    stub.store(managed, managedType());
  }

  void beforeCall(Stub& stub, const Slot& slot) override {
    if (slot.isByRef && !slot.isIn) return;
    given_ = stub.addVariable(managedType());
    stub.load(slot.managed, managedType()).store(*given_, managedType());
    toNative(stub, *given_, slot.native);
  }
  void afterCall(Stub& stub, const Slot& slot) override {
    Marshaller::afterCall(stub, slot);
    if (given_) stub.load(*given_, managedType()).keepAlive();
  }

 private:
  bool isField_;
  std::optional<Place> given_;
};

}  // namespace

MarshallerPtr handleMarshaller(const Site& site) {
  if (kHandleRef.names(site.type)) {
    if (site.position != Position::Value) site.refuse("that can only be a parameter passed by value");
    site.allow({});
    return std::make_unique<HandleRefMarshaller>(site.type);
  }
  if (site.type.isValueType()) return nullptr;
  const bool isSafe = types::derivesFrom(site.type, kSafeHandle.in(site.type.system()));
  if (!isSafe && !types::derivesFrom(site.type, kCriticalHandle.in(site.type.system()))) return nullptr;
  site.allow({});
  return std::make_unique<HandleMarshaller>(site.type, isSafe);
}

MarshallerPtr delegateMarshaller(const Site& site) {
  if (!site.type.typeArguments().empty()) site.refuse("a generic delegate cannot be marshalled");
  site.allow({NativeType::FunctionPtr});
  return std::make_unique<DelegateMarshaller>(site.type, site.position == Position::Field);
}

}  // namespace cilbridge::ffi
