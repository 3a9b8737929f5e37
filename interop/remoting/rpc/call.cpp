#include "interop/remoting/rpc/call.h"

#include <random>

#include "interop/remoting/rpc/client.h"
#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {

uint64_t randomChain() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(0, INT64_MAX)(device);
}

const encoding::Decoder& Received::decoder() const { return message->decoder(); }

const Capability& Received::capability(uint32_t index) const {
  if (index >= capabilities.size() || (!capabilities[index].local && !capabilities[index].remote)) {
    encoding::failData("the message has no capability {}", index);
  }
  return capabilities[index];
}

void Call::reply(Payload results) {
  try {
    connection_->answer(*this, std::move(results), nullptr);
  } catch (const Failure& failure) {
    fail(failure);
  }
}

void Call::fail(const Failure& failure) { connection_->answer(*this, {}, &failure); }

void Call::whenCancelled(Task task) { connection_->whenCancelled(*this, std::move(task)); }

Import::~Import() { connection_->releaseImport(id_, references_); }

Asked Import::ask(Request request) { return connection_->ask(id_, std::move(request)); }

Received Import::await(const Asked& asked) { return connection_->await(*asked.question); }

void Import::cancel(uint64_t handle) { connection_->cancel(handle); }

void Import::disconnect() { rpc::disconnect(connection_); }

}  // namespace cilbridge::rpc
