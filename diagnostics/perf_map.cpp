// --perf-map. The format is that of tools/perf/Documentation/jit-interface.txt in Linux.

#include <unistd.h>

#include <mutex>

#include "diagnostics/code_description.h"
#include "diagnostics/output_file.h"
#include "diagnostics/parts.h"
#include "runtime/vm/code_observers.h"

namespace cilbridge::diagnostics {
namespace {

// Anyone may write to /tmp, so this makes a new file or fails: it never writes through what it finds there.
OutputFile createPerfMap() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  unlink(path.c_str());
  return {path, "wxe"};
}

class PerfMap {
 public:
  void add(const vm::CompiledMethod& code) {
    const std::string line = fmt::format("{:x} {:x} {}\n", uintptr_t(code.code), code.size, nameOf(*code.method));
    const std::scoped_lock lock(mutex_);
    file_.write(line);
  }

 private:
  std::mutex mutex_;
  OutputFile file_ = createPerfMap();
};

}  // namespace

void writePerfMap(vm::Runtime& runtime) {
  auto& map = runtime.extension<PerfMap>();
  runtime.extension<vm::CodeObservers>().add(
      [&map](vm::Thread& /*thread*/, const vm::CompiledMethod& code) { map.add(code); });
}

}  // namespace cilbridge::diagnostics
