#pragma once

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <string_view>

#include "metadata/printable_lines.h"

namespace cilbridge::vm {

// Explains to stderr what the runtime does. An extension of the Runtime, whose topics are chosen before any code runs.
class EventTrace {
 public:
  enum class Topic : uint8_t { Bind, PInvoke, Remote };
  static constexpr std::array<std::string_view, 3> kTopicNames = {"bind", "pinvoke", "remote"};

  void enable(Topic topic) { isEnabled_[size_t(topic)] = true; }

  // In any mode. `describe` makes the text, and is called only if the topic is wanted.
  template <class Describe>
  void print(Topic topic, Describe describe) const {
    if (!isEnabled_[size_t(topic)]) return;
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
    const std::string text = printableLines(describe());
    std::fputs(fmt::format("[{:.4f} {}] {}\n", time.count(), kTopicNames[size_t(topic)], text).c_str(), stderr);
  }

 private:
  std::array<bool, kTopicNames.size()> isEnabled_{};
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace cilbridge::vm
