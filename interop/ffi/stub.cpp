#include "interop/ffi/stub.h"

#include <array>

#include "metadata/error.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/statics.h"

namespace cilbridge::ffi {
namespace {

gc::Object* allocateWithoutConstructor(vm::Thread& thread, Type* type) {
  vm::initializeType(thread, *type);
  return vm::allocateObject(thread, *type);
}

}  // namespace

bool CoreName::names(Type& type) const {
  return type.name() == name && type.nameSpace() == nameSpace && &type == &in(type.system());
}

types::Method& CoreName::method(types::TypeSystem& system, std::string_view methodName, size_t parameterCount) const {
  types::Method* found = in(system).findMethod(methodName, parameterCount);
  if (found == nullptr) fail(ErrorKind::MissingMethod, "CoreLib lacks {}.{}::{}", nameSpace, name, methodName);
  return *found;
}

Type& pairType(Type& first, Type& second) {
  return first.system()
      .coreType("System.Collections.Generic", "KeyValuePair`2")
      .instantiate(std::array{&first, &second});
}

Type& blockType(types::TypeSystem& system, uint32_t eightbytes) {
  Type& word = system.core(CoreType::Int64);
  if (eightbytes <= 1) return word;
  Type& half = blockType(system, eightbytes / 2);
  Type& even = pairType(half, half);
  return eightbytes % 2 == 0 ? even : pairType(even, word);
}

Stub& Stub::loadAddress(const Place& place) {
  if (place.isIndirect) {
    place.isArgument ? loadArgument(place.index) : loadLocal(Local{place.index});
  } else {
    place.isArgument ? loadArgumentAddress(place.index) : loadLocalAddress(Local{place.index});
  }
  const uint32_t offset = place.offset.value_or(0);
  if (offset != 0) loadInt32(static_cast<int32_t>(offset)).emit(Opcode::ConvI).emit(Opcode::Add);
  return *this;
}

Stub& Stub::load(const Place& place, Type& type) {
  if (place.isVariable()) {
    place.isArgument ? loadArgument(place.index) : loadLocal(Local{place.index});
  } else {
    loadAddress(place).emit(Opcode::Ldobj, type);
  }
  return *this;
}

Stub& Stub::store(const Place& place, Type& type) {
  if (place.isVariable()) {
    place.isArgument ? storeArgument(place.index) : storeLocal(Local{place.index});
  } else {
    const Local value = addLocal(type);
    storeLocal(value);
    loadAddress(place).loadLocal(value).emit(Opcode::Stobj, type);
  }
  return *this;
}

Stub& Stub::clearPointerAt(const Place& place) {
  loadInt32(0).emit(Opcode::ConvI);
  return storePointerAt(place);
}

Stub& Stub::zero(const Place& place, uint32_t bytes) {
  loadAddress(place).loadInt32(0).loadInt32(static_cast<int32_t>(bytes)).emit(Opcode::Initblk);
  return *this;
}

Place Stub::keepReference() {
  const Local reference = addLocal(core(CoreType::Byte).byRefType());
  storeLocal(reference);
  return Place::of(reference).target();
}

Place Stub::keepPointer() {
  const Local pointer = addLocal(core(CoreType::IntPtr));
  emit(Opcode::ConvU).storeLocal(pointer);
  return Place::of(pointer).target();
}

Stub& Stub::call(const CoreName& type, std::string_view method, size_t parameterCount) {
  emit(Opcode::Call, type.method(system(), method, parameterCount));
  return *this;
}

Stub& Stub::callVirtual(const CoreName& type, std::string_view method, size_t parameterCount) {
  emit(Opcode::Callvirt, type.method(system(), method, parameterCount));
  return *this;
}

Stub& Stub::accessField(Opcode opcode, const CoreName& type, std::string_view field) {
  emit(opcode, vm::fieldNamed(type.in(system()), field));
  return *this;
}

Stub& Stub::throwNew(const CoreName& exception, std::string_view message) {
  types::Method* constructor = exception.in(system()).findMethod(".ctor", std::array{&core(CoreType::String)});
  CILBRIDGE_CHECK(constructor != nullptr, "the exception takes no message");
  loadString(message).emit(Opcode::Newobj, *constructor).emit(Opcode::Throw);
  return *this;
}

Stub& Stub::keepAlive() { return call({"System", "GC"}, "KeepAlive", 1); }

Stub& Stub::allocateNative() { return call({kInteropServices, "NativeMemory"}, "AllocZeroed", 1); }

Stub& Stub::allocateObject(Type& type) {
  loadPointer(&type).callRuntime<&allocateWithoutConstructor>();
  return *this;
}

void Stub::ifTrue(const Block& then) {
  const Label end = makeLabel();
  emit(Opcode::Brfalse, end);
  then();
  bind(end);
}

void Stub::ifElse(const Block& then, const Block& otherwise) {
  const Label end = makeLabel();
  ifTrue([&] {
    then();
    emit(Opcode::Br, end);
  });
  otherwise();
  bind(end);
}

void Stub::repeat(Local count, const std::function<void(Local index)>& body) {
  const Local index = addLocal(core(CoreType::Int32));
  const Label test = makeLabel();
  const Label end = makeLabel();
  loadInt32(0).storeLocal(index);
  bind(test).loadLocal(index).loadLocal(count).emit(Opcode::Bge, end);
  body(index);
  loadLocal(index).loadInt32(1).emit(Opcode::Add).storeLocal(index).emit(Opcode::Br, test);
  bind(end);
}

Stub& Stub::pin() {
  const Local pinned = addLocal(core(CoreType::Byte).byRefType(), true);
  pins_.push_back(pinned);
  storeLocal(pinned).loadLocal(pinned).emit(Opcode::ConvU);
  return *this;
}

void Stub::unpinAll() {
  for (const Local pinned : pins_) loadInt32(0).emit(Opcode::ConvU).storeLocal(pinned);
}

Stub& Stub::loadCleanupList() {
  if (ownsCleanupList_ && !cleanupList_) cleanupList_ = addVariable(kCleanupListElement.in(system()));
  if (cleanupList_) return loadAddress(*cleanupList_);
  loadInt32(0).emit(Opcode::ConvU);
  return *this;
}

void Stub::destroyCleanupList() {
  if (cleanupList_) loadAddress(*cleanupList_).call(kStubHelpers, "DestroyCleanupList", 1);
}

}  // namespace cilbridge::ffi
