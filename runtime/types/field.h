#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/types/type.h"

namespace cilbridge::types {

// One field of one exact type. Equality is identity.
class Field {
 public:
  Field(const Field&) = delete;
  Field& operator=(const Field&) = delete;

  Type& owner() const { return *owner_; }
  metadata::Token token() const { return token_; }
  std::string_view name() const { return name_; }
  std::string displayName() const;
  uint16_t attributes() const { return attributes_; }
  Type& type();

  bool isStatic() const { return (attributes_ & metadata::FieldAttributes::kStatic) != 0; }
  bool isLiteral() const { return (attributes_ & metadata::FieldAttributes::kLiteral) != 0; }
  bool isInitOnly() const { return (attributes_ & metadata::FieldAttributes::kInitOnly) != 0; }
  bool isThreadStatic();
  bool hasInitialData() const { return (attributes_ & metadata::FieldAttributes::kHasFieldRva) != 0; }
  std::span<const uint8_t> initialData();  // at its RVA

  // From the start of the instance data: of the value for a value type, of the object plus 8 for a class.
  uint32_t offset();

  std::atomic<void*> vmState{};  // for the layer that runs code

 private:
  friend class Type;

  Field(Type& owner, metadata::Token token, uint32_t index);

  Type* owner_;
  std::string_view name_;
  metadata::Token token_;
  uint32_t index_;  // among the owner's fields
  uint16_t attributes_ = 0;
  std::atomic<Type*> type_{};
};

}  // namespace cilbridge::types
