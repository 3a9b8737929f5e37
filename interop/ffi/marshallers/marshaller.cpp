#include "interop/ffi/marshallers/marshaller.h"

#include "metadata/error.h"

namespace cilbridge::ffi {
namespace {

Place blockAt(Stub& stub, const Place& pointer) { return stub.loadPointerAt(pointer).keepPointer(); }

}  // namespace

Type& Marshaller::nativeType() const { return managedType_.system().core(CoreType::IntPtr); }

NativeLayout Marshaller::layout() const {
  Type& type = nativeType();
  const types::Storage storage = type.storage();
  return NativeLayout::scalar(type.size(), storage == types::Storage::R4 || storage == types::Storage::R8);
}

void Marshaller::beforeCall(Stub& stub, const Slot& slot) {
  if (slot.isIn || !slot.isByRef) toNative(stub, slot.managed, slot.native);
}

void Marshaller::afterCall(Stub& stub, const Slot& slot) {
  if (slot.isByRef && slot.isOut) toManaged(stub, slot.native, slot.managed);
}

void Marshaller::beforeCallback(Stub& stub, const Slot& slot) {
  if (slot.isIn || !slot.isByRef) toManaged(stub, slot.native, slot.managed);
}

void Marshaller::afterCallback(Stub& stub, const Slot& slot) {
  if (!slot.isByRef || !slot.isOut) return;
  if (slot.isIn) release(stub, slot.native);
  toNative(stub, slot.managed, slot.native);
}

void ContentMarshaller::loadContentsAddress(Stub& /*stub*/, const Place& /*object*/) {
  internalError("only blittable contents have an address");
}

void ContentMarshaller::makeBlock(Stub& stub, const Place& managed, const Place& native, bool fills) {
  stub.clearPointerAt(native).load(managed, managedType()).ifTrue([&] {
    loadBlockSize(stub, managed);
    stub.allocateNative().storePointerAt(native);
    if (fills) fillBlock(stub, managed, blockAt(stub, native));
  });
}

void ContentMarshaller::makeObject(Stub& stub, const Place& native, const Place& managed, bool fills) {
  const Place object = stub.addVariable(managedType());
  stub.emit(Opcode::Ldnull);
  stub.store(object, managedType()).loadPointerAt(native).ifTrue([&] {
    loadNewObject(stub);
    stub.store(object, managedType());
    if (fills) fillObject(stub, blockAt(stub, native), object);
  });
  stub.load(object, managedType()).store(managed, managedType());
}

void ContentMarshaller::toNative(Stub& stub, const Place& managed, const Place& native) {
  // A copy, so that another thread cannot swap in a larger object between measuring and filling.
  const Place object = stub.addVariable(managedType());
  stub.load(managed, managedType()).store(object, managedType());
  makeBlock(stub, object, native, true);
}

void ContentMarshaller::toManaged(Stub& stub, const Place& native, const Place& managed) {
  makeObject(stub, native, managed, true);
}

void ContentMarshaller::release(Stub& stub, const Place& native) {
  stub.loadPointerAt(native).ifTrue([&] {
    releaseContents(stub, blockAt(stub, native));
    stub.loadPointerAt(native).call(kMarshal, "FreeCoTaskMem", 1);
  });
}

void ContentMarshaller::beforeCall(Stub& stub, const Slot& slot) {
  if (slot.isByRef) {
    Marshaller::beforeCall(stub, slot);
  } else if (pins(slot)) {
    stub.clearPointerAt(slot.native).load(slot.managed, managedType()).ifTrue([&] {
      loadContentsAddress(stub, slot.managed);
      stub.pin().storePointerAt(slot.native);
    });
  } else {
    makeBlock(stub, slot.managed, slot.native, slot.isIn);
  }
}

void ContentMarshaller::afterCall(Stub& stub, const Slot& slot) {
  if (slot.isByRef) {
    Marshaller::afterCall(stub, slot);
  } else if (slot.isOut && !pins(slot)) {
    stub.loadPointerAt(slot.native).ifTrue([&] { fillObject(stub, blockAt(stub, slot.native), slot.managed); });
  }
}

void ContentMarshaller::beforeCallback(Stub& stub, const Slot& slot) {
  if (slot.isIn || !slot.isByRef) makeObject(stub, slot.native, slot.managed, slot.isIn);
}

void ContentMarshaller::afterCallback(Stub& stub, const Slot& slot) {
  if (slot.isByRef) {
    Marshaller::afterCallback(stub, slot);
  } else if (slot.isOut) {
    stub.loadPointerAt(slot.native).ifTrue([&] {
      const Place block = blockAt(stub, slot.native);
      if (slot.isIn) releaseContents(stub, block);
      fillBlock(stub, slot.managed, block);
    });
  }
}

}  // namespace cilbridge::ffi
