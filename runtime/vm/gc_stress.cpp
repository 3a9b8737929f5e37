#include "runtime/vm/gc_stress.h"

#include <algorithm>
#include <chrono>

#include "runtime/vm/collection.h"
#include "runtime/vm/collection_control.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

constexpr unsigned kSiteBits = 20;
constexpr size_t kSiteCapacity = size_t{1} << kSiteBits;
constexpr unsigned kMaxProbes = 32;  // a site that finds no room counts as seen
constexpr uintptr_t kSiteMultiplier = 0x9E3779B97F4A7C15;
constexpr uint32_t kSitesPerClockReading = 61;  // prime, so that a loop is not always caught at the same site
constexpr int64_t kRunTimePerCollectionTime = 4;
constexpr int64_t kMinorTimePerFullTime = 2;

int64_t nanosecondsNow() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

GcStress::GcStress() : sites_(kSiteCapacity * sizeof(uintptr_t)) {}

void GcStress::reach(Thread& thread, const void* nativeCaller) {
  const uintptr_t site = uintptr_t(thread.context().exitAddress) + uintptr_t(nativeCaller) * kSiteMultiplier;
  if (isNew(site | uintptr_t(site == 0)) || isDue(thread)) collectNow(thread);
}

bool GcStress::isNew(uintptr_t site) {
  const size_t home = site * kSiteMultiplier >> (UINTPTR_WIDTH - kSiteBits);
  for (unsigned probe = 0; probe < kMaxProbes; ++probe) {
    std::atomic<uintptr_t>& slot = sites_.as<std::atomic<uintptr_t>>()[(home + probe) % kSiteCapacity];
    uintptr_t found = slot.load(std::memory_order_relaxed);
    if (found == 0 && slot.compare_exchange_strong(found, site)) return true;
    if (found == site) return false;
  }
  return false;
}

bool GcStress::isDue(Thread& thread) const {
  uint32_t& countdown = thread.state().stressCountdown;
  if (countdown-- != 0) return false;
  countdown = kSitesPerClockReading - 1;
  return nanosecondsNow() >= nextDue_.load(std::memory_order_relaxed);
}

void GcStress::collectNow(Thread& thread) {
  const auto* region = thread.shared().extensions.find<NoGcRegion>();
  if (region != nullptr && region->isInProgress()) return;
  const bool isFull = timeInFull_ * kMinorTimePerFullTime < timeInMinor_;
  const int64_t start = nanosecondsNow();
  nextDue_ = INT64_MAX;  // one due collection at a time
  collect(thread, isFull ? gc::CollectionKind::Full : gc::CollectionKind::Minor);
  const int64_t end = nanosecondsNow();
  (isFull ? timeInFull_ : timeInMinor_) += end - start;
  nextDue_ = end + (end - start) * kRunTimePerCollectionTime;
}

}  // namespace cilbridge::vm
