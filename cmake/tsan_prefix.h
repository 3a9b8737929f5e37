#pragma once

// The tsan preset puts this before every file. clang 14's TSan does not see pthread_mutex_clocklock, and would report
// all that a std::timed_mutex guards, so libstdc++ is made to use pthread_mutex_timedlock.
#include <bits/c++config.h>
#undef _GLIBCXX_USE_PTHREAD_MUTEX_CLOCKLOCK
