#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "metadata/printable.h"
#include "metadata/printable_lines.h"

namespace cilbridge::host {

inline bool isStderrTerminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && kind != nullptr && std::string_view(kind) != "dumb";
}

// The label is red on a terminal, unless NO_COLOR is set.
inline void printError(std::string_view message, std::string_view label = "cilbridge:") {
  const char* refusal = std::getenv("NO_COLOR");
  const bool usesColour = isStderrTerminal() && (refusal == nullptr || *refusal == '\0');
  fmt::print(stderr, "{}{}{} {}\n", usesColour ? "\033[1;31m" : "", label, usesColour ? "\033[0m" : "",
             printableLines(message));
}

inline void printNote(std::string_view message) { fmt::print(stderr, "cilbridge: {}\n", printable(message)); }

// Throws if stdout does not take it all, and no Error, which would pass for the fault of one input. Both programs
// ignore SIGPIPE, so that a closed pipe gets here too.
inline void writeOutput(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

// A line on stderr that counts work as it is done, and is erased at the end. Only a terminal gets it.
class ProgressLine {
 public:
  explicit ProgressLine(std::string_view label) : label_(label) {}
  ~ProgressLine() {
    if (isShown_) std::fputs(kErase, stderr);
  }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void update(size_t done, size_t total) {
    if (!isShown_ || Clock::now() < nextUpdate_) return;
    nextUpdate_ = Clock::now() + kInterval;
    std::fputs(fmt::format("{}{}: {} of {}", kErase, label_, done, total).c_str(), stderr);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{100};
  static constexpr const char* kErase = "\r\033[K";

  std::string_view label_;
  bool isShown_ = isStderrTerminal();
  Clock::time_point nextUpdate_;
};

}  // namespace cilbridge::host
