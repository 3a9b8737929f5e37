#include "interop/ffi/loading/deferred_icu.h"

#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace cilbridge::ffi {

namespace {

constexpr std::string_view kGlobalizationPrefix = "GlobalizationNative_";
constexpr char kLoadIcu[] = "GlobalizationNative_LoadICU";

int32_t promiseIcu() { return 1; }

void loadIcuThrough(void* library) {
  const auto load = reinterpret_cast<decltype(&promiseIcu)>(dlsym(library, kLoadIcu));
  if (load != nullptr && load() != 0) return;
  std::fputs(
      "Process terminated.\nThe program uses cultures, and ICU is not installed. Install libicu, or set "
      "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 to do without them.\n",
      stderr);
  std::abort();
}

}  // namespace

const void* DeferredIcu::standInFor(std::string_view symbol) {
  if (symbol != kLoadIcu) return nullptr;
  isOwed_ = true;
  return reinterpret_cast<const void*>(&promiseIcu);
}

void DeferredIcu::loadIfNeededBy(std::string_view symbol, void* library) {
  if (isOwed_ && symbol.starts_with(kGlobalizationPrefix)) std::call_once(loading_, loadIcuThrough, library);
}

}  // namespace cilbridge::ffi
