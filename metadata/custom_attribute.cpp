#include "metadata/custom_attribute.h"

#include "metadata/error.h"

namespace cilbridge::metadata {
namespace {

// II.23.3.
constexpr uint16_t kProlog = 0x0001;
constexpr uint32_t kNullArray = 0xFFFFFFFF;
constexpr uint8_t kSystemTypeCode = 0x50;
constexpr uint8_t kBoxedCode = 0x51;
constexpr uint8_t kFieldCode = 0x53;
constexpr uint8_t kPropertyCode = 0x54;
constexpr uint8_t kEnumCode = 0x55;

bool isPrimitiveOrString(ElementType element) {
  return element >= ElementType::Boolean && element <= ElementType::String;
}

Token declaringTypeOf(const Image& image, Token constructor) {
  return constructor.table() == Table::MethodDef ? image.ownerOf(constructor) : image.memberRef(constructor).parent;
}

// Leaves the reader at the first type argument.
GenericInstHeader readInstantiation(SignatureReader& signature) {
  if (signature.readElementType() != ElementType::GenericInst) signature.reject("an attribute's type is not a class");
  return signature.readGenericInstHeader();
}

class AttributeDecoder {
 public:
  AttributeDecoder(const Image& image, const CustomAttributeRow& row, const EnumResolver& resolveEnum)
      : image_(image), constructor_(row.constructor), resolveEnum_(resolveEnum), blob_(row.value, image.path()) {}

  AttributeArguments decode() {
    SignatureReader signature =
        image_.signatureReader(constructor_.table() == Table::MethodDef ? image_.methodDef(constructor_).signature
                                                                        : image_.memberRef(constructor_).signature);
    const uint32_t parameterCount = signature.readMethodHeader().parameterCount;
    signature.skipType();

    AttributeArguments arguments;
    if (blob_.atEnd() && parameterCount == 0) return arguments;
    if (blob_.read<uint16_t>() != kProlog) blob_.reject("an attribute's value does not start with its prolog");
    for (uint32_t i = 0; i < parameterCount; ++i)
      arguments.fixed.push_back(readValue(readParameterType(signature, 0), 0));
    if (blob_.atEnd()) return arguments;
    for (auto left = blob_.read<uint16_t>(); left > 0; --left) arguments.named.push_back(readNamedArgument());
    return arguments;
  }

 private:
  AttributeArgumentType enumType(const EnumReference& reference) const {
    const ElementType underlying = resolveEnum_(reference);
    if (underlying < ElementType::Boolean || underlying > ElementType::U8) {
      blob_.reject("an enum in an attribute does not have an integer type");
    }
    return {underlying, false, reference};
  }

  AttributeArgumentType arrayOf(AttributeArgumentType element) const {
    if (element.isArray) blob_.reject("an attribute's argument is an array of arrays");
    element.isArray = true;
    return element;
  }

  AttributeArgumentType readParameterType(SignatureReader& signature, uint32_t depth) const {
    signature.checkDepth(depth);
    signature.skipCustomModifiers();
    const ElementType element = signature.readElementType();
    if (isPrimitiveOrString(element) || element == ElementType::Object) return {element};
    if (element == ElementType::SzArray) return arrayOf(readParameterType(signature, depth + 1));
    if (element == ElementType::ValueType) return enumType({signature.readTypeToken()});
    if (element == ElementType::Var) return typeArgument(signature.readCompressed(), depth + 1);
    if (element == ElementType::GenericInst) return readEnumInGenericType(signature);
    if (element == ElementType::Class && image_.typeName(signature.readTypeToken()) == TypeName{"System", "Type"}) {
      return {ElementType::Class};
    }
    signature.reject("an attribute's constructor has a parameter of a type that attributes cannot hold");
  }

  // An enum nested in a generic type is generic itself, but its arguments cannot change its size.
  AttributeArgumentType readEnumInGenericType(SignatureReader& signature) const {
    const GenericInstHeader header = signature.readGenericInstHeader();
    if (!header.isValueType) signature.reject("an attribute's constructor takes a generic class");
    for (uint32_t i = 0; i < header.argumentCount; ++i) signature.skipType();
    return enumType({header.genericType});
  }

  AttributeArgumentType typeArgument(uint32_t index, uint32_t depth) const {
    SignatureReader signature =
        image_.signatureReader(image_.typeSpec(declaringTypeOf(image_, constructor_)).signature);
    if (index >= readInstantiation(signature).argumentCount)
      signature.reject("a generic attribute lacks a type argument");
    for (uint32_t i = 0; i < index; ++i) signature.skipType();
    return readParameterType(signature, depth);
  }

