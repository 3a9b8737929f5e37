#include "interop/remoting/rpc/call.h"

#include "interop/remoting/rpc/protocol.h"

namespace cilbridge::rpc {

Request::Request(MethodId method) : message_(kFirstSegmentWords) {
  auto call = message_.initRoot<wire::Message>().initCall();
  call.setInterfaceId(method.interfaceId);
  call.setMethodId(method.ordinal);
  call.initTarget();  // now, to keep it in the first segment
  call.initParams();
}

capnp::AnyPointer::Builder Request::params() {
  return message_.getRoot<wire::Message>().getCall().getParams().getContent();
}

}  // namespace cilbridge::rpc
