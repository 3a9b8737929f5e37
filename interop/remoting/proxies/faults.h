#pragma once

#include "gc/object.h"
#include "interop/remoting/rpc/failure.h"
#include "runtime/types/module.h"
#include "runtime/vm/thread.h"

// Managed exceptions on the wire. Every peer can read the reason, "Ns.Type: message"; the rest is a detail of the
// failure.
namespace cilbridge::remoting {

rpc::Failure describeException(vm::Thread& thread, gc::Object* exception);

// The exception that a failure stands for: the one described in it, or else a RemoteException about `subject`. Its type
// is taken only from the framework, the assemblies of `contract` and those that they refer to, and none of that type's
// constructors runs. `library` is Cilbridge.dll.
gc::Object* rebuildException(vm::Thread& thread, const rpc::Failure& failure, std::string_view subject,
                             types::Type& contract, types::Module& library);

// A RemoteConnectionException or a RemoteException, by the kind of failure.
gc::Object* makeRemoteException(vm::Thread& thread, types::Module& library, const rpc::Failure& failure,
                                std::string_view subject = {});

}  // namespace cilbridge::remoting
