#include "cls-checker/rules/rules.h"

namespace cilbridge::cls {
namespace {

using metadata::FieldAttributes;

bool canUnderlieEnum(ElementType element) {
  using enum ElementType;
  return element == U1 || element == I2 || element == I4 || element == I8;
}

// II.22.9 has no constant of a native integer, and writes every null as a Class.
bool isStoredAs(const Type& type, ElementType stored) {
  using enum ElementType;
  switch (stored) {
    case Class: return type.element != ValueType && (type.element < Boolean || type.element > R8);
    case I4: return type.element == I4 || type.element == I;
    case U4: return type.element == U4 || type.element == U;
    default: return type.element == stored;
  }
}

}  // namespace

void checkEnum(Context& context, const Definition& type) {
  const Item item = Item::ofType(type);
  size_t instanceFields = 0;
  for (const Token field : context.image().fieldsOf(type.token)) {
    const metadata::FieldRow row = context.image().field(field);
    if ((row.flags & FieldAttributes::kStatic) != 0) continue;
    ++instanceFields;
    const Type& underlying = *context.types().ofField(context.library(), row.signature).plain;
    if (!canUnderlieEnum(underlying.element)) {
      context.report(Rule::EnumShape, item, "Its underlying type is " + spell(underlying, item));
    }
    if (row.name != "value__") {
      context.report(Rule::EnumShape, item, fmt::format("Its instance field is called '{}'", row.name));
    } else if ((row.flags & FieldAttributes::kRtSpecialName) == 0) {
      context.report(Rule::EnumShape, item, "Its field value__ is not marked rtspecialname");
    }
  }
  if (instanceFields != 1)
    context.report(Rule::EnumShape, item, fmt::format("It has {} instance fields", instanceFields));
}

void checkLiteral(Context& context, const Item& field) {
  if ((field.flags & FieldAttributes::kLiteral) == 0) return;
  const Type* type = context.typeOf(field).plain;
  if (field.type->isEnum && type->definition != field.type) {
    context.report(Rule::EnumConstants, field, fmt::format("Its type is {}, not the enum", spell(*type, field)));
  }
  const std::optional<metadata::ConstantRow> constant = context.image().constantOf(field.token);
  if (!constant) return context.report(Rule::LiteralTypes, field, "It is a literal with no value");
  if (type->isNamed() && !context.need(*type->definition, field)) return;
  if (type->isNamed() && type->definition->isEnum) type = context.types().underlyingType(*type->definition);
  if (type == nullptr || isStoredAs(*type, constant->type)) return;

  const bool isScalar = constant->type >= ElementType::Boolean && constant->type <= ElementType::String;
  context.report(Rule::LiteralTypes, field,
                 fmt::format("Its value is stored as {}, not as {}",
                             isScalar ? spell(Type{constant->type}, field) : "a null reference", spell(*type, field)));
}

}  // namespace cilbridge::cls
