#include "interop/remoting/rpc/answer_table.h"

#include <fmt/core.h>

namespace cilbridge::rpc {

void AnswerTable::open(uint32_t questionId) {
  if (answers_.size() >= maxOpenAnswers_) {
    throw Failure(FailureKind::Overloaded, fmt::format("more than {} questions are unfinished", maxOpenAnswers_));
  }
  if (!answers_.try_emplace(questionId).second) failProtocol(fmt::format("question {} is in use", questionId));
}

void AnswerTable::markReturned(uint32_t questionId) {
  const auto found = answers_.find(questionId);
  if (found == answers_.end()) return;
  found->second.hasReturned = true;
  if (found->second.isFinished) answers_.erase(found);
}

void AnswerTable::finish(uint32_t questionId, bool releasesResult) {
  const auto found = answers_.find(questionId);
  if (found == answers_.end() || found->second.isFinished) {
    failProtocol(fmt::format("Finish for question {}, which is not open", questionId));
  }
  Answer& answer = found->second;
  answer.isFinished = true;
  if (releasesResult && answer.result) release(answer.exportId, 1);
  if (answer.hasReturned) answers_.erase(found);
}

uint32_t AnswerTable::answerWith(uint32_t questionId, const std::shared_ptr<Service>& service) {
  const auto [known, isNew] = exportIds_.try_emplace(service.get(), nextExportId_);
  if (isNew) exports_[nextExportId_++].service = service;
  const uint32_t exportId = known->second;
  ++exports_.at(exportId).references;
  answers_.at(questionId) = {.hasReturned = true, .result = service, .exportId = exportId};
  return exportId;
}

void AnswerTable::release(uint32_t exportId, uint64_t references) {
  const auto found = exports_.find(exportId);
  if (found == exports_.end() || found->second.references < references) {
    failProtocol(fmt::format("capability {} was released more often than it was sent", exportId));
  }
  found->second.references -= references;
  if (found->second.references == 0) {
    exportIds_.erase(found->second.service.get());
    exports_.erase(found);
  }
}

std::shared_ptr<Service> AnswerTable::resolve(wire::MessageTarget::Reader target) const {
  if (target.isImportedCap()) {
    const auto found = exports_.find(target.getImportedCap());
    if (found == exports_.end()) failProtocol(fmt::format("capability {} is not exported", target.getImportedCap()));
    return found->second.service;
  }
  if (!target.isPromisedAnswer()) failProtocol("a call has an unknown kind of target");
  const auto promise = target.getPromisedAnswer();
  const auto found = answers_.find(promise.getQuestionId());
  if (found == answers_.end() || found->second.isFinished) {
    failProtocol(fmt::format("a call is pipelined on question {}, which is not open", promise.getQuestionId()));
  }
  for (const auto step : promise.getTransform()) {
    if (!step.isNoop()) return nullptr;
  }
  return found->second.result;
}

}  // namespace cilbridge::rpc
