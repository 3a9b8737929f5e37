#pragma once

#include "interop/remoting/rpc/address.h"
#include "interop/remoting/rpc/call.h"

namespace cilbridge::rpc {

class Reactor;

// The object that a server serves. The connection lasts while either side holds an object of the other's, and is never
// made again. Throws AddressError and Failure.
std::shared_ptr<Import> connect(Reactor& reactor, const Address& address, const Credentials& credentials = {},
                                const Limits& limits = {});

// For one that must end before its reactor does, whoever still holds its objects.
void disconnect(const std::weak_ptr<Connection>& connection);

}  // namespace cilbridge::rpc
