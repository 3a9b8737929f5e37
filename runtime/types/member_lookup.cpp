#include "runtime/types/member_lookup.h"

#include "metadata/image.h"
#include "runtime/types/field.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/method.h"
#include "runtime/types/signature_matching.h"

namespace cilbridge::types {

using metadata::Token;

namespace {

// A reference spells its signature in terms of its parent's generic definition, so the search runs over that
// definition and its base types. Each `level` is one of those.

Field* lookUpField(Type& parent, std::string_view name, const SignatureView& wanted) {
  for (Type* level = &parent.definition(); level != nullptr; level = level->baseType()) {
    if (level->token().table() != metadata::Table::TypeDef) continue;
    const metadata::Image& image = level->module()->image();
    for (const Token token : image.fieldsOf(level->token())) {
      const metadata::FieldRow row = image.field(token);
      if (row.name == name && fieldSignaturesMatch(wanted, viewIn(*level, row.signature))) {
        return &parent.ancestorDefinedBy(level->definition())->field(token);
      }
    }
  }
  return nullptr;
}

Method* lookUpDefinedMethod(Type& parent, std::string_view name, const SignatureView& wanted) {
  const bool isInherited = name != ".ctor" && name != ".cctor";
  for (Type* level = &parent.definition(); level != nullptr; level = isInherited ? level->baseType() : nullptr) {
    if (level->token().table() != metadata::Table::TypeDef) continue;
    const metadata::Image& image = level->module()->image();
    for (const Token token : image.methodsOf(level->token())) {
      const metadata::MethodDefRow row = image.methodDef(token);
      if (row.name == name && methodSignaturesMatch(wanted, viewIn(*level, row.signature))) {
        return &parent.ancestorDefinedBy(level->definition())->method(token);
      }
    }
  }
  return nullptr;
}

}  // namespace

Member lookUpMember(Type& parent, std::string_view name, Module& referrer, metadata::Blob signature) {
  const SignatureView wanted{&referrer, signature, parent.definition().typeArguments()};
  metadata::SignatureReader reader = referrer.image().signatureReader(signature);
  if (reader.peekConvention() == metadata::CallingConvention::Field) {
    Field* field = lookUpField(parent, name, wanted);
    if (field == nullptr) failMissingField(parent, name);
    return field;
  }
  // An array's own methods differ in name or in the number of parameters.
  Method* method = parent.isArray() ? parent.findMethod(name, reader.readMethodHeader().parameterCount) : nullptr;
  if (method == nullptr) method = lookUpDefinedMethod(parent, name, wanted);
  if (method == nullptr) failMissingMethod(parent, name, referrer, signature);
  return method;
}

}  // namespace cilbridge::types
