#include "inspector/marshal_clause.h"

#include <fmt/core.h>

#include "inspector/literals.h"
#include "metadata/marshal_descriptor.h"

namespace cilbridge::inspector {
namespace {

using metadata::NativeType;

// Nothing if ILAsm has no word for it.
std::optional<std::string> nativeKeyword(NativeType type) {
  using enum NativeType;
  switch (type) {
    case Bool: return "bool";
    case I1: return "int8";
    case U1: return "unsigned int8";
    case I2: return "int16";
    case U2: return "unsigned int16";
    case I4: return "int32";
    case U4: return "unsigned int32";
    case I8: return "int64";
    case U8: return "unsigned int64";
    case R4: return "float32";
    case R8: return "float64";
    case Currency: return "currency";
    case BStr: return "bstr";
    case LPStr: return "lpstr";
    case LPWStr: return "lpwstr";
    case LPTStr: return "lptstr";
    case IUnknown: return "iunknown";
    case IDispatch: return "idispatch";
    case Struct: return "struct";
    case Interface: return "interface";
    case SafeArray: return "safearray";
    case SysInt: return "int";
    case SysUInt: return "unsigned int";
    case VBByRefStr: return "byvalstr";
    case AnsiBStr: return "ansi bstr";
    case TBStr: return "tbstr";
    case VariantBool: return "variant bool";
    case FunctionPtr: return "method";
    case AsAny: return "as any";
    case LPStruct: return "lpstruct";
    case Error: return "error";
    case Unspecified: return "";
    default: return std::nullopt;
  }
}

std::optional<std::string> nativeTypeText(const metadata::MarshalDescriptor& descriptor) {
  const std::optional<std::string> element = nativeKeyword(descriptor.elementType);
  if (!element || descriptor.iidParamIndex || descriptor.safeArrayVariantType) return std::nullopt;
  const std::string size = descriptor.sizeConst ? std::to_string(*descriptor.sizeConst) : "";
  switch (descriptor.type) {
    case NativeType::ByValTStr: return fmt::format("fixed sysstring [{}]", size);
    case NativeType::ByValArray:
      return fmt::format("fixed array [{}]{}{}", size, element->empty() ? "" : " ", *element);
    case NativeType::LPArray:
      if (!descriptor.sizeParamIndex) return fmt::format("{}[{}]", *element, size);
      return fmt::format("{}[{} + {}]", *element, size, *descriptor.sizeParamIndex);
    case NativeType::CustomMarshaler:
      return fmt::format("custom ({}, {})", quotedText(descriptor.marshalerType),
                         quotedText(descriptor.marshalerCookie));
    default: return nativeKeyword(descriptor.type);
  }
}

}  // namespace

std::string marshalClause(const metadata::Image& image, metadata::Token fieldOrParam) {
  const std::optional<metadata::Blob> blob = image.marshalDescriptorOf(fieldOrParam);
  if (!blob) return {};
  if (const auto text = nativeTypeText(metadata::readMarshalDescriptor(*blob, image.path()))) {
    return fmt::format("marshal({})", *text);
  }
  const std::string bytes = byteList(*blob);
  return fmt::format("marshal({{ {} }})", bytes.substr(1, bytes.size() - 2));
}

}  // namespace cilbridge::inspector
