#include "interop/ffi/structure_stub.h"

#include <array>

#include "interop/ffi/marshallers/structure.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

// If a field is refused, nobody else will free what the fields before it were given.
void fillStructure(Stub& stub, const Structure& structure, const Place& managed, const Place& native) {
  stub.zero(native, structure.layout().size);
  if (!structure.holdsResources()) return structure.toNative(stub, managed, native);
  stub.beginTry();
  structure.toNative(stub, managed, native);
  stub.beginFault();
  structure.release(stub, native);
  stub.endTry();
}

types::Method& writeStructureStub(vm::Thread& thread, Type& type) {
  const Structure& structure = Structure::of(thread, type);
  const Place managed = Place::argument(0).target();
  const Place native = Place::argument(1).target();
  Stub stub(thread);
  stub.provideCleanupList(Place::argument(3).target());

  const std::array operations{stub.makeLabel(), stub.makeLabel()};
  stub.loadArgument(2).emitSwitch(operations);
  structure.release(stub, native);
  stub.emit(Opcode::Ret).bind(operations[0]);
  fillStructure(stub, structure, managed, native);
  stub.emit(Opcode::Ret).bind(operations[1]);
  structure.toManaged(stub, native, managed);
  stub.emit(Opcode::Ret);

  Type& byte = stub.core(CoreType::Byte);
  const std::array parameters{&byte.byRefType(), &byte.pointerType(), &stub.core(CoreType::Int32),
                              &kCleanupListElement.in(thread.types()).byRefType()};
  return stub.finishMethod(type, "MarshalStructure",
                           {.returnType = &stub.core(CoreType::Void), .parameters = parameters});
}

struct StructureEntry {
  StructureEntry(vm::Thread& thread, Type& type) : code(vm::entryOf(thread, writeStructureStub(thread, type))) {}

  const void* code;
};

}  // namespace

const void* structureStubOf(vm::Thread& thread, Type& type) {
  return vm::extensionsOf(thread, type).get<StructureEntry>(thread, type).code;
}

}  // namespace cilbridge::ffi
