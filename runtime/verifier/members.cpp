#include "runtime/verifier/members.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "metadata/arena.h"
#include "runtime/types/accessibility.h"

namespace cilbridge::verifier {

namespace {

bool holdsReferences(Type& type) {
  return kindOf(type) == Kind::Object || type.containsGenericParameters() || !type.pointerSlots().empty();
}

bool overlapsAnotherType(Field& field) {
  const uint32_t start = field.offset();
  const uint32_t end = start + field.type().size();
  const std::span<Field* const> fields = field.owner().fields();
  return std::any_of(fields.begin(), fields.end(), [&](Field* other) {
    if (other->isStatic() || (&other->type() == &field.type() && other->offset() == start)) return false;
    return other->offset() < end && start < other->offset() + other->type().size();
  });
}

template <class Map, class Compute>
auto remember(Map& map, const typename Map::key_type& key, Compute compute) {
  if (const auto known = map.find(key); known != map.end()) return known->second;
  return map.emplace(key, compute()).first->second;
}

}  // namespace

struct Members::KnownMethod {
  Contract contract;
  Type* lastUser = nullptr;  // a type that has been found to have access
};

struct Members::Caches {
  Arena arena;
  boost::unordered_flat_map<std::pair<types::Module*, uint32_t>, types::Member> definitions;
  boost::unordered_flat_map<Method*, KnownMethod*> methods;
  boost::unordered_flat_map<types::Module*, bool> hasRefSafetyRules;
  boost::unordered_flat_map<Field*, bool> isPunned;
  Method* lastMethod = nullptr;  // each call asks twice in a row
  KnownMethod* lastKnown = nullptr;
};

Members::Members() : caches_(std::make_unique<Caches>()) {}

Members::~Members() = default;

types::Member Members::resolve(Method& user, metadata::Token token) {
  types::Module* module = user.module();
  const auto lookUp = [&] { return module->resolveMemberUnchecked(token, user.genericContext()); };
  // The module itself remembers references, but searches for the owner of a definition.
  const bool isDefinition = token.table() == metadata::Table::MethodDef || token.table() == metadata::Table::Field;
  return isDefinition ? remember(caches_->definitions, {module, token.value}, lookUp) : lookUp();
}

Members::KnownMethod& Members::know(Method& method) {
  if (caches_->lastMethod == &method) return *caches_->lastKnown;
  caches_->lastKnown = remember(caches_->methods, &method, [&] {
    const bool hasRules =
        method.kind() != types::MethodKind::Defined ||
        remember(caches_->hasRefSafetyRules, method.module(), [&] { return hasRefSafetyRules(*method.module()); });
    return caches_->arena.make<KnownMethod>(readContract(method, hasRules, caches_->arena));
  });
  caches_->lastMethod = &method;
  return *caches_->lastKnown;
}

const Contract& Members::contractOf(Method& method) { return know(method).contract; }

bool Members::isAccessible(Method& user, Method& method) {
  Type*& lastUser = know(method).lastUser;
  if (lastUser != &user.owner() && !types::canAccess(user.owner(), method)) return false;
  lastUser = &user.owner();
  return true;
}

bool Members::isPunned(Field& field) {
  using metadata::TypeAttributes;
  return (field.owner().attributes() & TypeAttributes::kLayoutMask) == TypeAttributes::kExplicitLayout &&
         remember(caches_->isPunned, &field,
                  [&] { return holdsReferences(field.type()) && overlapsAnotherType(field); });
}

}  // namespace cilbridge::verifier
