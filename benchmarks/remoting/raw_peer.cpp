// The floor: a Unix socket that sends back what it gets.

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdint>
#include <string_view>

#include "measure.h"

namespace {

// A request is its size, then that many bytes.
constexpr size_t kSmallBytes = 12;

void roundTrip(int peer, std::vector<uint32_t>& buffer, size_t bytes) {
  buffer[0] = bytes;
  require(::write(peer, buffer.data(), bytes) == static_cast<ssize_t>(bytes), "write");
  require(::recv(peer, buffer.data(), bytes, MSG_WAITALL) == static_cast<ssize_t>(bytes), "recv");
}

void serve(int peer, std::vector<uint32_t>& buffer) {
  for (ssize_t got = 0; (got = ::read(peer, buffer.data(), kEchoBytes)) > 0;) {
    const ssize_t rest = buffer[0] - got;
    require(rest == 0 || ::recv(peer, reinterpret_cast<char*>(buffer.data()) + got, rest, MSG_WAITALL) == rest, "recv");
    require(::write(peer, buffer.data(), buffer[0]) == buffer[0], "write");
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  sockaddr_un name{.sun_family = AF_UNIX};
  std::string_view(argv[2]).copy(name.sun_path, sizeof name.sun_path - 1);
  const auto* address = reinterpret_cast<const sockaddr*>(&name);
  const int socket = ::socket(AF_UNIX, SOCK_STREAM, 0);
  std::vector<uint32_t> buffer(kEchoBytes / sizeof(uint32_t));
  if (std::string_view(argv[1]) == "serve") {
    require(::bind(socket, address, sizeof name) == 0 && ::listen(socket, 1) == 0, "listen");
    announce();
    serve(::accept(socket, nullptr, nullptr), buffer);
    return 0;
  }
  require(::connect(socket, address, sizeof name) == 0, "connect");
  const auto pipeline = [&](int calls) {
    for (; calls > 0; calls -= kInFlight) roundTrip(socket, buffer, kInFlight * kSmallBytes);
  };
  report([&] { roundTrip(socket, buffer, kSmallBytes); }, pipeline, [&] { roundTrip(socket, buffer, kEchoBytes); });
}
