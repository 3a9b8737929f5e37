#include "runtime/types/field.h"

#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/types/layout.h"
#include "runtime/types/signature_decoder.h"

namespace cilbridge::types {

Field::Field(Type& owner, metadata::Token token, uint32_t index) : owner_(&owner), token_(token), index_(index) {
  const metadata::FieldRow row = owner.module()->image().field(token);
  name_ = row.name;
  attributes_ = static_cast<uint16_t>(row.flags);
}

Type& Field::type() {
  if (Type* known = type_.load(std::memory_order_acquire)) return *known;
  Module& module = *owner_->module();
  Type& found = SignatureDecoder(module, module.image().field(token_).signature, {owner_->typeArguments(), {}})
                    .readFieldSignature();
  type_.store(&found, std::memory_order_release);
  return found;
}

bool Field::isThreadStatic() {
  return isStatic() && metadata::hasAttribute(owner_->module()->image(), token_, "System", "ThreadStaticAttribute");
}

std::span<const uint8_t> Field::initialData() {
  const metadata::Image& image = owner_->module()->image();
  const std::optional<uint32_t> rva = image.fieldRvaOf(token_);
  if (!rva) metadata::failBadImage(image.path(), fmt::format("field {} has no initial data", displayName()));
  if (!type().pointerSlots().empty()) {
    metadata::failBadImage(image.path(),
                           fmt::format("the initial data of field {} would hold references", displayName()));
  }
  return image.dataAt(*rva, type().size());
}

uint32_t Field::offset() {
  CILBRIDGE_CHECK(!isStatic(), "a static field has no offset");
  return owner_->layout().fields[index_].offset;
}

}  // namespace cilbridge::types
