#include "corelib/heap_limit.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <span>

#include "corelib/subjects.h"
#include "gc/heap.h"
#include "metadata/error.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

enum class RefreshStatus : int32_t { Succeeded, TooLow, Invalid };

// CoreLib's GCHeapHardLimitInfo. The heap has one limit, so those of the three kinds of object add up.
struct HardLimits {
  static constexpr uint64_t kUnset = UINT64_MAX;

  uint64_t bytes = kUnset;
  uint64_t percent = kUnset;
  std::array<uint64_t, 3> bytesByKind = {kUnset, kUnset, kUnset};
  std::array<uint64_t, 3> percentByKind = {kUnset, kUnset, kUnset};
};

// Zero if none is set.
uint64_t sumOfLimits(std::span<const uint64_t> limits) {
  constexpr uint64_t kBeyondAnyMachine = uint64_t{1} << 60;
  uint64_t sum = 0;
  for (const uint64_t limit : limits) sum += limit != HardLimits::kUnset ? std::min(limit, kBeyondAnyMachine) : 0;
  return sum;
}

RefreshStatus refreshLimit(vm::Thread& thread, HardLimits limits) {
  constexpr uint64_t kWhole = 100;
  uint64_t bytes = sumOfLimits(limits.bytesByKind);
  uint64_t percent = sumOfLimits(limits.percentByKind);
  if (percent >= kWhole) return RefreshStatus::Invalid;
  if (bytes == 0 && percent == 0) {
    bytes = sumOfLimits({&limits.bytes, 1});
    percent = sumOfLimits({&limits.percent, 1});
  }
  if (bytes == 0 && percent < kWhole) bytes = gc::querySystemMemory().totalBytes * percent / kWhole;
  return thread.runtime().heap().setLimit(bytes) ? RefreshStatus::Succeeded : RefreshStatus::TooLow;
}

uint64_t parseLimit(std::string_view setting, std::string_view text, int base) {
  constexpr int kHexadecimal = 16;
  std::string_view digits = text;
  if (digits.starts_with("0x") || digits.starts_with("0X")) {
    digits.remove_prefix(2);
    base = kHexadecimal;
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc{} || end != digits.data() + digits.size()) {
    fail(ErrorKind::Usage, "{} is '{}', which is not a number", setting, text);
  }
  return value;
}

// As under dotnet, the environment comes first, and its numbers are hexadecimal.
uint64_t configuredLimit(const resolver::Properties& properties, const std::string& name) {
  constexpr int kDecimal = 10;
  constexpr int kHexadecimal = 16;
  const std::string variable = "DOTNET_GC" + name;
  if (const char* text = std::getenv(variable.c_str()); text != nullptr && *text != '\0') {
    return parseLimit(variable, text, kHexadecimal);
  }
  for (const auto& [key, text] : properties) {
    if (key == "System.GC." + name) return parseLimit(key, text, kDecimal);
  }
  return HardLimits::kUnset;
}

RefreshStatus refreshConfiguredLimit(vm::Thread& thread, HardLimits limits) {
  const resolver::Properties properties = thread.runtime().resolver().hostProperties();
  if (limits.bytes == HardLimits::kUnset && limits.percent == HardLimits::kUnset) {
    limits.bytes = configuredLimit(properties, "HeapHardLimit");
    limits.percent = configuredLimit(properties, "HeapHardLimitPercent");
  }
  return refreshLimit(thread, limits);
}

}  // namespace

void applyConfiguredHeapLimit(vm::Thread& thread, const resolver::Properties& properties) {
  const HardLimits limits = {.bytes = configuredLimit(properties, "HeapHardLimit"),
                             .percent = configuredLimit(properties, "HeapHardLimitPercent")};
  if (limits.bytes == HardLimits::kUnset && limits.percent == HardLimits::kUnset) return;
  if (refreshLimit(thread, limits) != RefreshStatus::Succeeded) {
    fail(ErrorKind::Usage, "the configured HeapHardLimit leaves no room for the runtime to start");
  }
}

void addHeapLimit(EntryPoints& entries) {
  entries.qcall("GCInterface_RefreshMemoryLimit", vm::guarded<&refreshConfiguredLimit>);
}

}  // namespace cilbridge::corelib
