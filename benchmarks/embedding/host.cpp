#include <cilbridge.hpp>

extern "C" void measure(int (*add)(int, int));

int main(int /*argc*/, char** argv) {
  const cilbridge::Runtime runtime;
  measure(runtime.load(argv[1]).type("Work.Counter").pointer<int(int, int)>("Add"));
}
