#include <span>

#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "metadata/error.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

void checkArrayElementType(types::Type& element) {
  if (element.containsGenericParameters()) fail(ErrorKind::NotSupported, "Cannot create arrays of open type.");
  if (element.kind() == types::TypeKind::ByRef) fail(ErrorKind::NotSupported, "Type is not supported.");
  if (element.isByRefLike()) fail(ErrorKind::NotSupported, "Cannot create arrays of ByRef-like values.");
  if (element.storage() == types::Storage::Void) {
    fail(ErrorKind::NotSupported, "Arrays of System.Void are not supported.");
  }
}

void createArray(vm::Thread& thread, QCallTypeHandle type, uint32_t rank, const int32_t* lengths,
                 const int32_t* lowerBounds, Bool isArrayType, ObjectHandleOnStack result) {
  types::Type& element = isTrue(isArrayType) ? *type.type().element() : type.type();
  checkArrayElementType(element);
  if (rank == 1 && (lowerBounds == nullptr || lowerBounds[0] == 0)) {
    result.set(vm::allocateVector(thread, element.vectorType(), lengths[0]));
    return;
  }
  const std::span<const int32_t> allLengths(lengths, rank);
  const std::span<const int32_t> allBounds(lowerBounds, lowerBounds != nullptr ? rank : 0);
  result.set(vm::allocateArray(thread, element.arrayType(rank), allLengths, allBounds));
}

const void* elementConstructorOf(vm::Thread& thread, QCallTypeHandle arrayType) {
  types::Method* constructor = arrayType.type().element()->defaultConstructor();
  CILBRIDGE_CHECK(constructor != nullptr, "CoreLib asks only for a constructor that the type's flags promise");
  return vm::entryOf(thread, *constructor);
}

metadata::ElementType elementTypeOfElements(vm::Thread& /*thread*/, gc::Object* array) {
  return vm::ArrayView(array).elementType().underlyingType().elementType();
}

}  // namespace

void addArrays(EntryPoints& entries) {
  entries.qcall("Array_CreateInstance", vm::guarded<&createArray>);
  entries.qcall("Array_GetElementConstructorEntrypoint", vm::guarded<&elementConstructorOf>);
  entries.fcall("System.Array::GetCorElementTypeOfElementType", vm::guarded<&elementTypeOfElements>);
}

}  // namespace cilbridge::corelib
