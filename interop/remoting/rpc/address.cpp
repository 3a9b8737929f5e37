#include "interop/remoting/rpc/address.h"

#include <fmt/core.h>
#include <sys/un.h>

#include <charconv>
#include <cstdlib>

namespace cilbridge::rpc {
namespace {

constexpr std::string_view kUnixScheme = "unix:";
constexpr std::string_view kTcpScheme = "tcp://";
constexpr std::string_view kTlsScheme = "tls://";
constexpr size_t kMaxPathBytes = sizeof(sockaddr_un::sun_path) - 1;

[[noreturn]] void rejectAddress(std::string_view text) {
  throw AddressError(
      fmt::format("'{}' is not an address; expected unix:PATH, tcp://HOST:PORT or tls://HOST:PORT", text));
}

Address parseNetworkAddress(std::string_view text, Address::Transport transport) {
  const std::string_view rest = text.substr(kTcpScheme.size());
  const size_t colon = rest.rfind(':');
  if (colon == std::string_view::npos) rejectAddress(text);
  std::string_view host = rest.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  Address address{.transport = transport, .host = std::string(host)};
  const char* end = rest.data() + rest.size();
  const auto [stop, error] = std::from_chars(rest.data() + colon + 1, end, address.port);
  if (host.empty() || error != std::errc() || stop != end) rejectAddress(text);
  return address;
}

std::string orEnvironment(const std::string& given, const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return given.empty() && value != nullptr ? value : given;
}

}  // namespace

Address Address::parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) throw AddressError("an address cannot contain a null character");
  if (text.starts_with(kTcpScheme)) return parseNetworkAddress(text, Transport::Tcp);
  if (text.starts_with(kTlsScheme)) return parseNetworkAddress(text, Transport::Tls);
  if (!text.starts_with(kUnixScheme) || text == kUnixScheme) rejectAddress(text);
  const std::string_view path = text.substr(kUnixScheme.size());
  if (path.size() > kMaxPathBytes) {
    throw AddressError(
        fmt::format("the socket path '{}' has {} bytes; Linux allows {}", path, path.size(), kMaxPathBytes));
  }
  return {.path = std::string(path)};
}

std::string Address::toString() const {
  if (transport == Transport::Unix) return std::string(kUnixScheme) + path;
  const bool isIpv6 = host.find(':') != std::string::npos;
  return fmt::format("{}{}:{}", transport == Transport::Tcp ? kTcpScheme : kTlsScheme, isIpv6 ? "[" + host + "]" : host,
                     port);
}

Credentials Credentials::withEnvironment() const {
  return {orEnvironment(token, "CILBRIDGE_TOKEN"), orEnvironment(certificate, "CILBRIDGE_TLS_CERT"),
          orEnvironment(key, "CILBRIDGE_TLS_KEY"), orEnvironment(authority, "CILBRIDGE_TLS_CA")};
}

}  // namespace cilbridge::rpc
