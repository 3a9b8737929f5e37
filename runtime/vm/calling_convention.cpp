#include "runtime/vm/calling_convention.h"

#include <algorithm>

#include "metadata/arena.h"

namespace cilbridge::vm {
namespace {

constexpr uint32_t kStackSlotSize = 8;
constexpr uint32_t kStackAlignment = 16;

class ArgumentPlacer {
 public:
  void place(types::Type& type) {
    const types::Storage storage = type.storage();
    if (storage != types::Storage::Struct) {
      placeScalar(type, {0, storage});
    } else if (type.scalarParts().empty()) {
      placeOnStack(type, {0, storage}, type.size());
    } else {
      for (const types::Scalar part : type.scalarParts()) placeScalar(type, part);
    }
    ++argument_;
  }

  CallLayout finish() {
    layout_.stackSize = alignUp(layout_.stackSize, kStackAlignment);
    return std::move(layout_);
  }

 private:
  void placeScalar(types::Type& type, types::Scalar part) {
    using enum types::Storage;
    const uint32_t vectorSize = part.storage == V128 ? 16 : part.storage == V256 ? 32 : 0;
    const bool isFloat = part.storage == R4 || part.storage == R8 || vectorSize != 0;
    if (isFloat && floats_ < kFloatArgumentCount) {
      layout_.parts.push_back({argument_, part, &type, xmmRegister(floats_++), 0});
    } else if (!isFloat && integers_ < kIntegerArguments.size()) {
      layout_.parts.push_back({argument_, part, &type, kIntegerArguments[integers_++], 0});
    } else {
      placeOnStack(type, part, std::max(kStackSlotSize, vectorSize));
    }
  }

  void placeOnStack(types::Type& type, types::Scalar part, uint32_t size) {
    layout_.parts.push_back({argument_, part, &type, Register::None, layout_.stackSize});
    layout_.stackSize += alignUp(size, kStackSlotSize);
  }

  CallLayout layout_;
  uint32_t argument_ = 0;
  unsigned integers_ = 0;
  unsigned floats_ = 0;
};

}  // namespace

CallLayout layOutCall(types::Type* thisType, types::TypeList parameters) {
  ArgumentPlacer placer;
  if (thisType != nullptr) placer.place(*thisType);
  for (types::Type* parameter : parameters) placer.place(*parameter);
  return placer.finish();
}

}  // namespace cilbridge::vm
