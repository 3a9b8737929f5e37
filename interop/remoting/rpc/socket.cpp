#include "interop/remoting/rpc/socket.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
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
#include <memory>
#include <system_error>

#include "interop/remoting/rpc/failure.h"

namespace cilbridge::rpc {
namespace {

using Transport = Address::Transport;

// A reply that comes this soon costs one system call. After that, poll does the waiting.
constexpr std::chrono::milliseconds kBlockingReceive{2};
constexpr int kSendBufferBytes = 1 << 20;  // the system may grant less
// A host that has vanished is given up when it has acknowledged neither data nor the probes of an idle connection.
constexpr int kSilenceMilliseconds = 25'000;
constexpr int kKeepAliveIdleSeconds = 10;
constexpr int kKeepAliveIntervalSeconds = 5;
constexpr int kFirstInheritedDescriptor = 3;  // sd_listen_fds(3)

std::string errorText(int error) { return std::generic_category().message(error); }

[[noreturn]] void failToListen(const Address& address, std::string_view cause) {
  throw Failure(FailureKind::Failed, fmt::format("cannot listen on {}: {}", address.toString(), cause));
}

[[noreturn]] void failToConnect(const Address& address, std::string_view cause) {
  throw Failure(FailureKind::Disconnected, fmt::format("cannot connect to {}: {}", address.toString(), cause));
}

Socket openSocket(int family, int flags = 0) {
  const int descriptor = ::socket(family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
  if (descriptor < 0) throw Failure(FailureKind::Failed, "cannot open a socket: " + errorText(errno));
  return Socket(descriptor);
}

void setOption(const Socket& socket, int level, int option, int value) {
  ::setsockopt(socket.descriptor(), level, option, &value, sizeof value);
}

void setTimeout(const Socket& socket, int option, std::chrono::milliseconds timeout) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(timeout);
  const timeval limit{.tv_sec = seconds.count(), .tv_usec = std::chrono::microseconds(timeout - seconds).count()};
  ::setsockopt(socket.descriptor(), SOL_SOCKET, option, &limit, sizeof limit);
}

Socket tuned(Socket socket, Transport transport) {
  setTimeout(socket, SO_RCVTIMEO, kBlockingReceive);
  if (transport == Transport::Unix) {
    setOption(socket, SOL_SOCKET, SO_SNDBUF, kSendBufferBytes);
    return socket;
  }
  setOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  setOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  setOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, kKeepAliveIdleSeconds);
  setOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, kKeepAliveIntervalSeconds);
  setOption(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, kSilenceMilliseconds);
  return socket;
}

void checkPlainIsLoopback(const Address& address, const sockaddr* name) {
  const bool isLoopback =
      name->sa_family == AF_INET6
          ? IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(name)->sin6_addr)
          : ntohl(reinterpret_cast<const sockaddr_in*>(name)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  if (address.transport == Transport::Tcp && !isLoopback) {
    throw AddressError(address.toString() + " is not a loopback address: plain TCP is only for those, so use tls://");
  }
}

using Endpoints = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Endpoints lookUp(const Address& address, void (*fail)(const Address&, std::string_view)) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int error = ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &first);
  if (error != 0) fail(address, ::gai_strerror(error));
  Endpoints endpoints(first, ::freeaddrinfo);
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next)
    checkPlainIsLoopback(address, each->ai_addr);
  return endpoints;
}

