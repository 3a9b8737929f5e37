#include "interop/remoting/rpc/socket.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>

#include "interop/remoting/rpc/failure.h"

namespace cilbridge::rpc {
namespace {

std::string errorText(int error) { return std::generic_category().message(error); }

[[noreturn]] void failToListen(const Address& address, std::string_view cause) {
  throw Failure(FailureKind::Failed, fmt::format("cannot listen on {}: {}", address.toString(), cause));
}

Socket openSocket(int flags) {
  const int descriptor = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
  if (descriptor < 0) {
    throw Failure(FailureKind::Failed, "cannot open a socket: " + errorText(errno));
  }
  return Socket(descriptor);
}

// Calls bind or connect, and returns its errno.
int applyAddress(int (*operation)(int, const sockaddr*, socklen_t), const Socket& socket, const Address& address) {
  sockaddr_un name{.sun_family = AF_UNIX};
  address.path().copy(name.sun_path, sizeof name.sun_path - 1);
  while (operation(socket.descriptor(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

void removeStaleSocket(const Address& address) {
  struct stat status {};
  if (::lstat(address.path().c_str(), &status) != 0) return;
  if (!S_ISSOCK(status.st_mode)) failToListen(address, "a file that is not a socket is there");
  const int error = applyAddress(::connect, openSocket(SOCK_NONBLOCK), address);
  if (error == 0 || error == EAGAIN) failToListen(address, "another server is listening there");
  if (error != ECONNREFUSED) failToListen(address, errorText(error));
  if (::unlink(address.path().c_str()) != 0) failToListen(address, errorText(errno));
}

bool awaitEvent(int descriptor, short event, Clock::time_point deadline) {
  pollfd request{.fd = descriptor, .events = event};
  for (;;) {
    int timeout = -1;
    if (deadline != kNoDeadline) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
      timeout = static_cast<int>(std::clamp<int64_t>(left, 0, INT_MAX));
    }
    const int ready = ::poll(&request, 1, timeout);
    if (ready >= 0) return ready > 0;
    if (errno != EINTR) throw Failure(FailureKind::Disconnected, "cannot wait on a socket: " + errorText(errno));
  }
}

// Root passes the file's mode as well.
bool isFromOwner(const Socket& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == ::geteuid() || peer.uid == 0);
}

}  // namespace

Socket::~Socket() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Socket Socket::connect(const Address& address, std::chrono::milliseconds timeout) {
  Socket socket = openSocket(0);
  // The send timeout bounds the wait for room in the server's backlog.
  const auto seconds = std::chrono::floor<std::chrono::seconds>(timeout);
  const timeval limit{.tv_sec = seconds.count(), .tv_usec = std::chrono::microseconds(timeout - seconds).count()};
  ::setsockopt(socket.descriptor(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  if (const int error = applyAddress(::connect, socket, address)) {
    throw Failure(FailureKind::Disconnected,
                  fmt::format("cannot connect to {}: {}", address.toString(), errorText(error)));
  }
  return socket;
}

bool Socket::awaitReadable(Clock::time_point deadline) const { return awaitEvent(descriptor_, POLLIN, deadline); }

bool Socket::awaitWritable(Clock::time_point deadline) const { return awaitEvent(descriptor_, POLLOUT, deadline); }

void Socket::shutDown() const { ::shutdown(descriptor_, SHUT_RDWR); }

Listener::Listener(const Address& address) : socket_(openSocket(SOCK_NONBLOCK)) {
  // Linux gives the file the socket's mode, so it is never open to others, and the process's umask is left alone.
  if (::fchmod(socket_.descriptor(), S_IRUSR | S_IWUSR) != 0) failToListen(address, errorText(errno));
  int error = applyAddress(::bind, socket_, address);
  if (error == EADDRINUSE) {
    removeStaleSocket(address);
    error = applyAddress(::bind, socket_, address);
  }
  if (error != 0) failToListen(address, errorText(error));

  std::array<char, PATH_MAX> absolute{};
  struct stat status {};
  if (::listen(socket_.descriptor(), SOMAXCONN) != 0 ||
      ::realpath(address.path().c_str(), absolute.data()) == nullptr || ::lstat(absolute.data(), &status) != 0) {
    failToListen(address, errorText(errno));
  }
  path_ = absolute.data();
  device_ = status.st_dev;
  inode_ = status.st_ino;
}

std::optional<Socket> Listener::accept() {
  for (;;) {
    Socket peer(::accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
    if (peer.descriptor() >= 0) {
      if (isFromOwner(peer)) return peer;
    } else if (errno == EAGAIN) {
      return std::nullopt;
    } else if (errno != EINTR && errno != ECONNABORTED) {
      throw Failure(FailureKind::Overloaded, "cannot accept a connection: " + errorText(errno));
    }
  }
}

void Listener::close() {
  if (path_.empty()) return;
  // The name may have gone to a successor in the meantime.
  struct stat status {};
  if (::lstat(path_.c_str(), &status) == 0 && status.st_dev == device_ && status.st_ino == inode_) {
    ::unlink(path_.c_str());
  }
  path_.clear();
  socket_.shutDown();
}

}  // namespace cilbridge::rpc
