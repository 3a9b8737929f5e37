// TypeBuilder and its members' builders: the rows that define something.

#include <algorithm>
#include <span>
#include <vector>

#include "corelib/emit/builders.h"
#include "corelib/emit/pseudo_attributes.h"
#include "corelib/reflection/clause_flags.h"
#include "corelib/reflection/support.h"
#include "metadata/text.h"

namespace cilbridge::corelib {
namespace {

using metadata::ElementType;
using metadata::FieldAttributes;
using metadata::MethodAttributes;
using metadata::ParamAttributes;
using metadata::PropertyAttributes;
using metadata::Table;
using metadata::Token;

// The flags that say which other rows exist, and so are not the caller's to give.
constexpr uint32_t kReservedMethodFlags =
    MethodAttributes::kRtSpecialName | MethodAttributes::kHasSecurity | MethodAttributes::kRequireSecObject;
constexpr uint32_t kReservedParamFlags = ParamAttributes::kHasDefault | ParamAttributes::kHasFieldMarshal;
constexpr uint32_t kReservedPropertyFlags = PropertyAttributes::kRtSpecialName | PropertyAttributes::kHasDefault;

// What a tiny header grants (ECMA-335 II.25.4.2), and so what small methods have come to rely on.
constexpr uint32_t kLeastMaxStack = 8;

// System.Reflection.Emit.ExceptionHandler.
struct EmittedClause {
  Token catchType;
  uint32_t tryStart;
  uint32_t tryEnd;
  uint32_t filterStart;
  uint32_t handlerStart;
  uint32_t handlerEnd;
  ClauseFlags flags;
};

// The list may be null, and ends with a zero.
std::span<const Token> terminatedList(const Token* tokens) {
  size_t count = 0;
  while (tokens != nullptr && tokens[count].value != 0) ++count;
  return {tokens, count};
}

// Types.

void addInterface(Thread& /*thread*/, QCallModule module, Token type, Token interface) {
  tablesOf(module).intern(Table::InterfaceImpl, {type, interface});
}

Token defineType(Thread& thread, QCallModule module, const char16_t* fullName, Token parent, uint32_t attributes,
                 Token enclosing, const Token* interfaces) {
  const std::string text = toUtf8(fullName);
  const metadata::TypeName name = splitTypeName(text);
  const Token type = tablesOf(module).add(Table::TypeDef, {attributes, name.name, name.typeNamespace, parent});
  if (!enclosing.isNil()) tablesOf(module).add(Table::NestedClass, {type, enclosing});
  for (const Token interface : terminatedList(interfaces)) addInterface(thread, module, type, interface);
  return type;
}

void setParentType(Thread& /*thread*/, QCallModule module, Token type, Token parent) {
  tablesOf(module).set(type, Columns::kExtends, parent);
}

void setClassLayout(Thread& /*thread*/, QCallModule module, Token type, uint32_t packingSize, uint32_t size) {
  tablesOf(module).put(Table::ClassLayout, {packingSize, size, type});
}

Token defineGenericParam(Thread& /*thread*/, QCallModule module, const char16_t* name, Token owner, uint32_t attributes,
                         uint32_t position, const Token* constraints) {
  const Token parameter = tablesOf(module).intern(Table::GenericParam, {position, attributes, owner, toUtf8(name)});
  for (const Token constraint : terminatedList(constraints)) {
    tablesOf(module).intern(Table::GenericParamConstraint, {parameter, constraint});
  }
  return parameter;
}

// Fields.

Token defineField(Thread& /*thread*/, QCallModule module, Token type, const char16_t* wideName,
                  const uint8_t* signature, int32_t length, uint32_t attributes) {
  const std::string name = toUtf8(wideName);
  if (name == "value__") attributes |= FieldAttributes::kSpecialName | FieldAttributes::kRtSpecialName;
  return tablesOf(module).addMember(Table::Field, typeOrGlobal(type), {attributes, name, blobOf(signature, length)});
}

void setFieldOffset(Thread& /*thread*/, QCallModule module, Token field, uint32_t offset) {
  tablesOf(module).put(Table::FieldLayout, {offset, field});
}

// Null stands for zeros.
void setFieldData(Thread& /*thread*/, QCallModule module, Token field, const uint8_t* data, int32_t length) {
  metadata::GrowingTables& tables = tablesOf(module);
  tables.put(Table::FieldRva, {tables.addData(blobOf(data, data != nullptr ? length : 0), length), field});
  changeFlags(tables, field, 0, FieldAttributes::kHasFieldRva);
}

// ECMA-335 II.22.9.
metadata::Blob bytesOfConstant(Thread& thread, ElementType type, const void* value) {
  static constexpr std::array<uint8_t, sizeof(uint32_t)> kNullReference{};
  const auto* bytes = static_cast<const uint8_t*>(value);
  switch (type) {
    case ElementType::Class: return kNullReference;
    case ElementType::String:
      return {bytes, std::u16string_view(static_cast<const char16_t*>(value)).size() * sizeof(char16_t)};
    default: return {bytes, thread.types().primitive(type).size()};
  }
}

void setConstant(Thread& thread, QCallModule module, Token parent, uint32_t type, const void* value) {
  static_assert(ParamAttributes::kHasDefault == PropertyAttributes::kHasDefault);
  tablesOf(module).put(Table::Constant, {type, parent, bytesOfConstant(thread, static_cast<ElementType>(type), value)});
  changeFlags(tablesOf(module), parent, 0,
              parent.table() == Table::Field ? FieldAttributes::kHasDefault : ParamAttributes::kHasDefault);
}

// Methods.

Token defineMethod(Thread& /*thread*/, QCallModule module, Token type, const char16_t* wideName,
                   const uint8_t* signature, int32_t length, uint32_t attributes) {
  const std::string name = toUtf8(wideName);
  attributes &= ~kReservedMethodFlags;
  if (name == ".ctor" || name == ".cctor")
    attributes |= MethodAttributes::kSpecialName | MethodAttributes::kRtSpecialName;
  return tablesOf(module).addMember(Table::MethodDef, typeOrGlobal(type),
                                    {0U, 0U, attributes, name, blobOf(signature, length)});
}

void setImplementationFlags(Thread& /*thread*/, QCallModule module, Token method, uint32_t flags) {
  tablesOf(module).set(method, Columns::kMethodImplFlags, flags);
}

metadata::ExceptionClause clauseOf(const EmittedClause& given) {
  metadata::ExceptionClause clause{kindOfClause(given.flags), given.tryStart, given.tryEnd - given.tryStart,
                                   given.handlerStart, given.handlerEnd - given.handlerStart};
  if (given.flags == ClauseFlags::Catch) clause.catchType = given.catchType;
  if (given.flags == ClauseFlags::Filter) clause.filterOffset = given.filterStart;
  return clause;
}

// Tokens never move, so their places in the code are of no interest.
void setMethodBody(Thread& /*thread*/, QCallModule module, Token method, Bool initLocals, const uint8_t* code,
                   int32_t codeLength, const uint8_t* localSignature, int32_t signatureLength, uint32_t maxStack,
                   const EmittedClause* clauses, int32_t clauseCount, const int32_t* /*tokenOffsets*/,
                   int32_t /*tokenCount*/) {
  metadata::GrowingTables& tables = tablesOf(module);
  metadata::MethodBody body{blobOf(code, codeLength), std::max(maxStack, kLeastMaxStack), isTrue(initLocals)};
  const metadata::Blob locals = blobOf(localSignature, signatureLength);
  if (!locals.empty() && metadata::SignatureReader(locals).readLocalsHeader() != 0) {
    body.localSignature = tables.intern(Table::StandAloneSig, {locals});
  }
  for (const EmittedClause& clause : std::span(clauses, clauseCount)) body.clauses.push_back(clauseOf(clause));
  tables.set(method, Columns::kMethodRva, tables.addBody(std::move(body)));
}

Token defineParameter(Thread& /*thread*/, QCallModule module, Token method, uint32_t sequence, uint32_t attributes,
                      const char16_t* wideName) {
  const std::string name = wideName != nullptr ? toUtf8(wideName) : "";
  const metadata::Image& image = module.module->image();
  attributes &= ~kReservedParamFlags;
  for (const Token parameter : image.paramsOf(method)) {
    if (image.param(parameter).sequence != sequence) continue;
    changeFlags(tablesOf(module), parameter, ~kReservedParamFlags, attributes);
    if (wideName != nullptr) tablesOf(module).set(parameter, Columns::kParamName, name);
    return parameter;
  }
  return tablesOf(module).addMember(Table::Param, method, {attributes, sequence, name});
}

void defineOverride(Thread& /*thread*/, QCallModule module, Token type, Token body, Token declaration) {
  tablesOf(module).intern(Table::MethodImpl, {type, body, declaration});
}

void setPInvokeData(Thread& /*thread*/, QCallModule module, const char16_t* library, const char16_t* entryPoint,
                    Token method, uint32_t flags) {
  definePInvoke(tablesOf(module), method, toUtf8(library), toUtf8(entryPoint), flags);
}

// Properties, events and attributes.

Token defineProperty(Thread& /*thread*/, QCallModule module, Token type, const char16_t* name, uint32_t attributes,
                     const uint8_t* signature, int32_t length) {
  metadata::GrowingTables& tables = tablesOf(module);
  return tables.addMember(Table::Property, tables.intern(Table::PropertyMap, {type}),
                          {attributes & ~kReservedPropertyFlags, toUtf8(name), blobOf(signature, length)});
}

Token defineEvent(Thread& /*thread*/, QCallModule module, Token type, const char16_t* name, uint32_t attributes,
                  Token eventType) {
  metadata::GrowingTables& tables = tablesOf(module);
  return tables.addMember(Table::Event, tables.intern(Table::EventMap, {type}),
                          {attributes & ~metadata::EventAttributes::kRtSpecialName, toUtf8(name), eventType});
}

void defineAccessor(Thread& /*thread*/, QCallModule module, Token association, uint32_t semantics, Token method) {
  tablesOf(module).intern(Table::MethodSemantics, {semantics, method, association});
}

void defineCustomAttribute(Thread& /*thread*/, QCallModule module, Token parent, Token constructor,
                           const uint8_t* value, int32_t length) {
  if (applyPseudoAttribute(module.module->image(), {parent, constructor, blobOf(value, length)})) return;
  tablesOf(module).add(Table::CustomAttribute, {parent, constructor, blobOf(value, length)});
  if (parent.table() == Table::Assembly) module.module->assembly().rereadFriendships();
}

}  // namespace

void addDefinitions(EntryPoints& table) {
  table.qcall("TypeBuilder_DefineType", vm::guarded<&defineType>);
  table.qcall("TypeBuilder_SetParentType", vm::guarded<&setParentType>);
  table.qcall("TypeBuilder_AddInterfaceImpl", vm::guarded<&addInterface>);
  table.qcall("TypeBuilder_SetClassLayout", vm::guarded<&setClassLayout>);
  table.qcall("TypeBuilder_DefineGenericParam", vm::guarded<&defineGenericParam>);
  table.qcall("TypeBuilder_DefineField", vm::guarded<&defineField>);
  table.qcall("TypeBuilder_SetFieldLayoutOffset", vm::guarded<&setFieldOffset>);
  table.qcall("ModuleBuilder_SetFieldRVAContent", vm::guarded<&setFieldData>);
  table.qcall("TypeBuilder_SetConstantValue", vm::guarded<&setConstant>);
  table.qcall("TypeBuilder_DefineMethod", vm::guarded<&defineMethod>);
  table.qcall("TypeBuilder_SetMethodImpl", vm::guarded<&setImplementationFlags>);
  table.qcall("TypeBuilder_SetMethodIL", vm::guarded<&setMethodBody>);
  table.qcall("TypeBuilder_SetParamInfo", vm::guarded<&defineParameter>);
  table.qcall("TypeBuilder_DefineMethodImpl", vm::guarded<&defineOverride>);
  table.qcall("TypeBuilder_SetPInvokeData", vm::guarded<&setPInvokeData>);
  table.qcall("TypeBuilder_DefineProperty", vm::guarded<&defineProperty>);
  table.qcall("TypeBuilder_DefineEvent", vm::guarded<&defineEvent>);
  table.qcall("TypeBuilder_DefineMethodSemantics", vm::guarded<&defineAccessor>);
  table.qcall("TypeBuilder_DefineCustomAttribute", vm::guarded<&defineCustomAttribute>);
}

}  // namespace cilbridge::corelib