// Calls bind or connect, and returns its errno.
int applyAddress(int (*operation)(int, const sockaddr*, socklen_t), const Socket& socket, const Address& address) {
  sockaddr_un name{.sun_family = AF_UNIX};
  address.path.copy(name.sun_path, sizeof name.sun_path - 1);
  while (operation(socket.descriptor(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

void removeStaleSocket(const Address& address) {
  struct stat status {};
  if (::lstat(address.path.c_str(), &status) != 0) return;
  if (!S_ISSOCK(status.st_mode)) failToListen(address, "a file that is not a socket is there");
  const int error = applyAddress(::connect, openSocket(AF_UNIX, SOCK_NONBLOCK), address);
  if (error == 0 || error == EAGAIN) failToListen(address, "another server is listening there");
  if (error != ECONNREFUSED) failToListen(address, errorText(error));
  if (::unlink(address.path.c_str()) != 0) failToListen(address, errorText(errno));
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

Socket bindUnix(const Address& address) {
  Socket socket = openSocket(AF_UNIX, SOCK_NONBLOCK);
  // Linux gives the file the socket's mode, so it is never open to others, and the process's umask is left alone.
  if (::fchmod(socket.descriptor(), S_IRUSR | S_IWUSR) != 0) failToListen(address, errorText(errno));
  int error = applyAddress(::bind, socket, address);
  if (error == EADDRINUSE) {
    removeStaleSocket(address);
    error = applyAddress(::bind, socket, address);
  }
  if (error != 0) failToListen(address, errorText(error));
  return socket;
}

Socket bindNetwork(const Address& address) {
  const Endpoints endpoints = lookUp(address, failToListen);
  int error = 0;
  for (const addrinfo* each = endpoints.get(); each != nullptr && error != EADDRINUSE; each = each->ai_next) {
    Socket socket(::socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    setOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    if (::bind(socket.descriptor(), each->ai_addr, each->ai_addrlen) == 0) return socket;
    error = errno;
  }
  failToListen(address, errorText(error));
}

Address boundAddressOf(const Socket& socket, bool usesTls) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* name = reinterpret_cast<sockaddr*>(&storage);
  if (::getsockname(socket.descriptor(), name, &size) != 0) {
    throw Failure(FailureKind::Failed, "cannot use the socket: " + errorText(errno));
  }
  if (storage.ss_family == AF_UNIX) return {.path = reinterpret_cast<sockaddr_un*>(name)->sun_path};
  std::array<char, NI_MAXHOST> host{};
  ::getnameinfo(name, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  Address address{.transport = usesTls ? Transport::Tls : Transport::Tcp,
                  .host = host.data(),
                  .port = ntohs(reinterpret_cast<sockaddr_in*>(name)->sin_port)};  // where IPv6 has it too
  checkPlainIsLoopback(address, name);
  return address;
}

// The bytes that a socket call moved; none if it would have had to wait.
size_t transferred(ssize_t result) {
  if (result >= 0) return static_cast<size_t>(result);
  if (errno == EAGAIN || errno == EINTR) return 0;
  throw Failure(FailureKind::Disconnected, "the connection was lost: " + errorText(errno));
}

}  // namespace

Socket::~Socket() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

// The send timeout bounds the wait for the server.
Socket Socket::connect(const Address& address, std::chrono::milliseconds timeout) {
  if (address.transport == Transport::Unix) {
    Socket socket = openSocket(AF_UNIX);
    setTimeout(socket, SO_SNDTIMEO, timeout);
    if (const int error = applyAddress(::connect, socket, address)) failToConnect(address, errorText(error));
    return tuned(std::move(socket), address.transport);
  }
  const Endpoints endpoints = lookUp(address, failToConnect);
  int error = 0;
  for (const addrinfo* each = endpoints.get(); each != nullptr; each = each->ai_next) {
    Socket socket(::socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    setTimeout(socket, SO_SNDTIMEO, timeout);
    do {
      error = ::connect(socket.descriptor(), each->ai_addr, each->ai_addrlen) == 0 ? 0 : errno;
    } while (error == EINTR);
    if (error == 0) return tuned(std::move(socket), address.transport);
  }
  failToConnect(address, errorText(error == EINPROGRESS ? ETIMEDOUT : error));
}

size_t Socket::receive(std::span<std::byte> space, Clock::time_point deadline) const {
  int flags = deadline == kNoDeadline || Clock::now() < deadline ? 0 : MSG_DONTWAIT;
  do {
    const ssize_t result = ::recv(descriptor_, space.data(), space.size(), flags);
    if (result == 0) throw Failure(FailureKind::Disconnected, "the peer closed the connection");
    if (const size_t bytes = transferred(result)) return bytes;
    flags = MSG_DONTWAIT;
  } while (Clock::now() < deadline && awaitReadable(deadline));
  return 0;
}

size_t Socket::send(std::span<iovec> pieces) const {
  constexpr int kFlags = MSG_DONTWAIT | MSG_NOSIGNAL;
  if (pieces.size() == 1) return transferred(::send(descriptor_, pieces[0].iov_base, pieces[0].iov_len, kFlags));
  const msghdr header{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
  return transferred(::sendmsg(descriptor_, &header, kFlags));
}

bool Socket::awaitReadable(Clock::time_point deadline) const { return awaitEvent(descriptor_, POLLIN, deadline); }

bool Socket::awaitWritable(Clock::time_point deadline) const { return awaitEvent(descriptor_, POLLOUT, deadline); }

void Socket::shutDown() const { ::shutdown(descriptor_, SHUT_RDWR); }

Listener::Listener(const Address& address)
    : address_(address), socket_(address.transport == Transport::Unix ? bindUnix(address) : bindNetwork(address)) {
  if (::listen(socket_.descriptor(), SOMAXCONN) != 0) failToListen(address, errorText(errno));
  if (address.transport != Transport::Unix) {
    address_.port = boundAddressOf(socket_, address.transport == Transport::Tls).port;
    return;
  }
  std::array<char, PATH_MAX> absolute{};
  struct stat status {};
  if (::realpath(address.path.c_str(), absolute.data()) == nullptr || ::lstat(absolute.data(), &status) != 0) {
    failToListen(address, errorText(errno));
  }
  path_ = absolute.data();
  device_ = status.st_dev;
  inode_ = status.st_ino;
}

Listener::Listener(Socket inherited, bool usesTls)
    : address_(boundAddressOf(inherited, usesTls)), socket_(std::move(inherited)), isInherited_(true) {
  int isListening = 0;
  socklen_t size = sizeof isListening;
  ::getsockopt(socket_.descriptor(), SOL_SOCKET, SO_ACCEPTCONN, &isListening, &size);
  if (isListening == 0) failToListen(address_, "the inherited socket is not a listening one");
  ::fcntl(socket_.descriptor(), F_SETFL, ::fcntl(socket_.descriptor(), F_GETFL) | O_NONBLOCK);
  ::fcntl(socket_.descriptor(), F_SETFD, FD_CLOEXEC);
}

std::optional<Socket> Listener::inheritedSocket() {
  const char* owner = std::getenv("LISTEN_PID");  // NOLINT(concurrency-mt-unsafe)
  const char* count = std::getenv("LISTEN_FDS");  // NOLINT(concurrency-mt-unsafe)
  if (owner == nullptr || count == nullptr || owner != std::to_string(::getpid())) return std::nullopt;
  if (std::string_view(count) != "1") throw AddressError(fmt::format("LISTEN_FDS is {}; one socket is served", count));
  return Socket(kFirstInheritedDescriptor);
}

std::optional<Socket> Listener::accept() {
  for (;;) {
    Socket peer(::accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
    if (peer.descriptor() >= 0) {
      if (address_.transport != Transport::Unix || isFromOwner(peer)) return tuned(std::move(peer), address_.transport);
    } else if (errno == EAGAIN) {
      return std::nullopt;
    } else if (errno != EINTR && errno != ECONNABORTED) {
      throw Failure(FailureKind::Overloaded, "cannot accept a connection: " + errorText(errno));
    }
  }
}

void Listener::close() {
  // The name may have gone to a successor in the meantime.
  struct stat status {};
  if (!path_.empty() && ::lstat(path_.c_str(), &status) == 0 && status.st_dev == device_ && status.st_ino == inode_) {
    ::unlink(path_.c_str());
  }
  path_.clear();
  if (!isInherited_) socket_.shutDown();  // an inherited one goes on listening, for the next server
}

}  // namespace cilbridge::rpc
