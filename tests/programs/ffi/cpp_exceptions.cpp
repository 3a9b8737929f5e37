#include <cstdio>
#include <stdexcept>

// NOLINTBEGIN(readability-identifier-naming): these are named as C and COM libraries name them
namespace {

struct Guard {
  ~Guard() { ++destroyed; }
  static inline int destroyed = 0;
};

struct Unusual {};

}  // namespace

extern "C" {

int destroyed_guards() { return Guard::destroyed; }

int parse(const char* text, long, long, long, long, long, long, long onStack) {
  const Guard guard;
  if (text[0] == 'i') throw 42;
  if (text[0] == 'u') throw Unusual();
  if (text[0] == 'e') throw std::invalid_argument(text);
  return static_cast<int>(onStack);
}

void always_throws() { throw std::runtime_error("without a transition"); }

int visit(int (*callback)(int), int value) {
  const Guard guard;
  return callback(value) + 1;
}

int visit_and_catch(int (*callback)(int)) {
  try {
    return callback(0);
  } catch (const std::exception& exception) {
    std::puts(exception.what());
    std::fflush(stdout);
    return -1;
  }
}
}
// NOLINTEND(readability-identifier-naming)
