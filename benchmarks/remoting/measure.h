#pragma once

// What the C++ peers share. Each is `PEER serve PATH`, which prints a line when it is ready, or `PEER call PATH`, which
// prints the three figures as JSON. Calls.cs measures in the same way.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

inline constexpr int kInFlight = 64;
inline constexpr size_t kEchoBytes = size_t{1} << 20;

inline void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(EXIT_FAILURE);
}

inline void announce() {
  std::puts("ready");
  std::fflush(stdout);
}

// Repeats the work for a while to warm up, and as long again for the result.
inline double medianSeconds(const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kPhase{300};
  std::vector<Clock::duration> times;
  for (int phase = 0; phase < 2; ++phase) {
    times.clear();
    for (auto start = Clock::now(), end = start + kPhase; start < end;) {
      work();
      const auto now = Clock::now();
      times.push_back(now - start);
      start = now;
    }
  }
  std::sort(times.begin(), times.end());
  return std::chrono::duration<double>(times[times.size() / 2]).count();
}

// `pipeline` makes that many calls, kInFlight at a time.
inline void report(const std::function<void()>& add, const std::function<void(int)>& pipeline,
                   const std::function<void()>& echo) {
  constexpr int kBatch = 32 * kInFlight;
  const double call = medianSeconds(add);
  const double rate = kBatch / medianSeconds([&] { pipeline(kBatch); });
  std::printf("{\"call_us\": %f, \"calls_per_s\": %f, \"echo_ms\": %f}\n", call * 1e6, rate, medianSeconds(echo) * 1e3);
}
