#include "runtime/types/store.h"

#include <algorithm>
#include <bit>

#include "runtime/types/type_system.h"

namespace cilbridge::types {

bool Store::Key::operator==(const Key& other) const {
  return family == other.family && detail == other.detail && head == other.head &&
         std::equal(list.begin(), list.end(), other.list.begin(), other.list.end());
}

size_t Store::Hash::operator()(const Key& key) const {
  constexpr size_t kGoldenRatio = 0x9E3779B97F4A7C15;
  constexpr int kRotation = 23;
  size_t hash = (reinterpret_cast<uintptr_t>(key.head) + key.detail) * kGoldenRatio;
  for (const Type* type : key.list)
    hash = (std::rotl(hash, kRotation) ^ reinterpret_cast<uintptr_t>(type)) * kGoldenRatio;
  return hash;
}

void* Store::find(const Key& key) const {
  const auto found = table_.find(key);
  return found == table_.end() ? nullptr : found->second;
}

void Store::insert(const Key& key, void* value) { table_.emplace(key, value); }

LoadContext& shortestLived(LoadContext& context, TypeList types) {
  LoadContext* shortest = &context;
  for (const Type* type : types) {
    if (shortest->outlives(type->loadContext())) shortest = &type->loadContext();
  }
  shortest->dependOn(context);
  for (const Type* type : types) shortest->dependOn(type->loadContext());
  return *shortest;
}

LoadContext& shortestLived(const Signature& signature) {
  return shortestLived(signature.returnType->loadContext(), signature.parameters);
}

}  // namespace cilbridge::types
