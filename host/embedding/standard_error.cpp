// Debian's static libraries refer to `stderr` in a way that a shared library may use only for its own symbols. So the
// linker's --wrap turns each reference into one to this copy.

#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
extern FILE* __real_stderr;
[[gnu::visibility("hidden")]] FILE* __wrap_stderr = __real_stderr;
}
// NOLINTEND(readability-identifier-naming)
