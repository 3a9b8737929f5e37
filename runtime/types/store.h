#pragma once

#include <cstdint>
#include <unordered_map>

#include "metadata/arena.h"
#include "runtime/types/signature.h"
#include "runtime/types/type.h"

namespace cilbridge::types {

// A load context's memory, and its table of the things that exist only once. Guarded by the loader lock.
class Store {
 public:
  enum class Family : uint8_t { Instantiation, Array, FunctionPointer, Signature, Locals };

  // What a thing is made of.
  struct Key {
    Family family;
    uint32_t detail;
    const void* head;
    TypeList list;

    bool operator==(const Key& other) const;
  };

  Arena& arena() { return arena_; }

  // The T for this key. The first time, `make` supplies it from a lasting copy of the key's list.
  template <class T, class Make>
  T& intern(Key key, const Make& make) {
    if (void* known = find(key)) return *static_cast<T*>(known);
    key.list = arena_.copy(key.list);
    T& made = make(key.list);
    insert(key, &made);
    return made;
  }

 private:
  struct Hash {
    size_t operator()(const Key& key) const;
  };

  void* find(const Key& key) const;
  void insert(const Key& key, void* value);

  Arena arena_;
  std::unordered_map<Key, void*, Hash> table_;
};

// The context that must own something made of these. From here on it depends on the others.
LoadContext& shortestLived(LoadContext& context, TypeList types);
LoadContext& shortestLived(const Signature& signature);

}  // namespace cilbridge::types
