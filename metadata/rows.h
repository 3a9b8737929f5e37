#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>

#include "metadata/blob.h"
#include "metadata/element_type.h"
#include "metadata/token.h"

// The rows of ECMA-335 II.22, decoded. Strings and blobs point into the image, and strings are followed by a NUL.
// Member lists are left out: see Image::fieldsOf and its siblings.
namespace cilbridge::metadata {

using Guid = std::array<uint8_t, 16>;

struct Version {
  // A part that a display name leaves out. Metadata may not use this value.
  static constexpr uint16_t kUnspecified = 0xFFFF;

  uint16_t major = 0;
  uint16_t minor = 0;
  uint16_t build = 0;
  uint16_t revision = 0;

  auto operator<=>(const Version&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct ModuleRow {
  std::string_view name;
  Guid mvid;
};

struct TypeRefRow {
  Token resolutionScope;
  std::string_view name;
  std::string_view typeNamespace;
};

struct TypeDefRow {
  uint32_t flags;
  std::string_view name;
  std::string_view typeNamespace;
  Token extends;
};

struct FieldRow {
  uint32_t flags;
  std::string_view name;
  Blob signature;
};

struct MethodDefRow {
  uint32_t rva;
  uint32_t implFlags;
  uint32_t flags;
  std::string_view name;
  Blob signature;
};

struct ParamRow {
  uint32_t flags;
  uint32_t sequence;  // 0 is the return value
  std::string_view name;
};

struct InterfaceImplRow {
  Token type;
  Token interface;
};

struct MemberRefRow {
  Token parent;
  std::string_view name;
  Blob signature;
};

struct ConstantRow {
  ElementType type;
  Token parent;
  Blob value;
};

struct CustomAttributeRow {
  Token parent;
  Token constructor;
  Blob value;
};

struct FieldMarshalRow {
  Token parent;
  Blob nativeType;
};

struct DeclSecurityRow {
  uint32_t action;
  Token parent;
  Blob permissionSet;
};

struct ClassLayoutRow {
  uint32_t packingSize;
  uint32_t classSize;
  Token parent;
};

struct FieldLayoutRow {
  uint32_t offset;
  Token field;
};

struct StandAloneSigRow {
  Blob signature;
};

struct EventRow {
  uint32_t flags;
  std::string_view name;
  Token eventType;
};

struct PropertyRow {
  uint32_t flags;
  std::string_view name;
  Blob signature;
};

struct MethodSemanticsRow {
  uint32_t semantics;
  Token method;
  Token association;
};

struct MethodImplRow {
  Token type;
  Token body;
  Token declaration;
};

struct ModuleRefRow {
  std::string_view name;
};

struct TypeSpecRow {
  Blob signature;
};

struct ImplMapRow {
  uint32_t flags;
  Token memberForwarded;
  std::string_view importName;
  Token importScope;
};

struct FieldRvaRow {
  uint32_t rva;
  Token field;
};

struct AssemblyRow {
  uint32_t hashAlgorithm;
  Version version;
  uint32_t flags;
  Blob publicKey;
  std::string_view name;
  std::string_view culture;
};

struct AssemblyRefRow {
  Version version;
  uint32_t flags;
  Blob publicKeyOrToken;
  std::string_view name;
  std::string_view culture;
  Blob hashValue;
};

struct FileRow {
  uint32_t flags;
  std::string_view name;
  Blob hashValue;
};

struct ExportedTypeRow {
  uint32_t flags;
  uint32_t typeDefId;
  std::string_view name;
  std::string_view typeNamespace;
  Token implementation;
};

struct ManifestResourceRow {
  uint32_t offset;
  uint32_t flags;
  std::string_view name;
  Token implementation;  // nil if embedded
};

struct NestedClassRow {
  Token nested;
  Token enclosing;
};

struct GenericParamRow {
  uint32_t number;
  uint32_t flags;
  Token owner;
  std::string_view name;
};

struct MethodSpecRow {
  Token method;
  Blob instantiation;
};

struct GenericParamConstraintRow {
  Token owner;
  Token constraint;
};

}  // namespace cilbridge::metadata
