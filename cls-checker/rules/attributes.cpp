#include <algorithm>

#include "cls-checker/rules/rules.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"

namespace cilbridge::cls {
namespace {

bool isPermittedScalar(ElementType element) {
  using enum ElementType;
  return element >= Boolean && element <= String && element != I1 && element != U2 && element != U4 && element != U8;
}

// An `object` or a type parameter is judged by the value that it is given.
bool isPermittedParameter(Context& context, const Type& type, const Item& user) {
  if (!type.isNamed()) return isPermittedScalar(type.element) || type.isObject() || type.element == ElementType::Var;
  const Definition& definition = *type.definition;
  return definition.isSystem("Type") || !context.need(definition, user) ||
         (definition.isEnum && definition.isCompliant);
}

// One attribute on one item.
class AppliedAttribute {
 public:
  AppliedAttribute(Context& context, const Item& item, Token attribute)
      : context_(context), item_(item), attribute_(attribute) {}

  void check() {
    // Compilers write these for their own use, and no consumer's source has to.
    if (metadata::attributeTypeName(context_.image(), attribute_).typeNamespace == "System.Runtime.CompilerServices")
      return;
    type_ = &context_.types().ofToken(context_.library(), metadata::attributeType(context_.image(), attribute_));
    if (!context_.derivesFromSystem(*type_, "Attribute", item_).value_or(true)) {
      report(Rule::AttributeBase, "does not derive from System.Attribute");
    }
    const std::optional<metadata::AttributeArguments> arguments = readArguments();
    if (!arguments) return;
    for (const metadata::AttributeValue& value : arguments->fixed) checkArgument(value.type);
    for (const metadata::NamedArgument& named : arguments->named) checkArgument(named.value.type);
  }

 private:
  void report(Rule rule, std::string_view fault) {
    context_.report(rule, item_, fmt::format("Its attribute {} {}", spell(*type_, item_), fault));
  }

  const Definition& enumOf(const metadata::EnumReference& reference) {
    return reference.token.isNil() ? context_.libraries().findByReflectionName(reference.name)
                                   : context_.library().definition(reference.token);
  }

  std::optional<metadata::AttributeArguments> readArguments() {
    bool lacksEnum = false;  // Its size is unknown, and with it where the next argument starts.
    const auto resolveEnum = [&](const metadata::EnumReference& reference) {
      const Definition& type = enumOf(reference);
      lacksEnum = !context_.need(type, item_);
      const Type* underlying = type.isEnum ? context_.types().underlyingType(type) : nullptr;
      return underlying != nullptr ? underlying->element : ElementType::End;
    };
    try {
      return metadata::readAttributeArguments(context_.image(), attribute_, resolveEnum);
    } catch (const Error&) {
      if (!lacksEnum) report(Rule::AttributeArguments, "has arguments that cannot be decoded");
      return std::nullopt;
    }
  }

  void checkArgument(const metadata::AttributeArgumentType& type) {
    if (type.isArray) return report(Rule::AttributeArguments, "is given an array");
    if (type.enumType.isSet()) {
      const Definition& definition = enumOf(type.enumType);
      if (isPermittedScalar(type.element) && (definition.isCompliant || !definition.isVisible)) return;
      report(Rule::AttributeArguments, "is given a value of the non-compliant enum " + dottedName(definition));
    } else if (type.element != ElementType::Class && !isPermittedScalar(type.element)) {
      report(Rule::AttributeArguments, "is given a value of type " + spell(Type{type.element}, item_));
    }
  }

  Context& context_;
  const Item& item_;
  Token attribute_;
  const Type* type_ = nullptr;
};

}  // namespace

void checkAttributeClass(Context& context, const Definition& type) {
  const Item item = Item::ofType(type);
  if (!context.derivesFromSystem(context.types().ownInstance(type), "Attribute", item).value_or(false)) return;
  const auto isPermitted = [&](const Type* parameter) { return isPermittedParameter(context, *parameter, item); };
  bool hasConstructor = false;
  for (const Item& member : context.membersOf(type).items()) {
    if (!member.isConstructor()) continue;
    hasConstructor = true;
    const TypeList parameters = context.typeOf(member).plain->parameters();
    if (member.isCompliant && std::all_of(parameters.begin(), parameters.end(), isPermitted)) return;
  }
  if (hasConstructor) {
    context.report(Rule::AttributeArguments, item, "No constructor of this attribute takes only permitted types");
  }
}

void checkAppliedAttributes(Context& context, const Item& item) {
  const auto checkAllOn = [&](Token parent) {
    for (const Token attribute : context.image().customAttributesOf(parent)) {
      AppliedAttribute(context, item, attribute).check();
    }
  };
  checkAllOn(item.token);
  for (const Accessor& accessor : item.accessors) {
    if (accessor.isVisible()) checkAllOn(accessor.token);
  }
}

}  // namespace cilbridge::cls
