#include <string>

#include "metadata/image.h"
#include "runtime/types/field.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/method.h"
#include "runtime/types/name_index.h"

namespace cilbridge::types {

namespace {

// A name can double in length with each level of nesting.
constexpr size_t kMaxNameLength = size_t{1} << 20U;

void appendName(std::string& text, const Type& type);

void appendNames(std::string& text, TypeList types, std::string_view separator) {
  for (size_t i = 0; i < types.size(); ++i) {
    if (i != 0) text += separator;
    appendName(text, *types[i]);
  }
}

void appendDefinitionName(std::string& text, const metadata::Image& image, metadata::Token token) {
  const metadata::TypeDefRow row = image.typeDef(token);
  if (isNested(row.flags)) {
    appendDefinitionName(text, image, image.enclosingTypeOf(token));
    text += '+';
  }
  text += qualifiedName(row.typeNamespace, row.name);
}

void appendName(std::string& text, const Type& type) {
  if (text.size() > kMaxNameLength) {
    text += "...";
  } else if (type.isGenericParameter()) {
    text += type.name();
  } else if (const Type* element = type.element()) {
    appendName(text, *element);
    text += type.name().substr(element->name().size());
  } else if (type.kind() == TypeKind::FunctionPointer) {
    appendName(text, *type.pointedSignature().returnType);
    text += '(';
    appendNames(text, type.pointedSignature().parameters, ", ");
    text += ')';
  } else {
    appendDefinitionName(text, type.module()->image(), type.token());
    if (type.typeArguments().empty()) return;
    text += '[';
    appendNames(text, type.typeArguments(), ",");
    text += ']';
  }
}

}  // namespace

std::string Type::displayName() const {
  std::string text;
  appendName(text, *this);
  return text;
}

std::string Field::displayName() const { return owner_->displayName().append("::").append(name_); }

std::string Method::displayName() {  // NOLINT(readability-make-member-function-const)
  return owner_->displayName().append("::").append(name_);
}

}  // namespace cilbridge::types
