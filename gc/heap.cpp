#include "gc/heap.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "gc/allocator.h"
#include "gc/collection.h"
#include "gc/compactor.h"
#include "gc/evacuator.h"
#include "gc/finalization.h"
#include "gc/marking_cycle.h"
#include "gc/policy.h"
#include "gc/system_memory.h"
#include "gc/verifier.h"

namespace cilbridge::gc {

// The parts of a heap. `lock` guards all but the handles and finalization, whose own locks are taken after it.
struct HeapState {
  using Clock = std::chrono::steady_clock;

  HeapState(const HeapOptions& options, size_t limitBytes)
      : verifiesCollections(options.verify),
        spaces(Spaces::reserve(limitBytes, options.stress)),
        blocks(spaces->blocks),
        cycle(*spaces),
        policy(*spaces, cycle, limitBytes, options.nurseryBytes),
        allocator(*spaces, policy, lock),
        finalization(*spaces) {}

  [[nodiscard]] CollectionRequest request(CollectionKind kind) const { return {kind, latestIndex[0].load()}; }
  void collect(CollectionKind kind, RootSource& source, HiddenReferences* hidden);
  void collectYoung(RootSet& roots, HiddenReferences* hidden, CollectionRecord& record);
  void endCycle(const RootSet& roots, HiddenReferences* hidden, CollectionRecord& record);
  void collectAll(const RootSet& roots, HiddenReferences* hidden, bool isExhaustive, CollectionRecord& record);
  void account(CollectionKind kind, CollectionRecord& record);

