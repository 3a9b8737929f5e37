#include "runtime/vm/native_frames.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace cilbridge::vm {
namespace {

constexpr size_t kMaxNativeFrames = 64;

// False if no image holds the address. An offset in an image is what addr2line takes.
bool printNativeFrame(const void* address) {
  Dl_info place{};
  if (dladdr(address, &place) == 0) return false;
  const char* symbol = place.dli_sname != nullptr ? place.dli_sname : "?";
  const bool isMangled = std::string_view(symbol).starts_with("_Z");
  std::fprintf(stderr, "   in %s (%s+0x%zx)\n", isMangled ? demangled(symbol).c_str() : symbol, place.dli_fname,
               uintptr_t(address) - uintptr_t(place.dli_fbase));
  return true;
}

struct NativeWalk {
  const void* interrupted;
  size_t seen = 0;  // stays 0 in the handler's own frames
};

_Unwind_Reason_Code visitNativeFrame(_Unwind_Context* context, void* state) {
  auto& walk = *static_cast<NativeWalk*>(state);
  const auto* address = reinterpret_cast<const char*>(_Unwind_GetIP(context));  // NOLINT(performance-no-int-to-ptr)
  if (walk.seen == 0) {
    if (address == walk.interrupted) walk.seen = 1;
    return _URC_NO_REASON;
  }
  return ++walk.seen <= kMaxNativeFrames && printNativeFrame(address - 1) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

std::string demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name, nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : name;
}

void printNativeFrames(const void* interrupted) {
  if (!printNativeFrame(interrupted)) {
    std::fprintf(stderr, "   in no library, at address 0x%zx\n", uintptr_t(interrupted));
    return;  // the unwinder would read the instructions there
  }
  NativeWalk walk{interrupted};
  _Unwind_Backtrace(&visitNativeFrame, &walk);
}

}  // namespace cilbridge::vm
