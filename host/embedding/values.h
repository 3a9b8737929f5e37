#pragma once

#include <span>
#include <string_view>

#include "host/embedding/shared.h"

namespace cilbridge::embedding {

constexpr unsigned kMaxValueDepth = 64;

// Throws Refusal for a malformed value, or for one that holds a handle of another owner's.
void checkValue(const cilbridge_value& value, uint64_t owner, unsigned depth = 0);
size_t elementSizeOf(const cilbridge_value& buffer);

// A result under construction, which is freed unless it is taken.
class OwnedValue {
 public:
  OwnedValue() = default;
  OwnedValue(const cilbridge_value& result) : value_(result) {}  // NOLINT(google-explicit-constructor)
  OwnedValue(OwnedValue&& other) noexcept : value_(other.take()) {}
  OwnedValue& operator=(OwnedValue&&) = delete;
  ~OwnedValue() { cilbridge_value_free(&value_); }

  static OwnedValue string(std::string_view text, cilbridge_kind kind = CILBRIDGE_STRING);
  static OwnedValue buffer(const void* data, size_t size, uint32_t element);
  static OwnedValue list(cilbridge_kind kind, std::span<OwnedValue> items);  // takes them
  static OwnedValue copyOf(const cilbridge_value& value, unsigned depth = 0);

  const cilbridge_value& get() const { return value_; }
  cilbridge_value* address() { return &value_; }
  cilbridge_value take() { return std::exchange(value_, {}); }

 private:
  cilbridge_value value_{};
};

inline std::span<const cilbridge_value> itemsOf(const cilbridge_value& list) {
  return {list.as.list.items, list.as.list.size};
}
inline std::string_view textOf(const cilbridge_value& string) {
  const bool isText = string.kind == CILBRIDGE_STRING || string.kind == CILBRIDGE_DECIMAL;
  return isText ? std::string_view(string.as.string.data, string.as.string.size) : "";
}

}  // namespace cilbridge::embedding
