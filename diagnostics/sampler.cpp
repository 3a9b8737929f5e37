#include "diagnostics/sampler.h"

#include <sys/time.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "runtime/vm/interrupted_stack.h"

namespace cilbridge::diagnostics {
namespace {

constexpr suseconds_t kIntervalMicroseconds = 1000;  // the kernel rounds it up to its tick

// The addresses follow it.
struct SampleHeader {
  std::atomic<size_t> words;  // of the whole sample; 0 until that is written
  uint64_t thread;
  std::chrono::nanoseconds threadTime;
  uintptr_t nativeAddress;
};
constexpr size_t kHeaderWords = sizeof(SampleHeader) / sizeof(uintptr_t);
constexpr size_t kCapacityWords = Sampler::kCapacity / sizeof(uintptr_t);

void setProfilingTimer(suseconds_t microseconds) {
  const itimerval timer{.it_interval = {0, microseconds}, .it_value = {0, microseconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

std::chrono::nanoseconds cpuTimeOfThread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

void Sampler::start() {
  struct sigaction action {};
  action.sa_sigaction = onTick;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigemptyset(&action.sa_mask);
  sigaction(SIGPROF, &action, nullptr);
  setProfilingTimer(kIntervalMicroseconds);
}

void Sampler::stop(vm::Thread& thread) {
  setProfilingTimer(0);
  record({.thread = thread.nativeId(), .threadTime = cpuTimeOfThread(), .nativeAddress = uintptr_t(&onTick)});
}

// A signal's handler: it takes no lock, and allocates nothing, since the extension exists before the timer starts.
void Sampler::onTick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  vm::Thread* thread = vm::Thread::current();
  if (thread == nullptr) return;
  const vm::InterruptedStack stack(*thread, *static_cast<const ucontext_t*>(context));
  if (!stack.isOnOwnStack()) return;

  std::array<uintptr_t, kMaxDepth + 1> addresses;  // the last shows only that there are more
  size_t depth = 0;
  stack.forEachReturnAddress([&](const std::byte* address) {
    addresses[depth++] = uintptr_t(address) - 1;
    return depth < addresses.size();
  });
  thread->runtime().extension<Sampler>().record({.thread = thread->nativeId(),
                                                 .threadTime = cpuTimeOfThread(),
                                                 .nativeAddress = stack.isInCodeHeap() ? 0 : uintptr_t(stack.pc()),
                                                 .addresses = {addresses.data(), depth}});
}

void Sampler::record(const Sample& sample) {
  const size_t words = kHeaderWords + sample.addresses.size();
  const size_t start = usedWords_.fetch_add(words);
  if (start + words > kCapacityWords) return;
  uintptr_t* place = memory_.as<uintptr_t>() + start;
  auto& header = *reinterpret_cast<SampleHeader*>(place);
  header.thread = sample.thread;
  header.threadTime = sample.threadTime;
  header.nativeAddress = sample.nativeAddress;
  std::copy(sample.addresses.begin(), sample.addresses.end(), place + kHeaderWords);
  header.words.store(words, std::memory_order_release);
}

void Sampler::forEachSample(const std::function<void(const Sample&)>& visit) const {
  for (size_t start = 0; start < kCapacityWords;) {
    const uintptr_t* place = memory_.as<uintptr_t>() + start;
    const auto& header = *reinterpret_cast<const SampleHeader*>(place);
    const size_t words = header.words.load(std::memory_order_acquire);
    if (words == 0) return;
    visit({start, header.thread, header.threadTime, header.nativeAddress, {place + kHeaderWords, place + words}});
    start += words;
  }
}

}  // namespace cilbridge::diagnostics
