#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "metadata/element_type.h"
#include "metadata/image.h"

namespace cilbridge::metadata {

// The type that declares the constructor of a CustomAttribute row: a TypeDef, a TypeRef or, if generic, a TypeSpec.
Token attributeType(const Image& image, Token customAttribute);
// For a generic attribute, the name of its definition.
TypeName attributeTypeName(const Image& image, Token customAttribute);

// The first CustomAttribute row on `parent` whose type has this name, or nil.
Token findAttribute(const Image& image, Token parent, std::string_view typeNamespace, std::string_view name);
inline bool hasAttribute(const Image& image, Token parent, std::string_view typeNamespace, std::string_view name) {
  return !findAttribute(image, parent, typeNamespace, name).isNil();
}

// An enum is named by a token in a constructor's signature, and by its reflection name inside the blob.
struct EnumReference {
  Token token;
  std::string_view name;

  bool isSet() const { return !token.isNil() || !name.empty(); }
};

// The type of an argument (ECMA-335 II.23.3).
struct AttributeArgumentType {
  // Boolean to R8 (for an enum, its underlying type), String, Class for System.Type, or Object.
  // If isArray, the type of the elements.
  ElementType element = ElementType::End;
  bool isArray = false;
  EnumReference enumType;
};

// An argument declared as `object` has the type of what was boxed.
struct AttributeValue {
  AttributeArgumentType type;
  bool isNull = false;    // a null string, type or array
  int64_t integer = 0;    // Boolean, Char, integers and enums, extended as their type says
  double real = 0;        // R4 and R8
  std::string_view text;  // a string, or a type's reflection name; points into the image
  std::vector<AttributeValue> elements;
};

struct NamedArgument {
  bool isField = false;  // otherwise a property
  std::string_view name;
  AttributeArgumentType declaredType;
  AttributeValue value;
};

struct AttributeArguments {
  std::vector<AttributeValue> fixed;
  std::vector<NamedArgument> named;

  // Null if there is no such named argument.
  const AttributeValue* find(std::string_view name) const;
};

// Gives an enum's underlying type, which the blob does not record and another assembly may define.
using EnumResolver = std::function<ElementType(const EnumReference&)>;

// The EnumResolver for attributes whose enums are all known to be 32 bits wide, such as the interop ones.
inline ElementType assumeInt32Enum(const EnumReference& /*unused*/) { return ElementType::I4; }

AttributeArguments readAttributeArguments(const Image& image, Token customAttribute,
                                          const EnumResolver& resolveEnum = assumeInt32Enum);

}  // namespace cilbridge::metadata
