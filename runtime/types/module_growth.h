#pragma once

#include <mutex>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "metadata/image.h"
#include "runtime/types/module.h"

namespace cilbridge::types {

// What only a dynamic module has.
struct Module::Growth {
  template <class T>
  using ByToken = std::unordered_map<uint32_t, std::atomic<T*>>;

  std::mutex mutex;  // of the next two; nothing else is locked under it
  std::tuple<ByToken<Assembly>, ByToken<Type>, ByToken<const ResolvedReference>, ByToken<Method>> caches;
  std::unordered_set<uint32_t> finishedRows;

  std::unordered_map<Assembly*, metadata::Token> references;  // under the loader lock
  std::atomic<UnfinishedTypeHook*> hook{};
  // Owns the module's dynamic methods while <Module> is unfinished.
  std::atomic<Type*> emptyGlobalType{};
};

template <class T>
T& Module::entryFor(std::span<T> cache, metadata::Token token) const {
  if (token.row() - 1 < cache.size()) return cache[token.row() - 1];
  if (!isDynamic() || !image_->contains(token)) rejectToken(token, "row");
  const std::lock_guard lock(growth_->mutex);
  return std::get<std::unordered_map<uint32_t, T>>(growth_->caches)[token.value];
}

}  // namespace cilbridge::types
