#pragma once

#include "interop/remoting/proxies/session.h"

// Managed exceptions on the wire. Every peer can read the reason, "Ns.Type: message". The rest is a detail of the
// failure, which Faults.cs writes and reads.
namespace cilbridge::remoting {

rpc::Failure describeException(vm::Thread& thread, gc::Object* exception);

// The exception that is described in the failure, or else one for its kind. Only a call has a session and a method.
gc::Object* exceptionFor(vm::Thread& thread, const rpc::Failure& failure, Session* session = nullptr,
                         types::Method* method = nullptr);

}  // namespace cilbridge::remoting
