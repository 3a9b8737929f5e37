#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace cilbridge::inspector {

// Indented lines, handed on in large pieces. No text from a file can steer a terminal through it.
class Output {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit Output(Sink sink) : sink_(std::move(sink)) {}

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write(fmt::vformat(format, fmt::make_format_args(arguments...)));
  }
  void write(std::string_view line);

  void indent() { ++depth_; }
  void outdent() { --depth_; }
  void open(std::string_view heading);  // "heading {", and indents
  void close();
  // Hands on what is left, and returns to the margin.
  void flush();

 private:
  Sink sink_;
  std::string pending_;
  size_t depth_ = 0;
};

}  // namespace cilbridge::inspector
