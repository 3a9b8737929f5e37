// System.Reflection.MetadataImport. A scope is a Module. A bad token throws BadImage, so every status is success.

#include <algorithm>
#include <cstring>
#include <vector>

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/image.h"
#include "metadata/marshal_descriptor.h"

namespace cilbridge::corelib {
namespace {

using metadata::Image;
using metadata::Table;
using metadata::Token;
using metadata::TokenRange;
using types::Module;

using Status = int32_t;
constexpr Status kSuccess = 0;

// System.Reflection.ConstArray.
struct ConstArray {
  int32_t length;
  const uint8_t* bytes;
};

Status give(metadata::Blob blob, ConstArray* result) {
  *result = {static_cast<int32_t>(blob.size()), blob.data()};
  return kSuccess;
}

template <class T>
Status give(T value, T* result) {
  *result = value;
  return kSuccess;
}

const char* terminated(std::string_view name) { return name.empty() ? "" : name.data(); }

Module* getScope(Thread& /*thread*/, gc::Object* module) { return &vm::moduleOfMirror(module); }

std::vector<Token> listOf(TokenRange range) { return {range.begin(), range.end()}; }

// Each method is followed by its MethodSemanticsAttributes.
std::vector<Token> accessorsOf(const Image& image, Token propertyOrEvent) {
  std::vector<Token> pairs;
  for (const Token token : image.semanticsOf(propertyOrEvent)) {
    const metadata::MethodSemanticsRow row = image.methodSemantics(token);
    pairs.insert(pairs.end(), {row.method, Token(row.semantics)});
  }
  return pairs;
}

std::vector<Token> childrenOf(const Image& image, Table table, Token parent) {
  if (table == Table::ExportedType) return listOf(image.rows(table));
  if (parent.isNil()) return {};
  switch (table) {
    case Table::TypeDef: return image.nestedTypesOf(parent);
    case Table::CustomAttribute: return listOf(image.customAttributesOf(parent));
    case Table::Param: return listOf(image.paramsOf(parent));
    case Table::Field: return listOf(image.fieldsOf(parent));
    case Table::Property: return listOf(image.propertiesOf(parent));
    case Table::Event: return listOf(image.eventsOf(parent));
    case Table::MethodDef:
      return parent.table() == Table::TypeDef ? listOf(image.methodsOf(parent)) : accessorsOf(image, parent);
    default: fail(ErrorKind::NotSupported, "MetadataImport cannot list the {} table.", metadata::tableName(table));
  }
}

void enumerateTokens(Thread& thread, Module* scope, Token table, Token parent, int32_t* length, Token* shortResult,
                     ObjectHandleOnStack longResult) {
  const std::vector<Token> tokens = childrenOf(scope->image(), table.table(), parent);
  if (tokens.size() <= static_cast<size_t>(*length)) {
    std::copy(tokens.begin(), tokens.end(), shortResult);
  } else {
    longResult.set(makePrimitiveArray(thread, types::CoreType::Int32, tokens.data(), tokens.size()));
  }
  *length = static_cast<int32_t>(tokens.size());
}

Status getDefaultValue(Thread& /*thread*/, Module* scope, Token token, int64_t* value, const uint8_t** characters,
                       int32_t* length, int32_t* elementType) {
  const auto constant = token.isNil() ? std::nullopt : scope->image().constantOf(token);
  const metadata::Blob bytes = constant ? constant->value : metadata::Blob();
  const metadata::ElementType type = constant ? constant->type : metadata::ElementType::Void;
  const bool isString = type == metadata::ElementType::String;
  *value = 0;
  if (!isString && !bytes.empty()) std::memcpy(value, bytes.data(), std::min(bytes.size(), sizeof *value));
  *characters = isString ? bytes.data() : nullptr;
  *length = static_cast<int32_t>(isString ? bytes.size() / sizeof(char16_t) : bytes.size());
  return give(static_cast<int32_t>(type), elementType);
}

// The caller copies the characters later, so they must stay where they are, as an interned string's do.
Status getUserString(Thread& thread, Module* scope, Token token, const char16_t** characters, int32_t* length) {
  const std::u16string_view text =
      vm::StringView(vm::internLiteral(thread, scope->loadContext(), scope->image().userString(token))).text();
  *length = static_cast<int32_t>(text.size());
  return give(text.data(), characters);
}

std::string_view nameOfRow(const Image& image, Token token) {
  switch (token.table()) {
    case Table::Module: return image.module().name;
    case Table::MethodDef: return image.methodDef(token).name;
    case Table::Field: return image.field(token).name;
    case Table::Param: return image.param(token).name;
    case Table::Property: return image.property(token).name;
    case Table::Event: return image.event(token).name;
    case Table::MemberRef: return image.memberRef(token).name;
    case Table::GenericParam: return image.genericParam(token).name;
    default: return image.typeName(token).name;
  }
}

Status getRowName(Thread& /*thread*/, Module* scope, Token token, const char** name) {
  return give(terminated(nameOfRow(scope->image(), token)), name);
}

Status getNamespace(Thread& /*thread*/, Module* scope, Token token, const char** name) {
  const bool isTypeDef = token.table() == Table::TypeDef && !token.isNil();
  return give(terminated(isTypeDef ? scope->image().typeDef(token).typeNamespace : ""), name);
}

Status getEventProps(Thread& /*thread*/, Module* scope, Token token, const char** name, uint32_t* attributes) {
  const metadata::EventRow row = scope->image().event(token);
  *name = terminated(row.name);
  return give(row.flags, attributes);
}

Status getFieldDefProps(Thread& /*thread*/, Module* scope, Token token, uint32_t* attributes) {
  return give(scope->image().field(token).flags, attributes);
}

Status getPropertyProps(Thread& /*thread*/, Module* scope, Token token, const char** name, uint32_t* attributes,
                        ConstArray* signature) {
  const metadata::PropertyRow row = scope->image().property(token);
  *name = terminated(row.name);
  *attributes = row.flags;
  return give(row.signature, signature);
}

Token parentOfRow(const Image& image, Token token) {
  switch (token.table()) {
    case Table::TypeDef: return {Table::TypeDef, image.enclosingTypeOf(token).row()};
    case Table::MemberRef: return image.memberRef(token).parent;
    case Table::MethodSpec: return image.methodSpec(token).method;
    case Table::GenericParam: return image.genericParam(token).owner;
    case Table::CustomAttribute: return image.customAttribute(token).parent;
    default: return image.ownerOf(token);
  }
}

Status getParentToken(Thread& /*thread*/, Module* scope, Token token, Token* parent) {
  return give(parentOfRow(scope->image(), token), parent);
}

Status getParamDefProps(Thread& /*thread*/, Module* scope, Token token, uint32_t* sequence, uint32_t* attributes) {
  const metadata::ParamRow row = scope->image().param(token);
  *sequence = row.sequence;
  return give(row.flags, attributes);
}

Status getGenericParamProps(Thread& /*thread*/, Module* scope, Token token, uint32_t* attributes) {
  return give(scope->image().genericParam(token).flags, attributes);
}

Status getScopeProps(Thread& /*thread*/, Module* scope, metadata::Guid* mvid) {
  return give(scope->image().mvid(), mvid);
}

Status getRowSignature(Thread& /*thread*/, Module* scope, Token token, ConstArray* signature) {
  const Image& image = scope->image();
  switch (token.table()) {
    case Table::MethodDef: return give(image.methodDef(token).signature, signature);
    case Table::Field: return give(image.field(token).signature, signature);
    case Table::TypeSpec: return give(image.typeSpec(token).signature, signature);
    default: return give(image.standAloneSig(token).signature, signature);
  }
}

Status getMemberRefProps(Thread& /*thread*/, Module* scope, Token token, ConstArray* signature) {
  return give(scope->image().memberRef(token).signature, signature);
}

Status getCustomAttributeProps(Thread& /*thread*/, Module* scope, Token token, Token* constructor, ConstArray* value) {
  const metadata::CustomAttributeRow row = scope->image().customAttribute(token);
  *constructor = row.constructor;
  return give(row.value, value);
}

Status getClassLayout(Thread& /*thread*/, Module* scope, Token type, uint32_t* packingSize, uint32_t* classSize) {
  const auto row = type.isNil() ? std::nullopt : scope->image().classLayoutOf(type);
  *packingSize = row ? row->packingSize : 0;
  return give(row ? row->classSize : 0, classSize);
}

Status getDeclaredOffset(Thread& /*thread*/, Module* scope, Token /*type*/, Token field, uint32_t* offset,
                         bool* found) {
  const std::optional<uint32_t> declared = scope->image().fieldOffsetOf(field);
  *found = declared.has_value();
  return give(declared.value_or(0), offset);
}

Status getFieldMarshal(Thread& /*thread*/, Module* scope, Token token, ConstArray* descriptor) {
  const auto blob = token.isNil() ? std::nullopt : scope->image().marshalDescriptorOf(token);
  return give(blob.value_or(metadata::Blob()), descriptor);
}

Status getPInvokeMap(Thread& /*thread*/, Module* scope, Token method, uint32_t* attributes, const char** name,
                     const char** library) {
  const Image& image = scope->image();
  const auto row = image.implMapOf(method);
  if (!row) metadata::failBadImage(image.path(), "a P/Invoke method has no ImplMap row");
  *name = terminated(row->importName);
  *library = terminated(image.moduleRef(row->importScope).name);
  return give(row->flags, attributes);
}

bool isValidToken(Thread& /*thread*/, Module* scope, Token token) {
  if (token.table() != Table::UserString) {
    return static_cast<size_t>(token.table()) < metadata::kTableCount && scope->image().contains(token);
  }
  try {
    scope->image().userString(token);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void giveText(std::string_view text, const char** characters, int32_t* length) {
  *characters = text.data();
  *length = static_cast<int32_t>(text.size());
}

Bool getMarshalAs(Thread& /*thread*/, const uint8_t* blob, int32_t blobLength, uint32_t* type, uint32_t* variantType,
                  const char** userType, int32_t* userTypeLength, uint32_t* elementType, uint32_t* sizeParamIndex,
                  uint32_t* sizeConst, const char** marshaler, int32_t* marshalerLength, const char** cookie,
                  int32_t* cookieLength, uint32_t* iidParamIndex) {
  using metadata::NativeType;
  const metadata::MarshalDescriptor found = metadata::readMarshalDescriptor({blob, static_cast<size_t>(blobLength)});
  const bool hasElementType = found.elementType != NativeType::Unspecified || found.type == NativeType::LPArray;
  *type = static_cast<uint32_t>(found.type);
  *elementType = hasElementType ? static_cast<uint32_t>(found.elementType) : 0;
  *variantType = found.safeArrayVariantType.value_or(0);
  *sizeParamIndex = found.sizeParamIndex.value_or(0);
  *sizeConst = found.sizeConst.value_or(0);
  *iidParamIndex = found.iidParamIndex.value_or(0);
  giveText(found.safeArrayUserType, userType, userTypeLength);
  giveText(found.marshalerType, marshaler, marshalerLength);
  giveText(found.marshalerCookie, cookie, cookieLength);
  return Bool::True;
}

// Early patches of .NET 10 declare an FCall, whose texts end in a zero. CoreLib copies them at once.
struct MarshalAsTexts {
  std::array<std::string, 3> copies;
};

bool getMarshalAsTerminated(Thread& thread, const uint8_t* blob, int32_t blobLength, uint32_t* type,
                            uint32_t* variantType, const char** userType, uint32_t* elementType,
                            uint32_t* sizeParamIndex, uint32_t* sizeConst, const char** marshaler, const char** cookie,
                            uint32_t* iidParamIndex) {
  const std::array texts = {userType, marshaler, cookie};
  std::array<int32_t, texts.size()> lengths{};
  getMarshalAs(thread, blob, blobLength, type, variantType, userType, lengths.data(), elementType, sizeParamIndex,
               sizeConst, marshaler, &lengths[1], cookie, &lengths[2], iidParamIndex);
  auto& copies = thread.extension<MarshalAsTexts>().copies;
  for (size_t i = 0; i < texts.size(); ++i) {
    if (*texts[i] != nullptr) *texts[i] = copies[i].assign(*texts[i], lengths[i]).c_str();
  }
  return true;
}

}  // namespace

void addMetadataImport(EntryPoints& table) {
  table.qcall("MetadataImport_Enum", vm::guarded<&enumerateTokens>);
  table.qcall("MetadataImport_GetMarshalAs", vm::guarded<&getMarshalAs>);
  table.fcall("System.Reflection.MetadataImport::GetMarshalAs", vm::guarded<&getMarshalAsTerminated>);
  table.fcall("System.Reflection.MetadataImport::GetMetadataImport", vm::guarded<&getScope>);
  table.fcall("System.Reflection.MetadataImport::GetDefaultValue", vm::guarded<&getDefaultValue>);
  table.fcall("System.Reflection.MetadataImport::GetUserString", vm::guarded<&getUserString>);
  table.fcall("System.Reflection.MetadataImport::GetName", vm::guarded<&getRowName>);
  table.fcall("System.Reflection.MetadataImport::GetNamespace", vm::guarded<&getNamespace>);
  table.fcall("System.Reflection.MetadataImport::GetEventProps", vm::guarded<&getEventProps>);
  table.fcall("System.Reflection.MetadataImport::GetFieldDefProps", vm::guarded<&getFieldDefProps>);
  table.fcall("System.Reflection.MetadataImport::GetPropertyProps", vm::guarded<&getPropertyProps>);
  table.fcall("System.Reflection.MetadataImport::GetParentToken", vm::guarded<&getParentToken>);
  table.fcall("System.Reflection.MetadataImport::GetParamDefProps", vm::guarded<&getParamDefProps>);
  table.fcall("System.Reflection.MetadataImport::GetGenericParamProps", vm::guarded<&getGenericParamProps>);
  table.fcall("System.Reflection.MetadataImport::GetScopeProps", vm::guarded<&getScopeProps>);
  table.fcall("System.Reflection.MetadataImport::GetSigOfMethodDef", vm::guarded<&getRowSignature>);
  table.fcall("System.Reflection.MetadataImport::GetSigOfFieldDef", vm::guarded<&getRowSignature>);
  table.fcall("System.Reflection.MetadataImport::GetSignatureFromToken", vm::guarded<&getRowSignature>);
  table.fcall("System.Reflection.MetadataImport::GetMemberRefProps", vm::guarded<&getMemberRefProps>);
  table.fcall("System.Reflection.MetadataImport::GetCustomAttributeProps", vm::guarded<&getCustomAttributeProps>);
  table.fcall("System.Reflection.MetadataImport::GetClassLayout", vm::guarded<&getClassLayout>);
  table.fcall("System.Reflection.MetadataImport::GetFieldOffset", vm::guarded<&getDeclaredOffset>);
  table.fcall("System.Reflection.MetadataImport::GetFieldMarshal", vm::guarded<&getFieldMarshal>);
  table.fcall("System.Reflection.MetadataImport::GetPInvokeMap", vm::guarded<&getPInvokeMap>);
  table.fcall("System.Reflection.MetadataImport::IsValidToken", vm::guarded<&isValidToken>);
}

}  // namespace cilbridge::corelib
