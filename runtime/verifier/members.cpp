#include "runtime/verifier/members.h"

#include <algorithm>
#include <array>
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

// A value for each row of any module's tables, zero at first. Code names rows that lie close together, so pages of
// them stay in the processor's cache where the entries of one large hash table would not.
template <class T>
class RowMap {
 public:
  explicit RowMap(Arena& arena) : arena_(arena) {}

  T& at(types::Module* module, metadata::Token token) {
    Page* page = remember(pages_, {module, token.value / kPageSize}, [&] { return arena_.make<Page>(); });
    return (*page)[token.value % kPageSize];
  }

 private:
  static constexpr uint32_t kPageSize = 64;
  using Page = std::array<T, kPageSize>;
  using Key = std::pair<types::Module*, uint32_t>;
  struct Hash {
    size_t operator()(const Key& key) const { return std::hash<types::Module*>()(key.first) + key.second; }
  };

  Arena& arena_;
  boost::unordered_flat_map<Key, Page*, Hash> pages_;
};

template <class T, class Compute>
T* fill(T*& slot, Compute compute) {
  if (slot == nullptr) slot = compute();
  return slot;
}

}  // namespace

struct Members::KnownMethod {
  Contract contract;
  Type* lastUser = nullptr;  // a type that has been found to have access
};

struct Members::Caches {
  struct MethodDef {
    Method* method = nullptr;
    KnownMethod* known = nullptr;
  };

  Arena arena;
  RowMap<MethodDef> methodDefs{arena};
  RowMap<Field*> fieldDefs{arena};
  boost::unordered_flat_map<Method*, KnownMethod*> otherMethods;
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
  switch (token.table()) {
    case metadata::Table::MethodDef: {
      Caches::MethodDef& row = caches_->methodDefs.at(module, token);
      __builtin_prefetch(row.known);  // the caller reads the method, and then this
      return fill(row.method, [&] { return std::get<Method*>(lookUp()); });
    }
    case metadata::Table::Field:
      return fill(caches_->fieldDefs.at(module, token), [&] { return std::get<Field*>(lookUp()); });
    default: return lookUp();
  }
}

Members::KnownMethod& Members::know(Method& method) {
  if (caches_->lastMethod == &method) return *caches_->lastKnown;
  const auto learn = [&] {
    const bool hasRules =
        method.kind() != types::MethodKind::Defined ||
        remember(caches_->hasRefSafetyRules, method.module(), [&] { return hasRefSafetyRules(*method.module()); });
    return caches_->arena.make<KnownMethod>(readContract(method, hasRules, caches_->arena));
  };
  const bool isDefinition = method.kind() == types::MethodKind::Defined && &method.definition() == &method;
  caches_->lastKnown = isDefinition ? fill(caches_->methodDefs.at(method.module(), method.token()).known, learn)
                                    : remember(caches_->otherMethods, &method, learn);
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
