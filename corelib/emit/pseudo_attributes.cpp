#include "corelib/emit/pseudo_attributes.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "corelib/emit/builders.h"
#include "corelib/emit/signature_import.h"
#include "metadata/attributes.h"
#include "metadata/compressed.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "metadata/marshal_descriptor.h"

namespace cilbridge::corelib {
namespace {

using metadata::FieldAttributes;
using metadata::MethodImplAttributes;
using metadata::NativeType;
using metadata::ParamAttributes;
using metadata::PInvokeAttributes;
using metadata::Table;
using metadata::Token;
using metadata::TypeAttributes;

// The enums of System.Runtime.InteropServices.
enum class LayoutKindValue : uint32_t { Sequential = 0, Explicit = 2, Auto = 3 };
enum class CharSetValue : uint32_t { None = 1, Ansi, Unicode, Auto };
constexpr uint32_t kWinapiConvention = 1;  // CallingConvention counts in units of kCallConvPlatformApi

// One use of an attribute.
struct AttributeUse {
  const metadata::Image& image;
  metadata::GrowingTables& tables;
  Token target;
  metadata::AttributeArguments arguments;

  [[nodiscard]] uint32_t firstNumber() const {
    return arguments.fixed.empty() ? 0 : static_cast<uint32_t>(arguments.fixed.front().integer);
  }
  [[nodiscard]] std::optional<uint32_t> number(std::string_view name) const {
    const metadata::AttributeValue* value = arguments.find(name);
    return value != nullptr ? std::optional(static_cast<uint32_t>(value->integer)) : std::nullopt;
  }
  [[nodiscard]] std::string_view text(std::string_view name) const {
    const metadata::AttributeValue* value = arguments.find(name);
    return value != nullptr ? value->text : std::string_view();
  }
  // No bits if the argument is left out.
  [[nodiscard]] uint32_t bits(std::string_view name, uint32_t ifTrue, uint32_t ifFalse = 0) const {
    const std::optional<uint32_t> value = number(name);
    if (!value) return 0;
    return *value != 0 ? ifTrue : ifFalse;
  }
  [[nodiscard]] uint32_t charSetBits(uint32_t ansi, uint32_t unicode, uint32_t automatic) const {
    switch (static_cast<CharSetValue>(number("CharSet").value_or(0))) {
      case CharSetValue::Ansi: return ansi;
      case CharSetValue::Unicode: return unicode;
      case CharSetValue::Auto: return automatic;
      default: return 0;
    }
  }
};

template <uint32_t flag>
void applyFlag(const AttributeUse& use) {
  changeFlags(use.tables, use.target, 0, flag);
}

void applyPreserveSig(const AttributeUse& use) {
  use.tables.changeBits(use.target, Columns::kMethodImplFlags, 0, MethodImplAttributes::kPreserveSig);
}

void applyMethodImpl(const AttributeUse& use) {
  use.tables.changeBits(use.target, Columns::kMethodImplFlags, MethodImplAttributes::kCodeTypeMask,
                        use.firstNumber() | use.number("MethodCodeType").value_or(0));
}

void applyDllImport(const AttributeUse& use) {
  using Flags = PInvokeAttributes;
  if (use.arguments.fixed.empty() || use.arguments.fixed.front().text.empty()) {
    fail(ErrorKind::Argument, "A DllImportAttribute names no library.");
  }
  const uint32_t flags =
      use.number("CallingConvention").value_or(kWinapiConvention) * Flags::kCallConvPlatformApi |
      use.charSetBits(Flags::kCharSetAnsi, Flags::kCharSetUnicode, Flags::kCharSetAuto) |
      use.bits("ExactSpelling", Flags::kNoMangle) | use.bits("SetLastError", Flags::kSupportsLastError) |
      use.bits("BestFitMapping", Flags::kBestFitEnabled, Flags::kBestFitDisabled) |
      use.bits("ThrowOnUnmappableChar", Flags::kThrowOnUnmappableCharEnabled, Flags::kThrowOnUnmappableCharDisabled);
  const std::string_view entryPoint = use.text("EntryPoint");
  definePInvoke(use.tables, use.target, use.arguments.fixed.front().text,
                entryPoint.empty() ? use.image.methodDef(use.target).name : entryPoint, flags);
  if (use.number("PreserveSig").value_or(1) != 0) applyPreserveSig(use);
}

void applyStructLayout(const AttributeUse& use) {
  using Flags = TypeAttributes;
  const auto kind = static_cast<LayoutKindValue>(use.firstNumber());
  uint32_t flags = use.charSetBits(Flags::kAnsiClass, Flags::kUnicodeClass, Flags::kAutoClass);
  if (kind == LayoutKindValue::Sequential) flags |= Flags::kSequentialLayout;
  if (kind == LayoutKindValue::Explicit) flags |= Flags::kExplicitLayout;
  changeFlags(use.tables, use.target, Flags::kLayoutMask | (use.number("CharSet") ? Flags::kStringFormatMask : 0),
              flags);

  if (!use.number("Pack") && !use.number("Size")) return;
  const metadata::ClassLayoutRow old = use.image.classLayoutOf(use.target).value_or(metadata::ClassLayoutRow{});
  use.tables.put(Table::ClassLayout, {use.number("Pack").value_or(old.packingSize),
                                      use.number("Size").value_or(old.classSize), use.target});
}

void applyFieldOffset(const AttributeUse& use) { use.tables.put(Table::FieldLayout, {use.firstNumber(), use.target}); }

// ECMA-335 II.23.4, as metadata::readMarshalDescriptor reads it.
std::vector<uint8_t> marshalDescriptorFor(const AttributeUse& use) {
  std::vector<uint8_t> bytes;
  const auto addNumber = [&](std::optional<uint32_t> number) {
    if (number) metadata::appendCompressed(bytes, *number);
  };
  const auto addText = [&](std::string_view text) {
    addNumber(text.size());
    bytes.insert(bytes.end(), text.begin(), text.end());
  };
  addNumber(use.firstNumber());
  switch (static_cast<NativeType>(use.firstNumber())) {
    case NativeType::LPArray:
      addNumber(use.number("ArraySubType").value_or(static_cast<uint32_t>(NativeType::Unspecified)));
      if (!use.number("SizeConst")) {
        addNumber(use.number("SizeParamIndex"));
        break;
      }
      addNumber(use.number("SizeParamIndex").value_or(0));
      addNumber(use.number("SizeConst"));
      addNumber(use.number("SizeParamIndex") ? 1 : 0);
      break;
    case NativeType::ByValArray:
      addNumber(use.number("SizeConst").value_or(1));
      addNumber(use.number("ArraySubType"));
      break;
    case NativeType::ByValTStr: addNumber(use.number("SizeConst")); break;
    case NativeType::CustomMarshaler:
      addText("");
      addText("");
      addText(use.text("MarshalType").empty() ? use.text("MarshalTypeRef") : use.text("MarshalType"));
      addText(use.text("MarshalCookie"));
      break;
    case NativeType::IUnknown:
    case NativeType::IDispatch:
    case NativeType::Interface: addNumber(use.number("IidParameterIndex")); break;
    case NativeType::SafeArray:
      addNumber(use.number("SafeArraySubType"));
      if (bytes.size() > 1 && use.number("SafeArrayUserDefinedSubType"))
        addText(use.text("SafeArrayUserDefinedSubType"));
      break;
    default: break;
  }
  return bytes;
}

template <uint32_t hasFieldMarshal>
void applyMarshalAs(const AttributeUse& use) {
  use.tables.put(Table::FieldMarshal, {use.target, marshalDescriptorFor(use)});
  applyFlag<hasFieldMarshal>(use);
}

struct PseudoAttribute {
  metadata::TypeName name;
  Table target;
  void (*apply)(const AttributeUse& use);
};

constexpr std::string_view kInteropServices = "System.Runtime.InteropServices";
constexpr metadata::TypeName kSpecialNameAttribute{"System.Runtime.CompilerServices", "SpecialNameAttribute"};

constexpr auto kPseudoAttributes = std::to_array<PseudoAttribute>({
    {{"System", "SerializableAttribute"}, Table::TypeDef, applyFlag<TypeAttributes::kSerializable>},
    {{"System", "NonSerializedAttribute"}, Table::Field, applyFlag<FieldAttributes::kNotSerialized>},
    {{"System.Runtime.CompilerServices", "MethodImplAttribute"}, Table::MethodDef, applyMethodImpl},
    {{kInteropServices, "ComImportAttribute"}, Table::TypeDef, applyFlag<TypeAttributes::kImport>},
    {{kInteropServices, "DllImportAttribute"}, Table::MethodDef, applyDllImport},
    {{kInteropServices, "FieldOffsetAttribute"}, Table::Field, applyFieldOffset},
    {{kInteropServices, "InAttribute"}, Table::Param, applyFlag<ParamAttributes::kIn>},
    {{kInteropServices, "MarshalAsAttribute"}, Table::Field, applyMarshalAs<FieldAttributes::kHasFieldMarshal>},
    {{kInteropServices, "MarshalAsAttribute"}, Table::Param, applyMarshalAs<ParamAttributes::kHasFieldMarshal>},
    {{kInteropServices, "OptionalAttribute"}, Table::Param, applyFlag<ParamAttributes::kOptional>},
    {{kInteropServices, "OutAttribute"}, Table::Param, applyFlag<ParamAttributes::kOut>},
    {{kInteropServices, "PreserveSigAttribute"}, Table::MethodDef, applyPreserveSig},
    {{kInteropServices, "StructLayoutAttribute"}, Table::TypeDef, applyStructLayout},
    {kSpecialNameAttribute, Table::TypeDef, applyFlag<TypeAttributes::kSpecialName>},
    {kSpecialNameAttribute, Table::MethodDef, applyFlag<metadata::MethodAttributes::kSpecialName>},
    {kSpecialNameAttribute, Table::Field, applyFlag<FieldAttributes::kSpecialName>},
    {kSpecialNameAttribute, Table::Property, applyFlag<metadata::PropertyAttributes::kSpecialName>},
    {kSpecialNameAttribute, Table::Event, applyFlag<metadata::EventAttributes::kSpecialName>},
});

}  // namespace

bool applyPseudoAttribute(const metadata::Image& image, const metadata::CustomAttributeRow& attribute) {
  if (attribute.constructor.table() != Table::MemberRef) return false;
  const Token type = image.memberRef(attribute.constructor).parent;
  if (type.table() != Table::TypeRef) return false;
  const metadata::TypeName name = image.typeName(type);
  const auto* known = std::find_if(
      kPseudoAttributes.begin(), kPseudoAttributes.end(),
      [&](const PseudoAttribute& each) { return each.target == attribute.parent.table() && each.name == name; });
  if (known == kPseudoAttributes.end()) return false;

  // Arguments are read from a row. With no parent, it is in nobody's list.
  metadata::GrowingTables& tables = *image.growth();
  AttributeUse use{image, tables, attribute.parent, {}};
  if (!attribute.value.empty()) {
    const Token row = tables.intern(Table::CustomAttribute, {Token(), attribute.constructor, attribute.value});
    use.arguments = metadata::readAttributeArguments(image, row);
  }
  known->apply(use);
  return true;
}

}  // namespace cilbridge::corelib
