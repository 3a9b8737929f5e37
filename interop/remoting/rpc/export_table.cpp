#include "interop/remoting/rpc/export_table.h"

#include "interop/remoting/rpc/protocol.h"

namespace cilbridge::rpc {

uint32_t ExportTable::add(const std::shared_ptr<Service>& service) {
  const auto [known, isNew] = ids_.try_emplace(service.get(), exports_.size());
  if (isNew && freeIds_.empty()) {
    exports_.emplace_back();
  } else if (isNew) {
    known->second = freeIds_.back();
    freeIds_.pop_back();
  }
  Export& entry = exports_[known->second];
  entry.service = service;
  ++entry.references;
  return known->second;
}

void ExportTable::release(uint32_t id, uint64_t references) {
  if (id >= exports_.size() || !exports_[id].service || exports_[id].references < references) {
    failProtocol(fmt::format("capability {} was released more often than it was sent", id));
  }
  Export& entry = exports_[id];
  entry.references -= references;
  if (entry.references != 0) return;
  ids_.erase(entry.service.get());
  entry.service.reset();
  freeIds_.push_back(id);
}

const std::shared_ptr<Service>& ExportTable::at(uint32_t id) const {
  if (id >= exports_.size() || !exports_[id].service) failProtocol(fmt::format("capability {} is not exported", id));
  return exports_[id].service;
}

}  // namespace cilbridge::rpc
