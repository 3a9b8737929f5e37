#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>

#include "interop/remoting/rpc/call.h"
#include "interop/remoting/rpc/protocol.h"

namespace cilbridge::rpc {

// What one peer holds of ours: rpc.capnp's answer and export tables. Not thread-safe. A peer that breaks the protocol
// makes a method throw Failure.
class AnswerTable {
 public:
  explicit AnswerTable(size_t maxOpenAnswers) : maxOpenAnswers_(maxOpenAnswers) {}

  void open(uint32_t questionId);
  void markReturned(uint32_t questionId);
  void finish(uint32_t questionId, bool releasesResult);

  // Makes the service the answer to an open question, and returns its export id.
  uint32_t answerWith(uint32_t questionId, const std::shared_ptr<Service>& service);
  void release(uint32_t exportId, uint64_t references);

  // Null if the target is part of an answer that holds no capability.
  std::shared_ptr<Service> resolve(wire::MessageTarget::Reader target) const;

 private:
  struct Answer {
    bool hasReturned = false;
    bool isFinished = false;
    std::shared_ptr<Service> result;  // pipelined calls reach it even after its export is released
    uint32_t exportId = 0;
  };
  struct Export {
    std::shared_ptr<Service> service;
    uint64_t references = 0;
  };

  size_t maxOpenAnswers_;
  std::unordered_map<uint32_t, Answer> answers_;
  std::unordered_map<uint32_t, Export> exports_;
  std::unordered_map<const Service*, uint32_t> exportIds_;
  uint32_t nextExportId_ = 0;
};

}  // namespace cilbridge::rpc