  const bool verifiesCollections;
  const Clock::time_point birth = Clock::now();
  std::mutex lock;
  std::unique_ptr<Spaces> spaces;
  Blocks& blocks;
  MarkingCycle cycle;
  Policy policy;
  Allocator allocator;
  HandleTable handles;
  Finalization finalization;
  Statistics statistics;
  // By CollectionKind: the index of the last collection that was at least so thorough.
  std::array<std::atomic<uint64_t>, 3> latestIndex = {};
};

void HeapState::collect(CollectionKind kind, RootSource& source, HiddenReferences* hidden) {
  const Clock::time_point start = Clock::now();
  RootSet roots(source);  // before any lock is taken, so that the VM may call back
  const std::lock_guard guard(lock);

  CollectionRecord record{.index = statistics.last.index + 1, .before = spaces->sizes};
  record.before.generations[0] = allocator.retireBuffers();
  roots.resolve(blocks);
  if (kind == CollectionKind::Minor && !Evacuator::reserveRoom(blocks)) kind = CollectionKind::Full;
  if (kind == CollectionKind::Minor) {
    collectYoung(roots, hidden, record);
  } else {
    collectAll(roots, hidden, kind == CollectionKind::Exhaustive, record);
  }
  blocks.trim(kind == CollectionKind::Exhaustive ? 0 : policy.retainedBytes());
  if (kind == CollectionKind::Minor) blocks.prepare(policy.expectedBytes());
  record.pause = Clock::now() - start;
  account(kind, record);
}

void HeapState::collectYoung(RootSet& roots, HiddenReferences* hidden, CollectionRecord& record) {
  cycle.suspend();
  const bool endsCycle = policy.endsCycle();
  const size_t edenBytes = blocks.bytesIn(Space::Eden);
  Evacuator evacuator(*spaces, policy.survivorBytes(), endsCycle);
  record.pinnedObjects = Collection(evacuator, blocks, handles, finalization, false).run(roots);
  record.generation = 1;
  record.survivedBytes = evacuator.survivedBytes();
  policy.afterMinor(edenBytes, evacuator.copiedBytes(), evacuator.tracedBytes());

  if (!cycle.isActive() && !policy.startsCycle()) return;
  roots.reload(blocks);
  if (endsCycle) {
    endCycle(roots, hidden, record);
  } else {
    cycle.resume(roots, handles, hidden, policy.markingQuota());
  }
}

void HeapState::endCycle(const RootSet& roots, HiddenReferences* hidden, CollectionRecord& record) {
  cycle.marker().startLastPass(hidden);
  record.pinnedObjects = Collection(cycle.marker(), blocks, handles, finalization, true).run(roots);
  cycle.end();
  record.generation = kMaxGeneration;
  record.survivedBytes = spaces->sizes.total();
  policy.afterCycle();
}

void HeapState::collectAll(const RootSet& roots, HiddenReferences* hidden, bool isExhaustive,
                           CollectionRecord& record) {
  cycle.end();
  Compactor compactor(*spaces, isExhaustive, policy.survivorBytes(), hidden);
  record.pinnedObjects = Collection(compactor, blocks, handles, finalization, true).run(roots);
  record.generation = kMaxGeneration;
  record.survivedBytes = spaces->sizes.total();
  policy.afterFull();
}

void HeapState::account(CollectionKind kind, CollectionRecord& record) {
  record.after = spaces->sizes;
  record.fragmentedBytes = blocks.usedBytes() - record.after.total();
  record.committedBytes = blocks.committedBytes();
  record.pendingFinalizers = finalization.pendingCount();
  for (int generation = 0; generation <= record.generation; ++generation) ++statistics.collections[generation];
  for (size_t level = 0; level <= static_cast<size_t>(kind); ++level) latestIndex[level] = record.index;
  statistics.totalPause += record.pause;
  statistics.last = record;
  (record.generation < kMaxGeneration ? statistics.lastMinor : statistics.lastFull) = record;
}

Heap::Heap(const HeapOptions& options)
    : state_(std::make_unique<HeapState>(options, options.limitBytes != 0 ? options.limitBytes : defaultHeapLimit())),
      cardTable_(state_->blocks.cards()) {}

Heap::~Heap() = default;

HandleTable& Heap::handles() { return state_->handles; }

void Heap::attach(AllocationBuffer& buffer) {
  const std::lock_guard guard(state_->lock);
  state_->allocator.attach(buffer);
}

void Heap::detach(AllocationBuffer& buffer) {
  const std::lock_guard guard(state_->lock);
  state_->allocator.detach(buffer);
}

Allocation Heap::allocate(AllocationBuffer& buffer, const Shape& shape, uint32_t length, Placement placement) {
  const Allocator::Grant grant = state_->allocator.allocate(buffer, shape.sizeFor(length), placement);
  if (grant.start != nullptr) return {AllocationBuffer::initialize(grant.start, shape, length)};
  if (grant.collection) return {nullptr, state_->request(*grant.collection)};
  return {};
}

bool Heap::isStillNeeded(const CollectionRequest& request) const {
  return state_->latestIndex[static_cast<size_t>(request.kind)] <= request.afterIndex;
}

void Heap::collect(CollectionKind kind, RootSource& roots, HiddenReferences* hidden) {
  const auto verifyOrAbort = [&](const char* when) {
    const auto failure = state_->verifiesCollections ? verify(roots) : std::nullopt;
    if (!failure) return;
    std::fprintf(stderr, "cilbridge: the heap is broken %s a collection: %s\n", when, failure->c_str());
    std::abort();
  };
  verifyOrAbort("before");
  state_->collect(kind, roots, hidden);
  verifyOrAbort("after");
}

void Heap::registerFinalizer(Object* object, FinalizerKind kind) { state_->finalization.arm(object, kind); }
void Heap::suppressFinalizer(Object* object) { state_->finalization.suppress(object); }
Object* Heap::takeFinalizable() { return state_->finalization.take(); }
size_t Heap::pendingFinalizers() const { return state_->finalization.pendingCount(); }

int Heap::generationOf(const Object* object) const {
  constexpr size_t kLargeObjectSize = 85000;  // the documented threshold of System.GC
  const Space space = state_->blocks.spaceOf(object);
  if (!isYoung(space) || object->size() >= kLargeObjectSize) return kMaxGeneration;
  return space == Space::Eden ? 0 : 1;
}

Statistics Heap::statistics() const {
  const std::lock_guard guard(state_->lock);
  // Retiring a buffer takes back its unused bytes, but the total must never be seen to fall.
  uint64_t& allocated = state_->statistics.allocatedBytes;
  allocated = std::max(allocated, state_->allocator.allocatedBytes());

  Statistics result = state_->statistics;
  result.liveBytes = state_->spaces->sizes.total() + state_->allocator.edenBytes();
  result.committedBytes = state_->blocks.committedBytes();
  result.limitBytes = state_->policy.limitBytes();
  result.nurseryBytes = state_->policy.nurseryBytes();
  result.externalBytes = state_->policy.externalBytes();
  result.elapsed = HeapState::Clock::now() - state_->birth;
  return result;
}

bool Heap::setLimit(size_t bytes) {
  const std::lock_guard guard(state_->lock);
  return state_->policy.setLimit(bytes);
}

std::optional<CollectionRequest> Heap::addMemoryPressure(size_t bytes) {
  const std::lock_guard guard(state_->lock);
  state_->policy.addExternal(bytes);
  const auto due = state_->policy.dueBefore(Placement::Pinned, 0, 0);
  return due ? std::optional(state_->request(*due)) : std::nullopt;
}

void Heap::removeMemoryPressure(size_t bytes) {
  const std::lock_guard guard(state_->lock);
  state_->policy.removeExternal(bytes);
}

Object* Heap::objectAround(const void* pointer) {
  const std::lock_guard guard(state_->lock);
  state_->allocator.publishBuffers();
  return state_->blocks.findObject(pointer);
}

std::optional<std::string> Heap::verify(RootSource& roots) {
  const RootSet rootSet(roots);
  const std::lock_guard guard(state_->lock);
  state_->allocator.publishBuffers();
  return Verifier(state_->blocks).run(rootSet, state_->handles);
}

}  // namespace cilbridge::gc
