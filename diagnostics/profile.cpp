// --profile: samples become stacks of names when the program has ended.

#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "diagnostics/code_history.h"
#include "diagnostics/output_file.h"
#include "diagnostics/parts.h"
#include "diagnostics/sampler.h"
#include "diagnostics/speedscope.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/code_observers.h"
#include "runtime/vm/exit_actions.h"
#include "runtime/vm/native_frames.h"

namespace cilbridge::diagnostics {
namespace {

std::string nativeFrameName(uintptr_t address) {
  Dl_info place{};
  if (dladdr(reinterpret_cast<const void*>(address), &place) == 0) return "[native code]";
  const std::string library = fmt::format("[{}]", resolver::fileNameOf(place.dli_fname));
  if (place.dli_sname == nullptr) return printable(library);
  const bool isMangled = std::string_view(place.dli_sname).starts_with("_Z");
  return printable(fmt::format("{} {}", isMangled ? vm::demangled(place.dli_sname) : place.dli_sname, library));
}

std::span<const SourceFrame> framesAt(const CodeDescription& code, uintptr_t address) {
  const auto row = std::ranges::upper_bound(code.rows, address - code.address, {}, &CodeRow::end);
  if (row == code.rows.end()) return {};
  return row->frames;
}

class Profile {
 public:
  Profile(Sampler& sampler, const std::string& path) : sampler_(sampler), file_(path, "we") {}

  void noteCode(vm::Thread& thread, const vm::CompiledMethod& code) {
    history_.add(thread, code, sampler_.nextSerial());
  }

  void write(vm::Thread& thread) {
    sampler_.stop(thread);
    sampler_.forEachSample(
        [&](const Sample& sample) { output_.addSample(sample.thread, sample.threadTime, stackOf(thread, sample)); });
    file_.write(output_.toJson(printable(resolver::fileNameOf(thread.runtime().resolver().applicationPath()))));
    if (sampler_.isFull()) std::fputs("cilbridge: the profile is full, and lacks the end of the run\n", stderr);
  }

 private:
  Speedscope::Stack stackOf(vm::Thread& thread, const Sample& sample) {
    Speedscope::Stack stack;
    if (sample.nativeAddress != 0) stack.push_back(output_.frameFor(nativeFrameName(sample.nativeAddress)));
    bool isAtCall = sample.nativeAddress != 0;
    for (const uintptr_t address : sample.addresses.first(std::min(sample.addresses.size(), Sampler::kMaxDepth))) {
      const bool knowsInlining =
          std::exchange(isAtCall, true);  // most other instructions have no position of their own
      const CodeDescription* code = history_.find(thread, address, sample.serial);
      if (code == nullptr) continue;
      std::span<const SourceFrame> frames = framesAt(*code, address);
      if (!knowsInlining && !frames.empty()) frames = frames.last(1);
      for (const SourceFrame& frame : frames) stack.push_back(output_.frameFor(frame.method, frame.file));
    }
    if (sample.addresses.size() > Sampler::kMaxDepth) stack.push_back(output_.frameFor("[further frames]"));
    std::ranges::reverse(stack);
    return stack;
  }

  Sampler& sampler_;
  OutputFile file_;
  CodeHistory history_;
  Speedscope output_;
};

}  // namespace

void profile(vm::Runtime& runtime, const std::string& path) {
  const auto state = std::make_shared<Profile>(runtime.extension<Sampler>(), path);
  runtime.extension<vm::CodeObservers>().add(
      [state](vm::Thread& thread, const vm::CompiledMethod& code) { state->noteCode(thread, code); });
  runtime.extension<vm::ExitActions>().add([state](vm::Thread& thread) { state->write(thread); });
  Sampler::start();
}

}  // namespace cilbridge::diagnostics
