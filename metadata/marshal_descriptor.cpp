#include "metadata/marshal_descriptor.h"

namespace cilbridge::metadata {
namespace {

constexpr uint32_t kSizeParamIndexGiven = 0x1;

// Every operand of a descriptor may be left out, from the right.
std::optional<uint32_t> optionalNumber(BlobReader& reader) {
  return reader.atEnd() ? std::nullopt : std::optional(reader.readCompressed());
}

NativeType optionalNativeType(BlobReader& reader) {
  return reader.atEnd() ? NativeType::Unspecified : static_cast<NativeType>(reader.readByte());
}

std::string_view optionalText(BlobReader& reader) { return reader.atEnd() ? "" : reader.readSerString().value_or(""); }

void readArrayOperands(BlobReader& reader, MarshalDescriptor& result) {
  result.elementType = optionalNativeType(reader);
  result.sizeParamIndex = optionalNumber(reader);
  result.sizeConst = optionalNumber(reader);
  // Compilers add flags after the standard's operands, to tell parameter 0 from a placeholder.
  const uint32_t flags = optionalNumber(reader).value_or(kSizeParamIndexGiven);
  if ((flags & kSizeParamIndexGiven) == 0) result.sizeParamIndex.reset();
}

}  // namespace

MarshalDescriptor readMarshalDescriptor(Blob descriptor, std::string_view origin) {
  BlobReader reader(descriptor, origin);
  MarshalDescriptor result;
  result.type = static_cast<NativeType>(reader.readByte());
  switch (result.type) {
    case NativeType::LPArray: readArrayOperands(reader, result); break;
    case NativeType::ByValArray:
      result.sizeConst = optionalNumber(reader);
      result.elementType = optionalNativeType(reader);
      break;
    case NativeType::ByValTStr: result.sizeConst = optionalNumber(reader); break;
    case NativeType::CustomMarshaler:
      reader.readSerString();  // a GUID and a native type's name, both unused
      reader.readSerString();
      result.marshalerType = reader.readSerString().value_or("");
      result.marshalerCookie = optionalText(reader);
      break;
    case NativeType::IUnknown:
    case NativeType::IDispatch:
    case NativeType::Interface: result.iidParamIndex = optionalNumber(reader); break;
    case NativeType::SafeArray:
      result.safeArrayVariantType = optionalNumber(reader);
      result.safeArrayUserType = optionalText(reader);
      break;
    default: break;
  }
  return result;
}

}  // namespace cilbridge::metadata
