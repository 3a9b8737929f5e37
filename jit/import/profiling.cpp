#include "jit/import/profiling.h"

#include "jit/import/objects.h"
#include "jit/import/profile.h"
#include "runtime/vm/mirrors.h"

namespace cilbridge::jit {

namespace {

constexpr uint32_t kCallsToTrustCounts = 200;
constexpr uint32_t kCallsForEachColdRun = 300;  // so that setting up on the first call counts as cold
constexpr size_t kMostGuards = 2;
constexpr ptrdiff_t kSamplesForFirstGuard = 3;
constexpr ptrdiff_t kSamplesForSecondGuard = 2;

Value* addressInProfile(Frame& frame, const void* address) {
  return frame.context.graph.symbol(Kind::I64, {Symbol::Role::Counter, &frame.method}, address);
}

size_t blockIndexOf(const Frame& frame) { return frame.block - frame.scan.blocks.data(); }

void sample(Frame& frame, Value* value) {
  Builder& builder = frame.context.builder;
  CallSamples& samples = frame.context.recording->samplesAt(frame.nextOffset);
  Value* address = addressInProfile(frame, &samples);
  Value* count = builder.load(Storage::I4, address, offsetof(CallSamples, count));
  builder.store(Storage::I4, address, offsetof(CallSamples, count), builder.binaryWith(Op::Add, count, 1));
  Value* index = builder.binaryWith(Op::And, count, std::ssize(samples.latest) - 1);
  builder.store(Storage::I8, builder.indexed(address, index, sizeof(void*), offsetof(CallSamples, latest)), 0, value);
}

const Profile* profileOf(const Frame& frame) {
  const Context& context = frame.context;
  return context.optimizes && context.findProfile != nullptr ? context.findProfile(context.thread, frame.method)
                                                             : nullptr;
}

bool hasTrustworthyCounts(const Profile& profile) {
  return !profile.isPartial && profile.blockCounts.front() >= kCallsToTrustCounts;
}

bool hardlyRuns(const Profile& profile, size_t block) {
  return profile.blockCounts[block] <= profile.blockCounts.front() / kCallsForEachColdRun;
}

std::vector<const void*> frequentSamples(const Frame& frame) {
  const Profile* profile = profileOf(frame);
  if (profile == nullptr || !profile->calls.contains(frame.nextOffset) || heatOf(frame) == Heat::Cold) return {};
  const CallSamples samples = profile->calls.at(frame.nextOffset);
  std::vector<const void*> rest(samples.latest.begin(), samples.latest.end());
  std::erase(rest, nullptr);

  std::vector<const void*> frequent;
  while (!rest.empty() && frequent.size() < kMostGuards) {
    const auto countOf = [&](const void* item) { return std::count(rest.begin(), rest.end(), item); };
    const void* best = *std::max_element(rest.begin(), rest.end(),
                                         [&](const void* a, const void* b) { return countOf(a) < countOf(b); });
    if (countOf(best) < (frequent.empty() ? kSamplesForFirstGuard : kSamplesForSecondGuard)) break;
    frequent.push_back(best);
    std::erase(rest, best);
  }
  return frequent;
}

}  // namespace

void countBlock(Frame& frame) {
  Profile* profile = frame.context.recording;
  if (profile == nullptr) return;
  profile->blockCounts.resize(frame.scan.blocks.size());
  frame.context.builder.emit(Op::Count, Kind::Void,
                             {addressInProfile(frame, &profile->blockCounts[blockIndexOf(frame)])});
}

Heat heatOf(const Frame& frame) {
  const Heat ofCaller = frame.caller != nullptr ? heatOf(*frame.caller) : Heat::Hot;
  const Profile* profile = profileOf(frame);
  if (ofCaller == Heat::Cold || profile == nullptr || frame.block == nullptr)
    return ofCaller == Heat::Cold ? Heat::Cold : Heat::Unknown;
  if (profile->blockCounts.empty()) return ofCaller;

  const uint32_t calls = profile->blockCounts.front();
  const uint32_t runs = profile->blockCounts[blockIndexOf(frame)];
  if (!hasTrustworthyCounts(*profile)) return runs >= kCallsToTrustCounts ? Heat::Hot : Heat::Unknown;
  if (hardlyRuns(*profile, blockIndexOf(frame))) return Heat::Cold;
  return runs >= calls / 4 ? ofCaller : Heat::Warm;
}

size_t sizeThatRuns(const Frame& frame) {
  size_t size = frame.source.body().code.size();
  const Profile* profile = profileOf(frame);
  if (profile == nullptr || profile->blockCounts.empty() || !hasTrustworthyCounts(*profile)) return size;
  for (size_t i = 0; i < frame.scan.blocks.size(); i++) {
    if (hardlyRuns(*profile, i)) size -= frame.scan.blocks[i].end - frame.scan.blocks[i].start;
  }
  return size;
}

void sampleReceiver(Frame& frame, Value* object) {
  if (frame.context.recording == nullptr) return;
  // A type that can be unloaded might be gone by the time that the sample is read.
  Builder& builder = frame.context.builder;
  Value* type = loadTypeOf(frame.context, object);
  Value* flags = builder.load(Storage::I4, type, offsetof(types::MethodTable, flags));
  Value* mayGo = builder.binaryWith(Op::And, flags, types::method_table_flags::kHasHiddenReferences);
  sample(frame, builder.select(builder.isZero(mayGo), type, builder.int64(0)));
}

void sampleTarget(Frame& frame, Value* code) {
  if (frame.context.recording != nullptr) sample(frame, code);
}

std::vector<types::Type*> likelyReceivers(const Frame& frame) {
  std::vector<types::Type*> receivers;
  for (const void* type : frequentSamples(frame))
    receivers.push_back(static_cast<types::Type*>(const_cast<void*>(type)));
  return receivers;
}

std::vector<types::Method*> likelyTargets(const Frame& frame) {
  std::vector<types::Method*> targets;
  for (const void* entry : frequentSamples(frame)) {
    types::Method* method = vm::methodOfEntry(frame.context.thread, entry);
    if (method != nullptr && !method->loadContext().isCollectible()) targets.push_back(method);
  }
  return targets;
}

}  // namespace cilbridge::jit
