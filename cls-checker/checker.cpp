#include "cls-checker/checker.h"

#include "cls-checker/rules/rules.h"

namespace cilbridge::cls {
namespace {

constexpr Token kGlobalType(Table::TypeDef, 1);

bool isDelegate(Context& context, const Definition& type) {
  const Type* base = context.types().baseOf(context.types().ownInstance(type));
  return base != nullptr && base->isNamed() && base->definition->isSystem("MulticastDelegate");
}

void checkMember(Context& context, const Item& member) {
  checkSignature(context, member);
  checkAppliedAttributes(context, member);
  checkBodies(context, member);
  switch (member.kind) {
    case ItemKind::Field: return checkLiteral(context, member);
    case ItemKind::Property: return checkProperty(context, member);
    case ItemKind::Event: return checkEvent(context, member);
    default: return checkConstraintTypes(context, member);
  }
}

void checkCompliantType(Context& context, const Definition& type) {
  checkSupertypes(context, type);
  checkGenericType(context, type);
  checkAttributeClass(context, type);
  checkAppliedAttributes(context, Item::ofType(type));
  if (type.isEnum) checkEnum(context, type);
  checkMemberNames(context, type);
  checkOverloads(context, type);
  checkOverrides(context, type);

  const bool repeatsInvoke = isDelegate(context, type);
  for (const Item& member : context.membersOf(type).items()) {
    if (member.kind == ItemKind::Type) continue;  // It has its own turn.
    if (repeatsInvoke && (member.name == "BeginInvoke" || member.name == "EndInvoke")) continue;
    checkBurdenOnImplementers(context, member);
    if (member.isCompliant) checkMember(context, member);
  }
}

void checkNonCompliantType(Context& context, const Definition& type) {
  for (const Item& member : context.membersOf(type).items()) {
    if (!member.mark.value_or(false)) continue;
    context.report(Rule::NoOptingBackIn, member, "It is marked CLSCompliant(true) inside a type that is not compliant");
  }
}

void checkGlobals(Context& context, const Definition& globalType) {
  for (const Item& member : context.membersOf(globalType).items()) {
    if (!member.isCompliant || member.access != Access::Public || member.kind == ItemKind::Type) continue;
    context.report(Rule::NoGlobals, member, fmt::format("This {} belongs to no type", spell(member.kind)));
  }
}

void checkManifest(Context& context) {
  Library& library = context.library();
  if (!library.mark()) {
    context.note("it has no CLSCompliant mark, and was checked as though it had [assembly: CLSCompliant(true)]");
  } else if (!library.isCompliant()) {
    return context.note("it is marked CLSCompliant(false), so only the types marked true were checked");
  }
  if (!context.image().isAssembly()) return;
  checkAppliedAttributes(context, {ItemKind::Assembly, library.name(), nullptr, {Table::Assembly, 1}});
  for (const Token file : context.image().rows(Table::File)) {
    const metadata::FileRow row = context.image().file(file);
    if ((row.flags & metadata::FileAttributes::kContainsNoMetadata) != 0) continue;
    context.note(fmt::format("its module {} is checked only if it is named as well", row.name));
  }
}

}  // namespace

void checkAssembly(findings::Subject& subject) {
  Context context(subject);
  checkManifest(context);
  std::vector<const Definition*> topLevel;
  for (const Token token : context.image().rows(Table::TypeDef)) {
    const Definition& type = context.library().definition(token);
    if (token == kGlobalType) checkGlobals(context, type);
    if (token == kGlobalType || !type.isVisible || type.isUnspeakable) continue;
    if (type.isCompliant) {
      checkCompliantType(context, type);
      if (type.enclosing == nullptr) topLevel.push_back(&type);
    } else {
      checkNonCompliantType(context, type);
    }
  }
  checkTopLevelNames(context, topLevel);
}

}  // namespace cilbridge::cls
