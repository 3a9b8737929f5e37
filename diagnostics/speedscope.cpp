#include "diagnostics/speedscope.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace cilbridge::diagnostics {

size_t Speedscope::frameFor(const std::string& name, const std::string& file) {
  return frames_.try_emplace({name, file}, frames_.size()).first->second;
}

void Speedscope::addSample(uint64_t thread, std::chrono::nanoseconds threadTime, Stack stack) {
  ThreadProfile& profile = threads_[thread];
  if (threadTime < profile.threadTime) profile.threadTime = {};  // a new thread has the id of one that ended
  const int64_t weight = (threadTime - std::exchange(profile.threadTime, threadTime)).count();
  if (profile.stacks.empty() || profile.stacks.back() != stack) {
    profile.stacks.push_back(std::move(stack));
    profile.weights.push_back(0);
  }
  profile.weights.back() += weight;
  profile.total += weight;
}

std::string Speedscope::toJson(const std::string& name) const {
  using nlohmann::json;
  json::array_t frames(frames_.size());
  for (const auto& [frame, index] : frames_) {
    frames[index]["name"] = frame.first;
    if (!frame.second.empty()) frames[index]["file"] = frame.second;
  }
  json::array_t profiles;
  for (const auto& [thread, profile] : threads_) {
    profiles.push_back({{"type", "sampled"},
                        {"name", fmt::format("thread {}", thread)},
                        {"unit", "nanoseconds"},
                        {"startValue", 0},
                        {"endValue", profile.total},
                        {"samples", profile.stacks},
                        {"weights", profile.weights}});
  }
  const auto busiest = std::ranges::max_element(threads_, {}, [](const auto& entry) { return entry.second.total; });
  const json file = {{"$schema", "https://www.speedscope.app/file-format-schema.json"},
                     {"exporter", "cilbridge"},
                     {"name", name},
                     {"activeProfileIndex", std::distance(threads_.begin(), busiest)},
                     {"shared", {{"frames", std::move(frames)}}},
                     {"profiles", std::move(profiles)}};
  return file.dump() + '\n';
}

}  // namespace cilbridge::diagnostics
