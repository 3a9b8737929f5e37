#include "metadata/error.h"

#include <cstdio>
#include <cstdlib>

namespace cilbridge {

void detail::throwError(ErrorKind kind, fmt::string_view format, fmt::format_args arguments) {
  throw Error(kind, fmt::vformat(format, arguments));
}

void detail::checkFailed(const char* file, int line, const char* condition, std::string_view message) {
  internalError(fmt::format("{}:{}: {} (failed: {})", file, line, message, condition));
}

void internalError(std::string_view message) {
  std::fprintf(stderr, "cilbridge: internal error: %.*s\n", static_cast<int>(message.size()), message.data());
  std::abort();
}

}  // namespace cilbridge
