#include "cls-checker/rules/context.h"

#include "metadata/error.h"

namespace cilbridge::cls {

Context::Context(findings::Subject& subject) : subject_(subject), libraries_(subject) {}

const Members& Context::membersOf(const Definition& type) { return members_.try_emplace(&type, type).first->second; }

const Type& Context::typeOf(const Item& member) {
  if (member.kind == ItemKind::Event) {
    const Token handler = image().event(member.token).eventType;
    return handler.isNil() ? types_.intern({ElementType::Void}) : types_.ofToken(library(), handler);
  }
  if (member.kind == ItemKind::Field) return types_.ofField(library(), member.signature);
  return types_.ofSignature(library(), member.signature);
}

const Type& Context::signatureOf(const Accessor& method) { return types_.ofSignature(library(), method.row.signature); }

bool Context::need(const Definition& type, const Item& user) {
  if (!type.isMissing()) return true;
  findings::Finding finding{.code = std::string(kUnresolvedCode), .level = findings::Level::Error, .token = user.token};
  finding.subject = type.isAssemblyMissing ? "assembly " + type.missingFrom : dottedName(type);
  if (!reportedMissing_.insert(finding.subject).second) return false;
  finding.message = fmt::format(
      "{}, so nothing that depends on it can be judged. It is first needed for {}, by {}.",
      type.isAssemblyMissing ? "It was not found or cannot be read" : "It is not in assembly " + type.missingFrom,
      dottedName(type), describe(user));
  finding.fix = fmt::format("Pass --reference with {}{}.dll, or with a folder or package that holds it.",
                            type.isAssemblyMissing ? "" : "the right version of ", type.missingFrom);
  finding.details = {{"rule", 0}, {"symbol", dottedName(user)}, {"reference", type.missingFrom}};
  subject_.report(std::move(finding));
  return false;
}

std::optional<bool> Context::derivesFromSystem(const Type& type, std::string_view name, const Item& user) {
  for (const Type* ancestor : types_.ancestry(type)) {
    if (ancestor->definition->isSystem(name)) return true;
    if (!need(*ancestor->definition, user)) return std::nullopt;
  }
  return false;
}

void Context::reportInCode(Rule rule, const Item& item, const std::string& fault, Token method, uint32_t offset) {
  if (!item.token.isNil() && !reported_.emplace(item.token.value, fault).second) return;
  const RuleText& text = textOf(rule);
  subject_.report({.code = codeOf(rule),
                   .subject = describe(item),
                   .message = fmt::format("{}. {}", fault, text.harm),
                   .fix = std::string(text.fix),
                   .details = {{"rule", static_cast<int64_t>(rule)}, {"symbol", dottedName(item)}},
                   .token = method,
                   .offset = offset});
}

}  // namespace cilbridge::cls
