#include "runtime/types/loader_lock.h"

#include <xmmintrin.h>

#include <exception>
#include <optional>

#include "metadata/error.h"
#include "runtime/types/load_errors.h"

namespace cilbridge::types {

namespace {

// Thrown under the lock by work that needs hooks to run. Only the outermost holder catches it.
struct RetryRequest {
  std::function<void()> hooks;
};

// Most holders make one method or signature, which takes less time than to sleep and be woken.
void awaitRelease(const std::atomic<std::thread::id>& holder) {
  constexpr int kMaxSpins = 1000;
  for (int i = 0; i < kMaxSpins && holder.load(std::memory_order_relaxed) != std::thread::id(); i++) _mm_pause();
}

}  // namespace

void LoaderLock::retryAfter(std::function<void()> hooks) { throw RetryRequest{std::move(hooks)}; }

void LoaderLock::runErased(Call call, const void* work) {
  if (isHeldByThisThread()) {
    runNested(call, work);
    return;
  }
  while (!attempt(call, work)) {
  }
}

void LoaderLock::runNested(Call call, const void* work) {
  if (nesting_ == kMaxNesting) {
    fail(ErrorKind::TypeLoad, "Could not load a type because it depends on a cycle or a chain of more than {} others.",
         kMaxNesting);
  }
  ++nesting_;
  call(work);
  --nesting_;  // Nothing under the lock catches an exception, and each attempt starts from zero.
}

bool LoaderLock::attempt(Call call, const void* work) {
  std::optional<RetryRequest> request;
  std::exception_ptr failure;
  std::vector<Assembly*> loaded;
  awaitRelease(holder_);
  {
    const std::lock_guard hold(mutex_);
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    nesting_ = 0;
    try {
      call(work);
    } catch (RetryRequest& thrown) {
      request = std::move(thrown);
    } catch (...) {
      failure = std::current_exception();
    }
    loaded.swap(unannounced_);
    holder_.store({}, std::memory_order_relaxed);
  }

  for (Assembly* assembly : loaded) {
    if (BindingHooks* hooks = assembly->loadContext().hooks()) hooks->assemblyLoaded(*assembly);
  }
  if (failure) std::rethrow_exception(failure);
  if (!request) return true;
  request->hooks();
  return false;
}

CycleGuard::CycleGuard(bool& isInProgress, const Type& type, std::string_view cause) : isInProgress_(isInProgress) {
  if (isInProgress) failTypeLoad(type, cause);
  isInProgress = true;
}

}  // namespace cilbridge::types
