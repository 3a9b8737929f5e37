#include "gc/helper_thread.h"

#include <pthread.h>

#include <csignal>
#include <system_error>
#include <utility>

namespace cilbridge::gc {

std::jthread startHelperThread(std::function<void(const std::stop_token&)> work) {
  sigset_t all;
  sigset_t saved;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &saved);  // the thread inherits it
  std::jthread thread;
  try {
    thread = std::jthread(std::move(work));
  } catch (const std::system_error&) {
    // The caller does without.
  }
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  return thread;
}

}  // namespace cilbridge::gc
