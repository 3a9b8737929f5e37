// ModuleBuilder: the tokens by which emitted code and signatures name things. Asking twice gives the same token.

#include <string>

#include "corelib/emit/builders.h"
#include "corelib/emit/signature_import.h"
#include "corelib/reflection/support.h"
#include "metadata/text.h"

namespace cilbridge::corelib {
namespace {

using metadata::Table;
using metadata::Token;

// Type.FullName puts a backslash before each character that has a meaning in a type name.
std::string withoutEscapes(std::string_view name) {
  std::string plain;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '\\' && i + 1 < name.size()) ++i;
    plain.push_back(name[i]);
  }
  return plain;
}

Token referToType(Thread& /*thread*/, QCallModule module, const char16_t* fullName, QCallModule home, Token enclosing) {
  const std::string text = withoutEscapes(toUtf8(fullName));
  const metadata::TypeName name = splitTypeName(text);
  const Token scope = enclosing.isNil() ? scopeOf(*module.module, home.module->assembly()) : enclosing;
  return tablesOf(module).intern(Table::TypeRef, {scope, name.name, name.typeNamespace});
}

Token referBySignature(Thread& /*thread*/, QCallModule module, Token parent, const char16_t* name,
                       const uint8_t* signature, int32_t length) {
  return tablesOf(module).intern(Table::MemberRef, {parent, toUtf8(name), blobOf(signature, length)});
}

// To a MethodDef or Field of `home`.
Token referToDefinition(QCallModule module, Token parent, types::Module& home, Token member) {
  if (&home == module.module && parent.table() != Table::TypeSpec) return member;
  const auto refer = [&](const auto& row) {
    return tablesOf(module).intern(Table::MemberRef,
                                   {parent, row.name, importSignature(*module.module, home, row.signature)});
  };
  return member.table() == Table::Field ? refer(home.image().field(member)) : refer(home.image().methodDef(member));
}

Token referToBuilder(Thread& /*thread*/, QCallModule module, QCallModule home, Token parent, Token member) {
  return referToDefinition(module, parent, *home.module, member);
}

Token referToMethod(Thread& /*thread*/, QCallModule module, Token parent, types::Method* method) {
  if (method->kind() != types::MethodKind::Defined) {
    fail(ErrorKind::NotSupported, "A dynamic module cannot refer to {}, which has no metadata.", method->displayName());
  }
  return referToDefinition(module, parent, *method->module(), method->token());
}

Token referToField(Thread& /*thread*/, QCallModule module, Token parent, QCallTypeHandle owner, Token field) {
  return referToDefinition(module, parent, *owner.type().module(), field);
}

Token specifyMethod(Thread& /*thread*/, QCallModule module, Token method, const uint8_t* arguments, int32_t length) {
  return tablesOf(module).intern(Table::MethodSpec, {method, blobOf(arguments, length)});
}

template <Table table>
Token tokenOfSignature(Thread& /*thread*/, QCallModule module, const uint8_t* signature, int32_t length) {
  return tablesOf(module).intern(table, {blobOf(signature, length)});
}

Token tokenOfString(Thread& /*thread*/, QCallModule module, const char16_t* text, int32_t length) {
  return tablesOf(module).addUserString({text, static_cast<size_t>(length)});
}

}  // namespace

void addReferences(EntryPoints& table) {
  table.qcall("ModuleBuilder_GetTypeRef", vm::guarded<&referToType>);
  table.qcall("ModuleBuilder_GetMemberRef", vm::guarded<&referToBuilder>);
  table.qcall("ModuleBuilder_GetMemberRefOfMethodInfo", vm::guarded<&referToMethod>);
  table.qcall("ModuleBuilder_GetMemberRefOfFieldInfo", vm::guarded<&referToField>);
  table.qcall("ModuleBuilder_GetMemberRefFromSignature", vm::guarded<&referBySignature>);
  table.qcall("ModuleBuilder_GetArrayMethodToken", vm::guarded<&referBySignature>);
  table.qcall("ModuleBuilder_GetTokenFromTypeSpec", vm::guarded<&tokenOfSignature<Table::TypeSpec>>);
  table.qcall("ModuleBuilder_GetStringConstant", vm::guarded<&tokenOfString>);
  table.qcall("TypeBuilder_GetTokenFromSig", vm::guarded<&tokenOfSignature<Table::StandAloneSig>>);
  table.qcall("TypeBuilder_DefineMethodSpec", vm::guarded<&specifyMethod>);
}

}  // namespace cilbridge::corelib
