#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "interop/remoting/rpc/socket.h"

struct ssl_st;
struct ssl_ctx_st;
struct bio_st;

namespace cilbridge::rpc {

struct OpenSsl;

// One side's certificates, for TLS 1.3. Making one loads OpenSSL, which no other part of a run pays for.
class TlsContext {
 public:
  enum class Role : uint8_t { Client, Server };

  TlsContext(Role role, const Credentials& credentials);  // throws AddressError at a file that will not do

 private:
  friend class TlsSession;

  std::shared_ptr<const OpenSsl> ssl_;
  std::shared_ptr<ssl_ctx_st> context_;
};

// Encrypts a socket. OpenSSL works on buffers here, so one thread can wait to receive while another sends. The methods
// are Socket's, and throw Failure.
class TlsSession {
 public:
  // Does the handshake. A client gives the host that the server's certificate must name; a server gives none.
  TlsSession(const TlsContext& context, const Socket& socket, const std::string& host, Clock::time_point deadline);

  size_t receive(const Socket& socket, std::span<std::byte> space, Clock::time_point deadline);
  size_t send(const Socket& socket, std::span<iovec> pieces);
  bool drain(const Socket& socket);  // sends what is encrypted already; returns whether all of it went
  bool hasReceived();                // bytes that have left the socket, but not this

 private:
  void shakeHands(const Socket& socket, Clock::time_point deadline);
  bool feed(const Socket& socket, Clock::time_point deadline);
  void takeEncrypted();
  std::string lastError() const;

  std::shared_ptr<const OpenSsl> ssl_;
  std::mutex mutex_;
  std::shared_ptr<ssl_st> session_;
  bio_st* incoming_;  // the session owns both
  bio_st* outgoing_;
  std::vector<std::byte> unsent_;
};

}  // namespace cilbridge::rpc
