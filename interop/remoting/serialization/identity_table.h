#pragma once

#include <algorithm>
#include <utility>

#include "interop/remoting/serialization/object_list.h"
#include "interop/remoting/serialization/recycled.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {

// Finds an object's number by its identity hash, which outlasts a collection as its address does not. Most objects are
// met only once, and a filter that is small enough to stay in the cache says so without waiting for the table.
class IdentityTable {
 public:
  explicit IdentityTable(vm::Thread& thread) : entries_(thread), chains_(thread), filter_(thread) {}

  static uint32_t hashOf(vm::Thread& thread, gc::Object* object) {
    const uint32_t known = vm::hashWordOf(object).load(std::memory_order_relaxed);
    return known != 0 ? known : static_cast<uint32_t>(vm::identityHashOf(thread, object));
  }

  // Zero if it has not been added.
  uint32_t find(uint32_t hash, const ObjectList& objects, const gc::Object* object) const {
    if (entries_.empty() || (filter_[bucketOf(hash)] & markOf(hash)) != markOf(hash)) return 0;
    for (uint32_t at = chains_[bucketOf(hash)]; at != 0; at = entries_[at - 1].next) {
      const Entry& entry = entries_[at - 1];
      if (entry.hash == hash && objects[entry.number] == object) return entry.number;
    }
    return 0;
  }

  void add(uint32_t hash, uint32_t number) {
    if (entries_.size() == chains_.size()) grow();
    entries_.push_back({hash, number, 0});
    link(static_cast<uint32_t>(entries_.size()));
  }

 private:
  struct Entry {
    uint32_t hash;
    uint32_t number;
    uint32_t next;  // counted from 1, as the heads of the chains are
  };

  // Two of a bucket's sixteen bits.
  static uint16_t markOf(uint32_t hash) {
    const uint32_t mixed = hash * 0x9E3779B1;
    return 1U << (mixed >> 28) | 1U << (mixed >> 24 & 15);
  }

  size_t bucketOf(uint32_t hash) const { return hash & (chains_.size() - 1); }

  void link(uint32_t at) {
    Entry& entry = entries_[at - 1];
    entry.next = std::exchange(chains_[bucketOf(entry.hash)], at);
    filter_[bucketOf(entry.hash)] |= markOf(entry.hash);
  }

  void grow() {
    constexpr size_t kFirstSize = 8;
    constexpr size_t kGrowth = 8;
    constexpr size_t kLargeSize = 1 << 15;
    const size_t size = std::max(kFirstSize, chains_.size() * (chains_.size() < kLargeSize ? kGrowth : 2));
    chains_.assign(size, 0);
    filter_.assign(size, 0);
    for (uint32_t at = 1; at <= entries_.size(); ++at) link(at);
  }

  Recycled<Entry> entries_;
  Recycled<uint32_t> chains_;
  Recycled<uint16_t> filter_;
};

}  // namespace cilbridge::remoting
