// --stats

#include <fmt/core.h>
#include <sys/resource.h>

#include <atomic>
#include <chrono>

#include "diagnostics/parts.h"
#include "gc/heap.h"
#include "runtime/vm/code_observers.h"
#include "runtime/vm/compilation_tally.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/exit_actions.h"

namespace cilbridge::diagnostics {
namespace {

constexpr size_t kKibibyte = 1024;

struct CodeTally {
  std::atomic<size_t> methods = 0;
  std::atomic<size_t> bytes = 0;
};

std::string sizeText(size_t bytes) {
  const double kibibytes = static_cast<double>(bytes) / kKibibyte;
  return kibibytes < kKibibyte ? fmt::format("{:.1f} KiB", kibibytes)
                               : fmt::format("{:.1f} MiB", kibibytes / kKibibyte);
}

std::string timeText(std::chrono::duration<double, std::milli> time) { return fmt::format("{:.1f} ms", time.count()); }

std::chrono::microseconds durationOf(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

void printStatistics(vm::Thread& thread) {
  const auto& compiled = thread.runtime().extension<vm::CompilationTally>();
  const auto& code = thread.runtime().extension<CodeTally>();
  const gc::Statistics heap = thread.runtime().heap().statistics();
  const uint64_t fullCollections = heap.collections[gc::kMaxGeneration];
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);

  std::string text = "cilbridge: statistics\n";
  text += fmt::format("  process      {} elapsed, {} of CPU, {} resident at most\n", timeText(heap.elapsed),
                      timeText(durationOf(usage.ru_utime) + durationOf(usage.ru_stime)),
                      sizeText(usage.ru_maxrss * kKibibyte));
  text += fmt::format("  compiled     {} methods, {} of IL, in {}\n", compiled.methods.load(),
                      sizeText(compiled.ilBytes), timeText(std::chrono::nanoseconds(compiled.nanoseconds.load())));
  text += fmt::format("  installed    {} methods, compiled or stored, {} of machine code\n", code.methods.load(),
                      sizeText(code.bytes));
  text += fmt::format("  collections  {} minor, {} full, {} paused\n", heap.collections[0] - fullCollections,
                      fullCollections, timeText(heap.totalPause));
  text += fmt::format("  heap         {} allocated, {} in use, {} committed\n", sizeText(heap.allocatedBytes),
                      sizeText(heap.liveBytes), sizeText(heap.committedBytes));
  text += fmt::format("  exceptions   {} thrown\n", vm::thrownExceptionCount(thread));
  std::fputs(text.c_str(), stderr);
}

}  // namespace

void printStatisticsAtExit(vm::Runtime& runtime) {
  auto& tally = runtime.extension<CodeTally>();
  runtime.extension<vm::CodeObservers>().add([&tally](vm::Thread& /*thread*/, const vm::CompiledMethod& code) {
    ++tally.methods;
    tally.bytes += code.size;
  });
  runtime.extension<vm::ExitActions>().add(printStatistics);
}

}  // namespace cilbridge::diagnostics
