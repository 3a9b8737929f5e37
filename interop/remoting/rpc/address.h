#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace cilbridge::rpc {

// The text is not an address, or is one of a transport that is not built.
class AddressError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

class Address {
 public:
  static Address parse(std::string_view text);

  const std::string& path() const { return path_; }
  std::string toString() const;

 private:
  explicit Address(std::string_view path) : path_(path) {}

  std::string path_;
};

}  // namespace cilbridge::rpc
