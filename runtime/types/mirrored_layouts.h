#pragma once

// Layouts that CoreLib's own IL reads. They change with the .NET version, and this is the one header that knows them.

#include <atomic>
#include <cstdint>

namespace cilbridge::types {

class Type;

namespace method_table_flags {
constexpr uint32_t kGenericInstantiation = 0x10;
constexpr uint32_t kGenericDefinition = 0x30;
constexpr uint32_t kHasDefaultConstructor = 0x200;
constexpr uint32_t kByRefLike = 0x1000;
constexpr uint32_t kComponentSizeMask = 0xFFFF;
constexpr uint32_t kCategoryValueType = 0x40000;
constexpr uint32_t kCategoryNullable = 0x50000;
constexpr uint32_t kCategoryEnum = 0x60000;
constexpr uint32_t kCategoryPrimitive = 0x70000;
constexpr uint32_t kCategoryArray = 0x80000;
constexpr uint32_t kCategoryVector = 0xA0000;
constexpr uint32_t kCategoryInterface = 0xC0000;
constexpr uint32_t kHasFinalizer = 0x100000;
constexpr uint32_t kHasHiddenReferences = 0x200000;  // ours: an instance may keep a collectible context alive
constexpr uint32_t kContainsReferences = 0x1000000;
constexpr uint32_t kContainsGenericVariables = 0x20000000;
constexpr uint32_t kHasComponentSize = 0x80000000;
}  // namespace method_table_flags

struct AuxiliaryData {
  std::atomic<uint32_t> flags;
  void* unused;
  std::atomic<void*> runtimeType;
};

// The first 64 bytes of every Type. Words that CoreLib leaves free serve the collector and the VM.
struct MethodTable {
  uint32_t flags;
  uint32_t baseSize;               // 16 + instance field bytes, rounded to 8, at least 24
  std::atomic<void*> runtimeType;  // the System.RuntimeType; CoreLib reads it here for a TypeDesc
  Type* parent;
  const uint32_t* referenceMap;  // in the form of gc::Shape
  AuxiliaryData* auxiliary;
  std::atomic<void*> dispatch;   // the vm::DispatchTable, made before the first instance
  void* elementOrInstantiation;  // arrays: the element's type handle; generic instances: pointer to the argument list
  uint32_t nullableValueOffset;
  uint32_t nullableValueSize;
};
static_assert(sizeof(MethodTable) == 64);

// The handle of a pointer, byref, function pointer or generic parameter is its Type's address plus this.
constexpr uintptr_t kTypeDescTag = 2;

// Offsets from an object's address.
namespace object_layout {
constexpr int32_t kHeaderSize = 8;  // before the address
constexpr int32_t kData = 8;
constexpr int32_t kLength = 8;
constexpr int32_t kStringCharacters = 12;
constexpr int32_t kVectorData = 16;
constexpr int32_t kArrayBounds = 16;  // all lengths, then all lower bounds, then the elements
}  // namespace object_layout

}  // namespace cilbridge::types
