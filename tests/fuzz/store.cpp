// The input is a file of stored code. Mutation cannot keep a checksum right, so an input that is no such file is taken
// for what lies behind the checksums: a table of assemblies, a list of dependencies and a body. No code is run.

#include "bare_runtime.h"
#include "jit/import/profile.h"
#include "jit/pipeline.h"
#include "jit/store/store_file.h"
#include "jit/store/stored_method.h"
#include "runtime/types/method.h"
#include "target.h"

namespace cilbridge::fuzz {
namespace {

constexpr uint64_t kRuntimeKey = 1;

struct QuickRequest {
  explicit QuickRequest(types::Method& method)
      : request{.method = method, .counters = &counters, .recording = &profile} {}

  jit::Counters counters{};
  jit::Profile profile;
  jit::ImportRequest request;
};

class StoreTarget final : public Target {
 public:
  void run(Blob input) override {
    const jit::StoreFile file(input, kRuntimeKey);
    for (const jit::StoredRecord& record : file.records()) file.find(record.key);
    file.find(input);

    const vm::RuntimeScope scope(bare_.next().runtime);
    if (file.size() == 0) allowingRefusal([&] { decode(scope.thread(), input); });
  }

  std::vector<Bytes> seeds() override {
    const vm::RuntimeScope scope(bare_.next().runtime);
    std::vector<Bytes> seeds;
    for (const std::string_view name : {"Array", "Environment", "Exception", "Random", "Version"}) {
      for (types::Method* method : scope.thread().types().coreType("System", name).methods()) {
        if (method->hasBody() && !method->containsGenericParameters()) addSeeds(scope.thread(), *method, seeds);
      }
    }
    return seeds;
  }

 private:
  void decode(vm::Thread& thread, Blob input) const {
    jit::ByteReader parts(input);
    jit::AssemblyTable assemblies(thread.types().defaultContext(), parts.readRun());
    const Blob dependencies = parts.readRun();
    if (assemblies.includesStale(dependencies) || !assemblies.areCurrent(dependencies)) return;
    QuickRequest quick(*thread.types().core(types::CoreType::Object).findMethod("ToString"));
    jit::decodeMethod(thread, quick.request, parts.rest(), assemblies, own_);
  }

  void addSeeds(vm::Thread& thread, types::Method& method, std::vector<Bytes>& seeds) const {
    QuickRequest quick(method);
    jit::AssemblyTable assemblies(thread.types().defaultContext(), {});
    jit::ByteWriter dependencies;
    dependencies.writeNumber(assemblies.indexOf(thread.types().coreLib()));
    const auto body = jit::encodeMethod(quick.request, jit::translate(thread, quick.request, {}), assemblies, own_);
    if (!body) return;

    jit::ByteWriter parts;
    parts.writeRun(assemblies.toBytes());
    parts.writeRun(dependencies.bytes);
    parts.writeRaw(*body);
    seeds.push_back(std::move(parts.bytes));
    const jit::StoredRecord record{jit::blobOf<char>(method.name()), dependencies.bytes, *body};
    seeds.push_back(jit::StoreFile::compose(kRuntimeKey, assemblies.toBytes(), {&record, 1}));
  }

  Renewed<BareRuntime> bare_;
  jit::OwnImage own_ = jit::OwnImage::find();
};

}  // namespace

std::unique_ptr<Target> makeStoreTarget() { return std::make_unique<StoreTarget>(); }

}  // namespace cilbridge::fuzz
