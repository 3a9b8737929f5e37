#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "interop/remoting/rpc/address.h"
#include "interop/remoting/rpc/limits.h"

namespace cilbridge::rpc {

// Owns a stream socket's descriptor. What fails throws Failure.
class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&&) = delete;
  ~Socket();

  static Socket connect(const Address& address, std::chrono::milliseconds timeout);

  int descriptor() const { return descriptor_; }
  // Returns 0 if the deadline came first, which it may overshoot by a few milliseconds.
  size_t receive(std::span<std::byte> space, Clock::time_point deadline) const;
  size_t send(std::span<iovec> pieces) const;  // as much as needs no waiting
  // False if the deadline came first. A socket that is shut down is ready.
  bool awaitReadable(Clock::time_point deadline) const;
  bool awaitWritable(Clock::time_point deadline) const;
  // Wakes all who wait on it. The descriptor stays open, so that none of them meets a reused number.
  void shutDown() const;

 private:
  int descriptor_;
};

// A listening socket. A Unix one admits only its owner, and plain TCP only loopback: any other throws AddressError.
class Listener {
 public:
  // Replaces a Unix socket on which nobody listens, and nothing else. Throws Failure.
  explicit Listener(const Address& address);
  Listener(Socket inherited, bool usesTls);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { close(); }

  // What systemd has passed to this process, if anything.
  static std::optional<Socket> inheritedSocket();

  const Address& address() const { return address_; }  // with the port that the system chose for port 0
  const Socket& socket() const { return socket_; }
  std::optional<Socket> accept();  // never waits; throws Failure when the process is out of descriptors
  void close();

 private:
  Address address_;
  Socket socket_;
  bool isInherited_ = false;
  std::string path_;  // of a file to remove; absolute, as the working directory may change
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace cilbridge::rpc
