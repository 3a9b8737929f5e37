#pragma once

#include <atomic>
#include <mutex>
#include <string_view>

namespace cilbridge::ffi {

// CoreLib loads ICU as soon as it so much as lowers a letter's case, which is a fifth of a small program's time. So it
// is told that this has succeeded, and ICU is loaded when the first import that needs it is bound. One to a runtime.
class DeferredIcu {
 public:
  // For CoreLib's imports. Null for all but the one that loads ICU.
  const void* standInFor(std::string_view symbol);

  // In native mode. Ends the process if there is no ICU, as CoreLib would have.
  void loadIfNeededBy(std::string_view symbol, void* library);

 private:
  std::atomic<bool> isOwed_ = false;
  std::once_flag loading_;
};

}  // namespace cilbridge::ffi
