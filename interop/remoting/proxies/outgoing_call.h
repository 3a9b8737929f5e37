#pragma once

#include <cstdint>

#include "interop/remoting/rpc/call.h"
#include "runtime/types/method.h"
#include "runtime/vm/thread.h"

namespace cilbridge::remoting {

// A thread's part in a chain of calls that wait for each other, across processes.
class Chain {
 public:
  // The chain of the call that the thread is serving, or else a new one.
  uint64_t forCall() { return served != 0 ? served : ++lastStarted_; }

  uint64_t served = 0;

 private:
  uint64_t lastStarted_ = rpc::randomChain();
};

// The body of every proxy's method. `values` are numbered as in MethodPlan, and are variables of the calling stub.
void callRemotely(vm::Thread& thread, gc::Object* proxy, types::Method* method, void** values);

}  // namespace cilbridge::remoting
