#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "interop/remoting/rpc/call.h"

namespace cilbridge::rpc {

// The objects of ours that one peer holds, and how often it was sent each. Not thread-safe. A peer that breaks the
// protocol makes a method throw Failure.
class ExportTable {
 public:
  uint32_t add(const std::shared_ptr<Service>& service);
  void release(uint32_t id, uint64_t references);
  const std::shared_ptr<Service>& at(uint32_t id) const;

  bool contains(const Service& service) const { return ids_.contains(&service); }
  size_t size() const { return ids_.size(); }

 private:
  struct Export {
    std::shared_ptr<Service> service;  // null if the id is free
    uint64_t references = 0;
  };

  std::vector<Export> exports_;
  std::vector<uint32_t> freeIds_;
  std::unordered_map<const Service*, uint32_t> ids_;
};

}  // namespace cilbridge::rpc
