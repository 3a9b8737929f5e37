#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include "interop/remoting/rpc/address.h"

namespace cilbridge::rpc {

using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point kNoDeadline = Clock::time_point::max();

// Owns a stream socket's descriptor.
class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&&) = delete;
  ~Socket();

  static Socket connect(const Address& address, std::chrono::milliseconds timeout);  // throws Failure

  int descriptor() const { return descriptor_; }
  // False if the deadline came first. A socket that is shut down is ready.
  bool awaitReadable(Clock::time_point deadline) const;
  bool awaitWritable(Clock::time_point deadline) const;
  // Wakes all who wait on it. The descriptor stays open, so that none of them meets a reused number.
  void shutDown() const;

 private:
  int descriptor_;
};

// A listening Unix socket that admits only its owner, and its file.
class Listener {
 public:
  // Replaces a socket on which nobody listens, and nothing else. Throws Failure.
  explicit Listener(const Address& address);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { close(); }

  const Socket& socket() const { return socket_; }
  std::optional<Socket> accept();  // never waits; throws Failure when the process is out of descriptors
  void close();

 private:
  Socket socket_;
  std::string path_;  // absolute, as the working directory may change; empty once closed
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace cilbridge::rpc
