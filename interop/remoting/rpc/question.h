#pragma once

#include <condition_variable>
#include <optional>

#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {

// An entry of the question table, on the stack of the thread that asks. The connection's lock guards its fields.
class Connection::Question {
 public:
  enum class Kind : uint8_t { Bootstrap, Call };

  Question(Connection& connection, Kind kind);
  Question(const Question&) = delete;
  Question& operator=(const Question&) = delete;
  ~Question();

  bool isSettled() const { return response || failure; }

  Connection& connection;
  const Kind kind;
  uint32_t id = 0;
  bool isAsleep = false;
  std::condition_variable wakeUp;
  std::optional<Response> response;
  std::optional<Failure> failure;
  uint32_t importId = 0;  // the answer to Bootstrap
};

}  // namespace cilbridge::rpc
