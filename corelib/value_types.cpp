// What ValueType.Equals and GetHashCode need to know about a struct that does not override them.

#include "corelib/members.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

using types::Storage;

// Bits of AuxiliaryData::flags.
constexpr uint32_t kBitwiseEqualityKnown = 0x2;
constexpr uint32_t kHasBitwiseEquality = 0x4;

enum class HashStrategy : int32_t { None, Reference, Double, Single, Bytes, Override };

// The one field that a struct's hash code comes from.
struct HashedField {
  HashStrategy strategy = HashStrategy::None;
  uint32_t offset = 0;
  types::Type* type = nullptr;
};

bool overridesValueTypeMethod(vm::Thread& thread, types::Type& type, std::string_view name, size_t parameterCount) {
  types::Method& inherited = coreLibMethod(thread, "System", "ValueType", name, parameterCount);
  return types::findImplementation(type, inherited) != &inherited;
}

// Floating-point values have several zeros and NaNs, and padding holds anything.
bool hasBitwiseEquality(vm::Thread& thread, types::Type& type) {
  switch (type.storage()) {
    case Storage::Reference:
    case Storage::ByRef:
    case Storage::R4:
    case Storage::R8: return false;
    case Storage::Struct: break;
    default: return true;
  }
  if (overridesValueTypeMethod(thread, type, "Equals", 1) || overridesValueTypeMethod(thread, type, "GetHashCode", 0)) {
    return false;
  }
  uint32_t end = 0;
  for (types::Field* field : type.fields()) {
    if (field->isStatic()) continue;
    if (field->offset() != end || !hasBitwiseEquality(thread, field->type())) return false;
    end += field->type().size();
  }
  return end == type.instanceFieldBytes();
}

Bool canCompareBits(vm::Thread& thread, uintptr_t typeHandle) {
  types::Type& type = *types::Type::fromHandle(typeHandle);
  if (type.inlineArrayLength() != 0) {
    fail(ErrorKind::NotSupported,
         "Calling built-in Equals() or GetHashCode() on type marked as InlineArray is invalid.");
  }
  const bool isBitwise = hasBitwiseEquality(thread, type);
  type.auxiliary->flags |= kBitwiseEqualityKnown | (isBitwise ? kHasBitwiseEquality : 0);
  return toBool(isBitwise);
}

// The first field that is not a null reference, of the struct that lies at `start` in the box.
HashedField findHashedField(vm::Thread& thread, types::Type& type, ObjectHandleOnStack box, uint32_t start) {
  for (types::Field* field : type.fields()) {
    if (field->isStatic()) continue;
    types::Type& fieldType = field->type();
    const uint32_t offset = start + field->offset();
    switch (fieldType.storage()) {
      case Storage::Reference:
        if (gc::Slot::at(vm::dataOf(box.get()) + offset).load() == nullptr) continue;
        return {HashStrategy::Reference, offset, &fieldType};
      case Storage::R8: return {HashStrategy::Double, offset, &fieldType};
      case Storage::R4: return {HashStrategy::Single, offset, &fieldType};
      default: break;
    }
    if (hasBitwiseEquality(thread, fieldType)) return {HashStrategy::Bytes, offset, &fieldType};
    if (overridesValueTypeMethod(thread, fieldType, "GetHashCode", 0)) {
      return {HashStrategy::Override, offset, &fieldType};
    }
    return findHashedField(thread, fieldType, box, offset);
  }
  return {};
}

HashStrategy chooseHashStrategy(vm::Thread& thread, uintptr_t typeHandle, ObjectHandleOnStack box, uint32_t* offset,
                                uint32_t* size, uintptr_t* fieldType) {
  const HashedField field = findHashedField(thread, *types::Type::fromHandle(typeHandle), box, 0);
  if (field.type != nullptr) {
    *offset = field.offset;
    *size = field.type->size();
    *fieldType = field.type->handle();
  }
  return field.strategy;
}

}  // namespace

void addValueTypes(EntryPoints& entries) {
  entries.qcall("MethodTable_CanCompareBitsOrUseFastGetHashCode", vm::guarded<&canCompareBits>);
  entries.qcall("ValueType_GetHashCodeStrategy", vm::guarded<&chooseHashStrategy>);
}

}  // namespace cilbridge::corelib
