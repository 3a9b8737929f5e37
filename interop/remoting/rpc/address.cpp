#include "interop/remoting/rpc/address.h"

#include <fmt/core.h>
#include <sys/un.h>

namespace cilbridge::rpc {
namespace {

constexpr std::string_view kUnixScheme = "unix:";
constexpr size_t kMaxPathBytes = sizeof(sockaddr_un::sun_path) - 1;

}  // namespace

Address Address::parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw AddressError("an address cannot contain a null character");
  }
  for (const std::string_view scheme : {"tcp://", "tls://"}) {
    if (text.starts_with(scheme)) {
      throw AddressError(fmt::format("the {} transport is not built; use unix:PATH", scheme));
    }
  }
  if (!text.starts_with(kUnixScheme) || text == kUnixScheme) {
    throw AddressError(fmt::format("'{}' is not an address; expected unix:PATH", text));
  }
  const std::string_view path = text.substr(kUnixScheme.size());
  if (path.size() > kMaxPathBytes) {
    throw AddressError(
        fmt::format("the socket path '{}' has {} bytes; Linux allows {}", path, path.size(), kMaxPathBytes));
  }
  return Address(path);
}

std::string Address::toString() const { return std::string(kUnixScheme) + path_; }

}  // namespace cilbridge::rpc
