#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/types/system_v.h"

namespace cilbridge::ffi {

// How a value lies in native memory.
struct NativeLayout {
  static constexpr uint32_t kMaxSizeInRegisters = 16;
  static constexpr uint32_t kMaxSize = 0x7FFFFFF0;

  struct Part {
    uint32_t offset;
    uint32_t size;
    bool isFloat;
  };

  uint32_t size = 0;
  uint32_t alignment = 1;
  std::vector<Part> parts;  // its scalars, which are listed only while the value could travel in registers

  static NativeLayout scalar(uint32_t size, bool isFloat = false) { return {size, size, {{0, size, isFloat}}}; }

  // An inline array. Throws MarshalDirective past kMaxSize.
  [[nodiscard]] NativeLayout repeated(uint32_t count) const;
  [[nodiscard]] types::Classification classify() const;
};

// Places fields as a C compiler does.
class NativeLayoutBuilder {
 public:
  // `packing` is that of `#pragma pack`, or 0.
  explicit NativeLayoutBuilder(uint32_t packing) : packing_(packing) {}

  // Returns the offset. Without one the field follows those before it. Throws MarshalDirective past kMaxSize.
  uint32_t add(const NativeLayout& field, std::optional<uint64_t> offset = {});
  // A declared size, unless it is 0, replaces the padding at the end.
  NativeLayout finish(uint64_t declaredSize = 0);

 private:
  uint32_t packing_;
  NativeLayout layout_;
};

}  // namespace cilbridge::ffi
