// When a method is compiled in which setting, and how its code is installed.

#include "jit/compiler.h"

#include <cstring>
#include <map>
#include <mutex>

#include "jit/background_queue.h"
#include "jit/import/profile.h"
#include "jit/pipeline.h"
#include "jit/store/code_store.h"
#include "metadata/attributes.h"
#include "metadata/error.h"
#include "runtime/vm/exit_actions.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/speculation.h"

namespace cilbridge::jit {

namespace {

// About where the time spent in quick code has come to what optimizing it would take.
constexpr int32_t kHotCalls = 1000;
constexpr int32_t kHotIterations = 20000;

struct Notes : vm::CompilerNotes {
  Counters counters{kHotCalls, kHotIterations};
  std::atomic<bool> isPromoted = false;
  std::atomic<const void*> finalCode = nullptr;
  std::atomic<Profile*> profile = nullptr;
  std::mutex mutex;
  std::vector<std::unique_ptr<Profile>> profiles;  // more than one if threads raced to compile
  std::map<uint32_t, const void*> loopEntries;
};

Notes& notesOf(vm::Thread& thread, types::Method& method) {
  vm::CompilerNotes* notes = vm::compilerNotesOf(thread, method);
  return static_cast<Notes&>(notes != nullptr ? *notes
                                              : vm::attachCompilerNotes(thread, method, std::make_unique<Notes>()));
}

const Profile* findProfile(vm::Thread& thread, types::Method& method) {
  const auto* notes = static_cast<const Notes*>(vm::compilerNotesOf(thread, method));
  return notes != nullptr ? notes->profile.load() : nullptr;
}

ImportRequest optimizing(types::Method& method) {
  return {.method = method, .optimizes = true, .findProfile = findProfile};
}

// A call goes past the callee's entry stub once that can no longer change.
int64_t callTargetOf(vm::Thread& thread, const Relocation& relocation, const ImportRequest& request,
                     const std::byte* code) {
  auto& callee = relocation.symbol.as<types::Method>();
  if (&callee == &request.method && request.counters == nullptr && !request.loopOffset) return intptr_t(code);
  const auto* notes = static_cast<const Notes*>(vm::compilerNotesOf(thread, callee));
  const void* finalCode = notes != nullptr ? notes->finalCode.load() : nullptr;
  return finalCode != nullptr ? intptr_t(finalCode) : relocation.address;
}

int64_t valueOf(vm::Thread& thread, const Relocation& relocation, const ImportRequest& request, const std::byte* code) {
  switch (relocation.form) {
    case Relocation::Form::Relative32:
      return callTargetOf(thread, relocation, request, code) - intptr_t(code + relocation.offset + relocation.size());
    case Relocation::Form::Bucket32:
      return vm::DispatchTable::bucketOf(reinterpret_cast<const void*>(relocation.address)) * sizeof(void*);
    default: return relocation.address;
  }
}

const void* install(vm::Thread& thread, const ImportRequest& request, MachineCode code) {
  const vm::CodeSpace space = vm::allocateCode(thread, request.method, code.bytes.size());
  for (const Relocation& relocation : code.relocations) {
    const int64_t value = valueOf(thread, relocation, request, space.executable);
    std::memcpy(&code.bytes[relocation.offset], &value, relocation.size());
  }
  std::memcpy(space.writable, code.bytes.data(), code.bytes.size());
  code.description->method = &request.method;
  code.description->code = space.executable;
  code.description->size = code.bytes.size();
  return vm::publishCode(thread, std::move(code.description)).code;
}

class TieredCompiler : public vm::Compiler {
 public:
  TieredCompiler(vm::Runtime& runtime, Options options) : options_(std::move(options)), store_(runtime, options_) {
    runtime.extension<vm::ExitActions>().add([this](vm::Thread& /*thread*/) { store_.saveIfWorthwhile(); });
  }

  CodeStore& store() { return store_; }

  void compile(vm::Thread& thread, types::Method& method) override {
    using metadata::MethodImplAttributes;
    const auto has = [&](uint32_t attribute) { return (method.implAttributes() & attribute) != 0; };
    if (options_.setting == Options::Setting::Quick || has(MethodImplAttributes::kNoOptimization)) {
      compileForGood(thread, {method, false});
    } else if (options_.setting == Options::Setting::Optimized || has(MethodImplAttributes::kAggressiveOptimization)) {
      compileForGood(thread, optimizing(method));
    } else {
      compileToProfile(thread, method);
    }
  }

  void promote(vm::Thread& thread, types::Method& method) override {
    Notes& notes = notesOf(thread, method);
    notes.counters.calls = INT32_MAX;
    if (notes.isPromoted.exchange(true)) return;
    // A collectible method could be unloaded while it waited, and the program could end before a dump.
    const bool mayWait = !method.loadContext().isCollectible() && options_.dumpIr.empty() && options_.dumpAsm.empty();
    if (mayWait) {
      promotions_.add(thread, method);
    } else {
      optimize(thread, method);
    }
  }

  const void* loopEntry(vm::Thread& thread, types::Method& method, uint32_t ilOffset) override {
    Notes& notes = notesOf(thread, method);
    notes.counters = {.calls = 0, .iterations = kHotIterations};  // the next call promotes the whole method
    {
      const std::scoped_lock lock(notes.mutex);
      if (const auto known = notes.loopEntries.find(ilOffset); known != notes.loopEntries.end()) return known->second;
    }
    notes.profile.load()->isPartial = true;
    ImportRequest request = optimizing(method);
    request.loopOffset = ilOffset;
    const void* code = build(thread, request);
    const std::scoped_lock lock(notes.mutex);
    return notes.loopEntries.try_emplace(ilOffset, code).first->second;
  }

 private:
  const void* build(vm::Thread& thread, const ImportRequest& request) const {
    return install(thread, request, translate(thread, request, options_));
  }

  void compileToProfile(vm::Thread& thread, types::Method& method) {
    Notes& notes = notesOf(thread, method);
    auto profile = std::make_unique<Profile>();
    const ImportRequest request{.method = method, .counters = &notes.counters, .recording = profile.get()};
    const void* code = install(thread, request, store_.findOrTranslate(thread, request));
    const std::scoped_lock lock(notes.mutex);
    notes.profiles.push_back(std::move(profile));
    if (notes.finalCode != nullptr) return;  // another thread has compiled and promoted it meanwhile
    notes.profile = notes.profiles.back().get();
    vm::redirectEntry(thread, method, code);
  }

  // The program has not asked for this, so it sees nothing of a failure: the quick code stays.
  void optimize(vm::Thread& thread, types::Method& method) const {
    try {
      vm::speculate(thread, [&] { compileForGood(thread, optimizing(method)); });
    } catch (const Error&) {
      return;
    }
  }

  void compileForGood(vm::Thread& thread, const ImportRequest& request) const {
    const void* code = build(thread, request);
    Notes& notes = notesOf(thread, request.method);
    const std::scoped_lock lock(notes.mutex);
    notes.finalCode = code;
    vm::redirectEntry(thread, request.method, code);
  }

  Options options_;
  CodeStore store_;
  BackgroundQueue promotions_{[this](vm::Thread& thread, types::Method& method) { optimize(thread, method); }};
};

}  // namespace

std::unique_ptr<vm::Compiler> makeCompiler(vm::Runtime& runtime, Options options) {
  return std::make_unique<TieredCompiler>(runtime, std::move(options));
}

CodeStore& storeOf(vm::Runtime& runtime) { return static_cast<TieredCompiler&>(runtime.compiler()).store(); }

}  // namespace cilbridge::jit
