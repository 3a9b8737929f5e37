#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace cilbridge::diagnostics {

// A file for speedscope, with a sampled profile of each thread: see src/lib/file-format-spec.ts there.
class Speedscope {
 public:
  using Stack = std::vector<size_t>;  // of frames, outermost first

  size_t frameFor(const std::string& name, const std::string& file = {});
  // The sample weighs as much as the CPU time that the thread has used since its last one.
  void addSample(uint64_t thread, std::chrono::nanoseconds threadTime, Stack stack);
  std::string toJson(const std::string& name) const;

 private:
  struct ThreadProfile {
    std::chrono::nanoseconds threadTime{};
    int64_t total = 0;
    std::vector<Stack> stacks;
    std::vector<int64_t> weights;
  };

  std::map<std::pair<std::string, std::string>, size_t> frames_;
  std::map<uint64_t, ThreadProfile> threads_;
};

}  // namespace cilbridge::diagnostics
