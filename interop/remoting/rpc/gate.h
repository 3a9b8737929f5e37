#pragma once

#include <atomic>
#include <string>

#include "interop/remoting/rpc/call.h"

namespace cilbridge::rpc {

// The bootstrap object of a TCP or TLS connection. A stock client can use it too: see kGateInterfaceId.
class Gate final : public Service {
 public:
  // With no token it lets everyone in: TLS has checked their certificates.
  Gate(std::string token, std::shared_ptr<Service> service, const Limits& limits)
      : token_(std::move(token)), service_(std::move(service)), limits_(limits) {}

  void dispatch(const std::shared_ptr<Call>& call) override;
  bool isOpen() const { return isOpen_; }

  static std::shared_ptr<Import> enter(Import& gate, const std::string& token, const Limits& limits);  // throws Failure

 private:
  const std::string token_;
  const std::shared_ptr<Service> service_;
  const Limits limits_;
  std::atomic<bool> isOpen_ = false;
};

}  // namespace cilbridge::rpc
