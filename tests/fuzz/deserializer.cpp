// The input is what Cilbridge.Serializer reads.

#include "corelib/corelib.h"
#include "host/host.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"
#include "target.h"

namespace cilbridge::fuzz {
namespace {

class DeserializerTarget final : public Target {
 public:
  DeserializerTarget() {
    const vm::RuntimeScope scope(host_.runtime());
    corelib::start(scope.thread());
  }

  void run(Blob input) override {
    const vm::RuntimeScope scope(host_.runtime());
    vm::callTopLevel(scope.thread(), read_, input.data(), input.size());
  }

  std::vector<Bytes> seeds() override {
    constexpr int kSeedCount = 64;
    const vm::RuntimeScope scope(host_.runtime());
    vm::Thread& thread = scope.thread();
    const auto apply = [&](types::Method& method, const auto& argument) {
      return vm::callTopLevel<gc::Object*>(thread, method, argument);
    };
    std::vector<Bytes> seeds;
    for (int seed = 0; seed < kSeedCount; seed++) {
      const vm::Root random(thread, apply(methodOf("Graphs", "NewRandom"), seed));
      const vm::Root graph(thread, apply(methodOf("Program", "Make"), random));
      const auto bytes = vm::ArrayView(apply(methodOf("Graphs", "Write"), graph)).elements<uint8_t>();
      seeds.emplace_back(bytes.begin(), bytes.end());
    }
    return seeds;
  }

 private:
  types::Method& methodOf(std::string_view type, std::string_view name) const {
    return *graphs_.findType("", type)->findMethod(name);
  }

  std::string root_ = host::installRootOfExecutable();
  std::string path_ = root_ + "/fuzz/Graphs.dll";
  host::Host host_{{.assemblyPath = path_,
                    .installRoot = root_,
                    .jit = {.setting = jit::Options::Setting::Quick, .storeFolder = ""}}};
  types::Assembly& graphs_ = host_.runtime().types().defaultContext().loadFile(path_);
  types::Method& read_ = methodOf("Graphs", "Read");
};

}  // namespace

std::unique_ptr<Target> makeDeserializerTarget() { return std::make_unique<DeserializerTarget>(); }

}  // namespace cilbridge::fuzz
