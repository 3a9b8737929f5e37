#pragma once

#include <functional>
#include <thread>

namespace cilbridge::gc {

// Starts a thread that takes none of the process's signals. The result is not joinable if the system refuses.
std::jthread startHelperThread(std::function<void(const std::stop_token&)> work);

}  // namespace cilbridge::gc
