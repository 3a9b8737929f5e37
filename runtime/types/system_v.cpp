// The System V AMD64 ABI, section 3.2.3.

#include "runtime/types/system_v.h"

#include <algorithm>

#include "metadata/arena.h"
#include "runtime/types/layout.h"

namespace cilbridge::types {

namespace {

constexpr uint32_t kEightbyte = 8;
constexpr uint32_t kMaxRegisterBytes = 2 * kEightbyte;
constexpr uint8_t kIntegerArgumentRegisters = 6;
constexpr uint8_t kSseArgumentRegisters = 8;

class Classifier {
 public:
  Classification classify(Type& type) {
    const uint32_t size = type.size();
    if (size == 0 || size > kMaxRegisterBytes) return {};
    if (type.storage() == Storage::Struct) {
      addStruct(type, 0);
    } else {
      addScalar(type.storage(), 0);
    }
    if (isMisaligned_) return {};

    Classification result;
    result.count = static_cast<uint8_t>(alignUp(size, kEightbyte) / kEightbyte);
    // An eightbyte that no field covers stands for an array of char.
    for (size_t i = 0; i < result.count; ++i) {
      result.eightbytes[i] = hasFloat_[i] && !hasInteger_[i] ? EightbyteClass::Sse : EightbyteClass::Integer;
    }
    return result;
  }

 private:
  void addScalar(Storage storage, uint32_t offset) {
    isMisaligned_ |= offset % sizeOf(storage) != 0;
    (storage == Storage::R4 || storage == Storage::R8 ? hasFloat_ : hasInteger_)[offset / kEightbyte] = true;
  }

  void addStruct(Type& type, uint32_t offset) {
    // Nested unions reach the same struct at the same place by many paths.
    const std::pair<Type*, uint32_t> place(&type, offset);
    if (std::find(visited_.begin(), visited_.end(), place) != visited_.end()) return;
    visited_.push_back(place);

    const Layout& layout = type.layout();
    const uint32_t copies = copiesOfEachField(type, layout);
    for (const PlacedField& field : layout.fields) {
      for (uint32_t i = 0; i < copies && field.storage != Storage::Void; ++i) {
        const uint32_t at = offset + field.offset + i * field.size;
        if (field.structType != nullptr) {
          addStruct(*field.structType, at);
        } else {
          addScalar(field.storage, at);
        }
      }
    }
  }

  // A fixed buffer is compiled to a struct that declares its first element and its whole size.
  static uint32_t copiesOfEachField(Type& type, const Layout& layout) {
    if (const uint32_t length = type.inlineArrayLength()) return length;
    const auto isInstance = [](const PlacedField& field) { return field.storage != Storage::Void; };
    if (layout.isAuto || std::count_if(layout.fields.begin(), layout.fields.end(), isInstance) != 1) return 1;
    const PlacedField& only = *std::find_if(layout.fields.begin(), layout.fields.end(), isInstance);
    return only.structType == nullptr && only.offset == 0 && layout.size % only.size == 0 ? layout.size / only.size : 1;
  }

  std::array<bool, 2> hasInteger_{};
  std::array<bool, 2> hasFloat_{};
  bool isMisaligned_ = false;
  std::vector<std::pair<Type*, uint32_t>> visited_;
};

// An argument gets registers for all its eightbytes or for none.
bool assignRegisters(NativeCallLayout& call, const Classification& wanted, NativeArgument& argument) {
  uint8_t integers = call.integerRegisters;
  uint8_t sses = call.sseRegisters;
  std::array<uint8_t, 2> indices{};
  for (size_t i = 0; i < wanted.count; ++i)
    indices[i] = wanted.eightbytes[i] == EightbyteClass::Sse ? sses++ : integers++;
  if (wanted.count == 0 || integers > kIntegerArgumentRegisters || sses > kSseArgumentRegisters) return false;
  argument.registers = wanted;
  argument.registerIndex = indices;
  call.integerRegisters = integers;
  call.sseRegisters = sses;
  return true;
}

}  // namespace

Classification classify(Type& type) { return Classifier().classify(type); }

NativeCallLayout layOutNativeCall(const Signature& signature) {
  NativeCallLayout call;
  call.result = classify(*signature.returnType);
  call.returnsInMemory = call.result.count == 0 && signature.returnType->storage() != Storage::Void;
  if (call.returnsInMemory) call.integerRegisters = 1;
  for (Type* parameter : signature.parameters) {
    NativeArgument& argument = call.arguments.emplace_back();
    if (assignRegisters(call, classify(*parameter), argument)) continue;
    argument.stackOffset = alignUp(call.stackSize, parameter->alignment());
    call.stackSize = alignUp(argument.stackOffset + parameter->size(), kEightbyte);
  }
  return call;
}

}  // namespace cilbridge::types
