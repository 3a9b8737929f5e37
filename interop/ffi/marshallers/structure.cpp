#include "interop/ffi/marshallers/structure.h"

#include <algorithm>

#include "interop/ffi/marshallers/site.h"
#include "metadata/arena.h"
#include "metadata/attributes.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/types/field.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

using metadata::TypeAttributes;

constexpr uint32_t kMaxNesting = 64;  // classes and ByValArray fields can make a type contain itself
constexpr uint32_t kFieldsNamedInErrors = 4;

bool hasCompilerAttribute(Type& type, std::string_view name) {
  return metadata::hasAttribute(type.module()->image(), type.token(), kCompilerServices, name);
}

MarshallerPtr fieldMarshallerOf(vm::Thread& thread, types::Field& field, uint32_t depth) {
  Type& owner = field.owner();
  Type& type = field.type();
  // The struct behind a C# `fixed` buffer declares its first element alone.
  if (owner.isValueType() && type.isPrimitive() && hasCompilerAttribute(owner, "UnsafeValueTypeAttribute")) {
    return inlineArrayMarshaller(blittableMarshaller(type), owner.size() / type.size());
  }
  types::Module& module = *owner.module();
  const bool isUnicode = (owner.attributes() & TypeAttributes::kStringFormatMask) == TypeAttributes::kUnicodeClass;
  MarshallerPtr marshaller = chooseMarshaller(
      {thread, type, module, Position::Field, descriptorOf(module, field.token()), isUnicode, depth + 1});
  if (owner.isValueType() && hasCompilerAttribute(owner, "InlineArrayAttribute")) {
    return inlineArrayMarshaller(std::move(marshaller), owner.size() / type.size());
  }
  return marshaller;
}

MarshallerPtr chooseForField(vm::Thread& thread, types::Field& field, uint32_t depth) {
  try {
    return fieldMarshallerOf(thread, field, depth);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::MarshalDirective || depth >= kFieldsNamedInErrors) throw;
    fail(ErrorKind::MarshalDirective, "field '{}' of {}: {}", field.name(), field.owner().displayName(), error.what());
  }
}

void copyBytes(Stub& stub, const Place& from, const Place& to, uint32_t size) {
  stub.loadAddress(to).loadAddress(from).loadInt32(static_cast<int32_t>(size)).emit(Opcode::Cpblk);
}

}  // namespace

const Structure& Structure::of(vm::Thread& thread, Type& type, uint32_t depth) {
  return vm::extensionsOf(thread, type).get<Structure>(thread, type, depth);
}

Structure::Structure(vm::Thread& thread, Type& type, uint32_t depth) {
  const bool hasFields = type.kind() == types::TypeKind::Class || type.kind() == types::TypeKind::ValueType;
  const uint32_t layoutKind = type.attributes() & TypeAttributes::kLayoutMask;
  if (!hasFields || layoutKind == TypeAttributes::kAutoLayout) {
    fail(ErrorKind::MarshalDirective, "{} has neither sequential nor explicit layout", type.displayName());
  }
  if (depth > kMaxNesting) {
    fail(ErrorKind::MarshalDirective, "{} contains itself, or is nested over {} deep", type.displayName(), kMaxNesting);
  }

  const metadata::Image& image = type.module()->image();
  const metadata::ClassLayoutRow declared = image.classLayoutOf(type.token()).value_or(metadata::ClassLayoutRow{});
  NativeLayoutBuilder builder(declared.packingSize);
  uint64_t start = 0;
  if (!type.isValueType() && type.baseType() != &type.system().core(CoreType::Object)) {
    const Structure& base = of(thread, *type.baseType(), depth + 1);
    members_ = base.members_;
    if (!members_.empty()) start = builder.add(base.layout_) + base.layout_.size;
  }
  for (types::Field* field : type.fields()) {
    if (field->isStatic()) continue;
    std::optional<uint64_t> offset;
    if (layoutKind == TypeAttributes::kExplicitLayout) offset = start + image.fieldOffsetOf(field->token()).value_or(0);
    MarshallerPtr marshaller = chooseForField(thread, *field, depth);
    const uint32_t placed = builder.add(marshaller->layout(), offset);
    members_.push_back({field, std::move(marshaller), placed});
  }
  layout_ = builder.finish(declared.classSize != 0 ? start + declared.classSize : 0);

  isBlittable_ = mirrorsManagedLayout(type);
  if (isBlittable_ && type.isValueType()) {
    // The type system knows of types that are aligned beyond their fields, such as Int128.
    layout_.size = type.size();
    layout_.alignment = type.alignment();
  }
}

bool Structure::mirrorsManagedLayout(Type& type) const {
  const auto mirrors = [](const Member& member) {
    return member.marshaller->isBlittable() && member.offset == member.field->offset();
  };
  const bool fits = type.isValueType() || layout_.size <= alignUp(type.instanceFieldBytes(), sizeof(void*));
  return fits && std::all_of(members_.begin(), members_.end(), mirrors);
}

bool Structure::holdsResources() const {
  return std::any_of(members_.begin(), members_.end(),
                     [](const Member& member) { return member.marshaller->holdsResources(); });
}

uint32_t Structure::offsetOf(const types::Field& field) const {
  for (const Member& member : members_) {
    if (member.field == &field) return member.offset;
  }
  fail(ErrorKind::Argument, "{} is not an instance field", field.displayName());
}

void Structure::toNative(Stub& stub, const Place& managed, const Place& native) const {
  if (isBlittable_) return copyBytes(stub, managed, native, layout_.size);
  for (const Member& member : members_) {
    member.marshaller->toNative(stub, managed.at(member.field->offset()), native.at(member.offset));
  }
}

void Structure::toManaged(Stub& stub, const Place& native, const Place& managed) const {
  if (isBlittable_) return copyBytes(stub, native, managed, layout_.size);
  for (const Member& member : members_) {
    member.marshaller->toManaged(stub, native.at(member.offset), managed.at(member.field->offset()));
  }
}

void Structure::release(Stub& stub, const Place& native) const {
  for (const Member& member : members_) {
    if (member.marshaller->holdsResources()) member.marshaller->release(stub, native.at(member.offset));
  }
}

}  // namespace cilbridge::ffi
