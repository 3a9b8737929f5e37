#include "runtime/vm/faults.h"

#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/vm/frame_cursor.h"
#include "runtime/vm/interrupted_stack.h"
#include "runtime/vm/native_frames.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

constexpr size_t kSignalStackSize = size_t{256} << 10;
constexpr uintptr_t kStackEdgeMargin = uintptr_t{64} << 10;  // how far from rsp, and from the limit, an overflow faults
constexpr uintptr_t kRedZoneSize = 128;
constexpr uintptr_t kCallAlignment = 16;
constexpr size_t kMaxReportedLines = 100;
constexpr size_t kMaxCycleLength = 64;
constexpr unsigned kSecondsForReport = 3;
constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

// Signal dispositions belong to the process. These are written once, before our handler can run.
std::array<struct sigaction, NSIG> earlierActions;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

using ReturnAddresses = std::span<const std::byte* const>;

class SignalStack {
 public:
  SignalStack() {
    stack_t existing{};
    if (sigaltstack(nullptr, &existing) != 0 || (existing.ss_flags & SS_DISABLE) == 0) return;
    memory_ = Mapping(kSignalStackSize);
    const stack_t ours{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    sigaltstack(&ours, nullptr);
  }

  ~SignalStack() {
    stack_t existing{};
    if (memory_.data() == nullptr || sigaltstack(nullptr, &existing) != 0 || existing.ss_sp != memory_.data()) return;
    const stack_t none{.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
  }

  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

 private:
  Mapping memory_;
};

// Prints frames to stderr. A cycle of frames is printed once, with a count.
class CrashTrace {
 public:
  explicit CrashTrace(const CodeHeap& code) : code_(code) {}

  void print(ReturnAddresses rest) {
    while (!rest.empty() && lines_ < kMaxReportedLines) {
      const Cycle cycle = cycleAtStartOf(rest);
      for (const std::byte* returnAddress : rest.first(cycle.length)) printFrame(returnAddress, cycle.repeats != 0);
      if (cycle.repeats != 0) std::fprintf(stderr, "   (the marked frames repeated %zu more times)\n", cycle.repeats);
      rest = rest.subspan(cycle.length * (cycle.repeats + 1));
    }
    if (!rest.empty()) std::fprintf(stderr, "   (and %zu more frames)\n", rest.size());
  }

 private:
  struct Cycle {
    size_t length = 1;
    size_t repeats = 0;
  };

  // The one that spares the most lines, and of those the shortest.
  static Cycle cycleAtStartOf(ReturnAddresses frames) {
    Cycle best;
    for (size_t length = 1; length <= std::min(kMaxCycleLength, frames.size() / 2); ++length) {
      const auto end = std::ranges::mismatch(frames, frames.subspan(length)).in1;
      const size_t repeats = static_cast<size_t>(end - frames.begin()) / length;
      if (length * repeats > best.length * best.repeats) best = {length, repeats};
    }
    return best;
  }

  void printFrame(const std::byte* returnAddress, bool isMarked) {
    const CompiledMethod& code = *code_.find(returnAddress - 1);
    std::vector<StackFrame> frames;
    appendSourceFrames(code, returnAddress, nullptr, frames);
    if (frames.empty()) frames.push_back({code.method, 0});
    for (const StackFrame& frame : frames) {
      std::fprintf(stderr, " %c at %s (IL_%04x)\n", isMarked ? '|' : ' ', frame.method->displayName().c_str(),
                   frame.ilOffset);
      ++lines_;
    }
  }

  const CodeHeap& code_;
  size_t lines_ = 0;
};

class FaultSite {
 public:
  FaultSite(Thread& thread, const siginfo_t& info, ucontext_t& context)
      : thread_(thread), info_(info), registers_(context.uc_mcontext.gregs), stack_(thread, context) {}

  bool isInManagedCode() const { return thread_.shared().code.find(stack_.pc()) != nullptr; }
  bool isNullAccess() const { return hasAddress() && address() < InterruptedStack::kNullPageSize; }

  bool isStackOverflow() const {
    const auto rsp = static_cast<uintptr_t>(registers_[REG_RSP]);
    const auto limit = uintptr_t(thread_.stackLimit());
    const bool isNearRsp = address() + kStackEdgeMargin >= rsp;
    const bool isFromThisStack = rsp + (uintptr_t(thread_.stackBase()) - limit) >= limit;
    return hasAddress() && isNearRsp && isFromThisStack && address() < limit + kStackEdgeMargin;
  }

  // Makes the thread continue as if the faulting instruction had called the runtime.
  void resumeAsNullReference() const {
    stack_.asExit().storeIn(thread_.context());
    const uintptr_t rsp = (static_cast<uintptr_t>(registers_[REG_RSP]) - kRedZoneSize) & ~(kCallAlignment - 1);
    registers_[REG_RSP] = static_cast<greg_t>(rsp);
    registers_[REG_RIP] = reinterpret_cast<greg_t>(cilbridgeNullFault);
  }

  void report(const char* headline) const {
    std::fprintf(stderr, "%s\n", headline);
    std::vector<const std::byte*> frames;
    stack_.forEachReturnAddress([&](const std::byte* returnAddress) {
      if (thread_.shared().code.find(returnAddress - 1) != nullptr) frames.push_back(returnAddress);
      return true;
    });
    CrashTrace(thread_.shared().code).print(frames);
  }

 private:
  // A non-canonical address is reported as zero, with this code.
  bool hasAddress() const { return info_.si_code != SI_KERNEL; }
  uintptr_t address() const { return uintptr_t(info_.si_addr); }

  Thread& thread_;
  const siginfo_t& info_;
  greg_t* registers_;
  InterruptedStack stack_;
};

bool passToEarlierHandler(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlierActions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) return false;
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
  return true;
}

void reportNativeCrash(int signal, const siginfo_t& info, const ucontext_t& context) {
  // The crash may have left a lock held that the report needs, such as malloc's.
  std::signal(SIGALRM, [](int /*alarm*/) { std::abort(); });
  alarm(kSecondsForReport);
  std::fprintf(stderr, "Fatal error. SIG%s (%s) in native code", sigabbrev_np(signal), sigdescr_np(signal));
  if (signal == SIGSEGV || signal == SIGBUS) std::fprintf(stderr, ", at address 0x%zx", uintptr_t(info.si_addr));
  std::fprintf(stderr, ".\nNative frames:\n");
  printNativeFrames(detail::fromWord<const void*>(static_cast<uintptr_t>(context.uc_mcontext.gregs[REG_RIP])));
}

// Where the process is about to end, this does what a handler should not: a report is worth the risk.
void onFault(int signal, siginfo_t* info, void* context) {
  Thread* thread = Thread::current();
  std::optional<FaultSite> site;
  // The runtime's own aborts, which are in managed mode, have said why already.
  const bool isNativeAbort =
      signal == SIGABRT && info->si_code == SI_TKILL && !(thread != nullptr && thread->isInManagedMode());
  const bool isCrash = info->si_code > 0 || isNativeAbort;
  const bool isAccess = signal == SIGSEGV || signal == SIGBUS;
  if (thread != nullptr && isCrash) site.emplace(*thread, *info, *static_cast<ucontext_t*>(context));

  if (site && isAccess && site->isStackOverflow()) {
    site->report("Stack overflow.");
    std::signal(SIGABRT, SIG_DFL);
    std::abort();
  }
  if (site && isAccess && site->isInManagedCode()) {
    if (site->isNullAccess()) return site->resumeAsNullReference();
    site->report("Fatal error. System.AccessViolationException: Attempted to read or write protected memory.");
    std::abort();
  }
  if (passToEarlierHandler(signal, info, context)) return;
  for (const int crash : kCrashSignals) std::signal(crash, SIG_DFL);
  if (isCrash) reportNativeCrash(signal, *info, *static_cast<ucontext_t*>(context));
  if (site) site->report("Managed frames:");
  // A real fault happens again on return, which keeps its context for a debugger or a core file.
  if (info->si_code <= 0) std::raise(signal);
}

}  // namespace

void installFaultHandlers() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction ours {};
    ours.sa_sigaction = onFault;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigemptyset(&ours.sa_mask);
    for (const int signal : kCrashSignals) {
      sigaction(signal, nullptr, &earlierActions[signal]);
      sigaction(signal, &ours, nullptr);
    }
  });
}

void prepareThreadForFaults() { thread_local const SignalStack stack; }

}  // namespace cilbridge::vm