  // FieldOrPropType.
  AttributeArgumentType readEncodedType() {
    return blob_.skipIf(ElementType::SzArray) ? arrayOf(readEncodedElementType()) : readEncodedElementType();
  }

  AttributeArgumentType readEncodedElementType() {
    const uint8_t code = blob_.readByte();
    if (code == kSystemTypeCode) return {ElementType::Class};
    if (code == kBoxedCode) return {ElementType::Object};
    if (code == kEnumCode) return enumType({Token(), readName()});
    const auto element = static_cast<ElementType>(code);
    if (!isPrimitiveOrString(element))
      blob_.reject(fmt::format("0x{:02X} is not the type of an attribute's argument", code));
    return {element};
  }

  std::string_view readName() {
    const std::string_view name = blob_.readSerString().value_or("");
    if (name.empty()) blob_.reject("a name in an attribute's value is empty");
    return name;
  }

  NamedArgument readNamedArgument() {
    const uint8_t code = blob_.readByte();
    if (code != kFieldCode && code != kPropertyCode) blob_.reject("a named argument is neither a field nor a property");
    const AttributeArgumentType type = readEncodedType();
    return {code == kFieldCode, readName(), type, readValue(type, 0)};
  }

  AttributeValue readValue(const AttributeArgumentType& type, uint32_t depth) {
    blob_.checkDepth(depth);
    if (type.isArray) return readArray(type, depth);
    if (type.element == ElementType::Object) return readValue(readEncodedType(), depth + 1);
    AttributeValue value{type};
    readScalar(value);
    return value;
  }

  AttributeValue readArray(const AttributeArgumentType& type, uint32_t depth) {
    AttributeValue array{type};
    const auto count = blob_.read<uint32_t>();
    array.isNull = count == kNullArray;
    if (array.isNull) return array;
    if (count > blob_.rest().size()) blob_.reject("an array in an attribute is longer than the attribute");
    const AttributeArgumentType elementType{type.element, false, type.enumType};
    for (uint32_t i = 0; i < count; ++i) array.elements.push_back(readValue(elementType, depth + 1));
    return array;
  }

  void readScalar(AttributeValue& value) {
    switch (value.type.element) {
      case ElementType::I1: value.integer = int64_t{blob_.read<int8_t>()}; break;
      case ElementType::Boolean:
      case ElementType::U1: value.integer = blob_.read<uint8_t>(); break;
      case ElementType::I2: value.integer = blob_.read<int16_t>(); break;
      case ElementType::Char:
      case ElementType::U2: value.integer = blob_.read<uint16_t>(); break;
      case ElementType::I4: value.integer = blob_.read<int32_t>(); break;
      case ElementType::U4: value.integer = blob_.read<uint32_t>(); break;
      case ElementType::I8:
      case ElementType::U8: value.integer = blob_.read<int64_t>(); break;
      case ElementType::R4: value.real = blob_.read<float>(); break;
      case ElementType::R8: value.real = blob_.read<double>(); break;
      default: {
        const std::optional<std::string_view> text = blob_.readSerString();
        value.isNull = !text;
        value.text = text.value_or("");
      }
    }
  }

  const Image& image_;
  Token constructor_;
  const EnumResolver& resolveEnum_;
  SignatureReader blob_;
};

}  // namespace

Token attributeType(const Image& image, Token customAttribute) {
  return declaringTypeOf(image, image.customAttribute(customAttribute).constructor);
}

TypeName attributeTypeName(const Image& image, Token customAttribute) {
  const Token type = attributeType(image, customAttribute);
  if (type.table() != Table::TypeSpec) return image.typeName(type);
  SignatureReader signature = image.signatureReader(image.typeSpec(type).signature);
  return image.typeName(readInstantiation(signature).genericType);
}

Token findAttribute(const Image& image, Token parent, std::string_view typeNamespace, std::string_view name) {
  for (const Token attribute : image.customAttributesOf(parent)) {
    if (attributeTypeName(image, attribute) == TypeName{typeNamespace, name}) return attribute;
  }
  return {};
}

const AttributeValue* AttributeArguments::find(std::string_view name) const {
  for (const NamedArgument& argument : named) {
    if (argument.name == name) return &argument.value;
  }
  return nullptr;
}

AttributeArguments readAttributeArguments(const Image& image, Token customAttribute, const EnumResolver& resolveEnum) {
  return AttributeDecoder(image, image.customAttribute(customAttribute), resolveEnum).decode();
}

}  // namespace cilbridge::metadata
