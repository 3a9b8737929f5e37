#pragma once

#include "interop/remoting/proxies/session.h"

namespace cilbridge::remoting {

class IncomingCall;

// Runs the method and answers the call, at once or when the task that it returns has ended.
void serveCall(vm::Thread& thread, ServedObject& target, const std::shared_ptr<rpc::Call>& call,
               const MethodPlan& plan);

// For the continuation of such a task.
void finishCall(vm::Thread& thread, IncomingCall* call, gc::Object* task);

}  // namespace cilbridge::remoting
