#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cilbridge::rpc {

// The text is not an address, or is one that would not be safe with the credentials at hand.
class AddressError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

struct Address {
  enum class Transport : uint8_t { Unix, Tcp, Tls };

  static Address parse(std::string_view text);
  std::string toString() const;

  Transport transport = Transport::Unix;
  std::string path;  // for Unix
  std::string host;  // for the others
  uint16_t port = 0;
};

// What TCP and TLS peers prove themselves with. The last three name PEM files.
struct Credentials {
  // Fills in what is empty from CILBRIDGE_TOKEN, CILBRIDGE_TLS_CERT, CILBRIDGE_TLS_KEY and CILBRIDGE_TLS_CA.
  Credentials withEnvironment() const;

  std::string token;
  std::string certificate;
  std::string key;
  std::string authority;  // that signed the peer's certificate
};

}  // namespace cilbridge::rpc
