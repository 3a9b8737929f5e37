// Prints the nanoseconds that a call takes, from a thread that the runtime did not start.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thread>

extern "C" [[gnu::visibility("default")]] void measure(int (*add)(int, int)) {
  constexpr int kRounds = 30;
  constexpr int kCalls = 1'000'000;
  std::thread([add] {
    std::clock_t best = CLOCKS_PER_SEC * 1000;
    for (int round = 0; round < kRounds; ++round) {
      int sum = 0;
      const std::clock_t start = std::clock();
      for (int i = 0; i < kCalls; ++i) sum = add(sum, 1);
      best = std::min(best, std::clock() - start);
      if (sum != kCalls) std::abort();
    }
    std::printf("%.2f\n", 1e9 * static_cast<double>(best) / CLOCKS_PER_SEC / kCalls);
    std::fflush(stdout);
  }).join();
}
