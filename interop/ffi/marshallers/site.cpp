#include "interop/ffi/marshallers/site.h"

#include <algorithm>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/assignability.h"

namespace cilbridge::ffi {
namespace {

MarshallerPtr chooseForValueType(const Site& site) {
  Type& type = site.type;
  if (type.isPrimitive() || type.isEnum()) return primitiveMarshaller(site);
  if (CoreName{"System", "DateTime"}.names(type)) return dateMarshaller(site);
  const bool isDecimal = CoreName{"System", "Decimal"}.names(type);
  if (isDecimal && site.descriptor.type == NativeType::Currency) return currencyMarshaller(site);
  if (site.descriptor.type == NativeType::LPStruct && (isDecimal || CoreName{"System", "Guid"}.names(type))) {
    return addressMarshaller(site);
  }
  if (MarshallerPtr handle = handleMarshaller(site)) return handle;
  return structMarshaller(site);
}

MarshallerPtr chooseForClass(const Site& site) {
  Type& type = site.type;
  types::TypeSystem& system = type.system();
  if (&type == &system.core(CoreType::String)) return stringMarshaller(site);
  if (CoreName{"System.Text", "StringBuilder"}.names(type)) return stringBuilderMarshaller(site);
  if (&type == &system.core(CoreType::Object)) return anyMarshaller(site);
  if (site.position == Position::Element) site.refuse("the only objects that an array may hold are strings");
  if (types::derivesFrom(type, system.core(CoreType::Delegate))) return delegateMarshaller(site);
  if (MarshallerPtr handle = handleMarshaller(site)) return handle;
  return layoutClassMarshaller(site);
}

}  // namespace

void Site::allow(std::initializer_list<NativeType> nativeTypes) const {
  if (descriptor.type == NativeType::Unspecified) return;
  if (std::find(nativeTypes.begin(), nativeTypes.end(), descriptor.type) != nativeTypes.end()) return;
  refuse(fmt::format("[MarshalAs((UnmanagedType){})] does not apply here", static_cast<int>(descriptor.type)));
}

void Site::refuse(std::string_view reason) const {
  fail(ErrorKind::MarshalDirective, "it is a {}, and {}", type.displayName(), reason);
}

metadata::MarshalDescriptor descriptorOf(types::Module& module, metadata::Token fieldOrParam) {
  const metadata::Image& image = module.image();
  const std::optional<metadata::Blob> blob = image.marshalDescriptorOf(fieldOrParam);
  return blob ? metadata::readMarshalDescriptor(*blob, image.path()) : metadata::MarshalDescriptor{};
}

MarshallerPtr chooseMarshaller(const Site& site) {
  if (site.descriptor.type == NativeType::CustomMarshaler) return customMarshaller(site);
  switch (site.type.kind()) {
    case types::TypeKind::ValueType: return chooseForValueType(site);
    case types::TypeKind::Class: return chooseForClass(site);
    case types::TypeKind::Vector:
    case types::TypeKind::Array: return arrayMarshaller(site);
    case types::TypeKind::Pointer:
    case types::TypeKind::FunctionPointer:
      site.allow({NativeType::FunctionPtr, NativeType::SysInt, NativeType::SysUInt});
      return blittableMarshaller(site.type);
    case types::TypeKind::Interface: site.refuse("an interface needs a custom marshaler or [GeneratedComInterface]");
    default: site.refuse("that has no native form");
  }
}

}  // namespace cilbridge::ffi
