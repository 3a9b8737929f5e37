#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <numeric>
#include <random>
#include <shared_mutex>
#include <thread>

#include "world.h"

namespace cilbridge::gc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Optional;
using enum CollectionKind;

// Prepends nodes tagged 1, 2, ... until the count is reached or memory runs out. Returns how many.
size_t growList(World& world, Object*& head, size_t count, Placement placement = Placement::Movable) {
  for (size_t made = 0; made < count; ++made) {
    Object* node = world.make(kNode, made + 1, 0, placement);
    if (node == nullptr) return made;
    world.store(field(node, 0), head);
    head = node;
  }
  return count;
}

bool isIntactList(Object* head, size_t count) {
  for (; head != nullptr && head->header() == count; head = field(head, 0).load()) --count;
  return head == nullptr && count == 0;
}

Object*& oldRoot(World& world, Object* object) {
  Object*& root = world.root(object);
  world.collect(Minor);
  world.collect(Minor);
  return root;
}

TEST(Generations, AnObjectAgesByOneWithEachCollection) {
  for (const CollectionKind kind : {Minor, Full, Exhaustive}) {
    World world;
    Object*& object = world.root(world.make(kLeaf));
    for (const int expected : {0, 1, 2, 2}) {
      EXPECT_EQ(world.heap.generationOf(object), expected);
      world.collect(kind);
    }
    EXPECT_THAT(world.heap.statistics().collections, ::testing::ElementsAre(4, 4, kind == Minor ? 0 : 4));
  }
}

TEST(Generations, GarbageNeedsOnlyMinorCollectionsAndLittleMemory) {
  World world(HeapOptions{});
  for (int i = 0; i < 20'000; ++i) world.make(kBytes, 0, i % 100 == 0 ? 300'000 : 5000);
  const Statistics statistics = world.heap.statistics();
  EXPECT_GT(statistics.collections[0], 10U);
  EXPECT_EQ(statistics.collections[2], 0U);
  EXPECT_LT(statistics.committedBytes, 8 * kMegabyte);
}

TEST(Generations, ALongListSurvivesAndTheNurseryGrows) {
  World world(HeapOptions{});
  const size_t nursery = world.heap.statistics().nurseryBytes;
  Object*& head = world.root();
  growList(world, head, 1'000'000);
  world.collect(Exhaustive);
  EXPECT_TRUE(isIntactList(head, 1'000'000));
  EXPECT_GT(world.heap.statistics().nurseryBytes, nursery);
  EXPECT_EQ(world.heap.statistics().liveBytes, 1'000'000U * kNode.baseSize);
}

TEST(Compaction, ClosesTheGapsInTheOldGeneration) {
  World world;
  Object*& array = world.root(world.make(kReferences, 0, 100'000));
  for (size_t i = 0; i < 100'000; ++i) world.store(element(array, i), world.make(kNode, i));
  world.collect(Full);
  world.collect(Full);
  for (size_t i = 0; i < 100'000; i += 2) world.store(element(array, i), nullptr);
  world.collect(Full);
  EXPECT_LT(world.heap.statistics().last.fragmentedBytes, kMegabyte / 4);
  for (size_t i = 1; i < 100'000; i += 2) ASSERT_EQ(element(array, i).load()->header(), i);
}

TEST(Roots, PointersOutsideTheHeapAreLeftAlone) {
  World world;
  World other;
  Object* foreign = other.make(kLeaf);
  void* pointer = &world;
  world.moreRoots = [&](RootVisitor& visitor) { visitor.visitPinnedInterior(InteriorSlot(&pointer)); };
  Object*& node = world.root(world.make(kNode));
  world.store(field(node, 1), foreign);
  world.store(Slot(&world.root()), foreign);
  for (const CollectionKind kind : {Minor, Exhaustive}) world.collect(kind);
  EXPECT_EQ(pointer, &world);
  EXPECT_EQ(field(node, 1).load(), foreign);
  EXPECT_EQ(world.roots.back(), foreign);
}

TEST(Roots, APointerJustPastABlockBelongsToItsLastObject) {
  for (const uint32_t size : {32 * 1024, 128 * 1024}) {
    World world({.stress = true, .verify = true});
    world.make(kBytes, 1, size - kBytes.baseSize);
    void* end = world.make(kBytes, 2, size - kBytes.baseSize)->start() + size;
    world.make(kBytes, 3, size - kBytes.baseSize);
    world.moreRoots = [&](RootVisitor& visitor) { visitor.visitInterior(InteriorSlot(&end)); };
    for (const CollectionKind kind : {Minor, Minor, Full}) world.collect(kind);
    EXPECT_EQ(Object::startingAt(static_cast<std::byte*>(end) - size)->header(), 2U);
    EXPECT_EQ(world.heap.statistics().liveBytes, size);
  }
}

TEST(Pinning, PromotionFillsTheSpaceAroundPinnedObjects) {
  World world;
  for (int i = 0; i < 40; ++i) {
    world.heap.handles().allocate(HandleKind::Pinned, world.make(kLeaf));
    for (int garbage = 0; garbage < 3; ++garbage) world.make(kBytes, 0, 22'000);
  }
  Object*& head = oldRoot(world, nullptr);
  const size_t fragmented = world.heap.statistics().last.fragmentedBytes;
  growList(world, head, 50'000);
  for (const CollectionKind kind : {Minor, Minor}) world.collect(kind);
  EXPECT_EQ(world.heap.statistics().last.fragmentedBytes, fragmented - size_t{50'000} * kNode.baseSize);
}

TEST(Pinning, SmallPinnedObjectsArePackedAndTheirSpaceIsReused) {
  World world;
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 20'000; ++i) {
      Object* object = world.make(kLeaf, 0, 0, Placement::Pinned);
      if (i % 100 == 0) world.root(object);
    }
    world.collect(Full);
  }
  EXPECT_EQ(world.heap.generationOf(world.make(kLeaf, 0, 0, Placement::Pinned)), kMaxGeneration);
  EXPECT_LT(world.heap.statistics().committedBytes, kMegabyte);
}

TEST(Limits, RunningOutOfMemoryIsAResultAndPasses) {
  for (const Placement placement : {Placement::Movable, Placement::Pinned}) {
    World world({.limitBytes = 8 * kMegabyte});
    Object*& head = world.root();
    const size_t count = growList(world, head, 1'000'000, placement);
    EXPECT_GT(count * kNode.baseSize, 7 * kMegabyte);
    EXPECT_LT(count * kNode.baseSize, 8 * kMegabyte);
    EXPECT_TRUE(isIntactList(head, count));
    head = nullptr;
    EXPECT_NE(world.make(kBytes, 0, 7 * kMegabyte), nullptr);
  }
}

TEST(Limits, GarbageInANearlyFullHeapNeedsOnlyMinorCollections) {
  World world({.limitBytes = 16 * kMegabyte});
  world.root(world.make(kBytes, 0, 15 * kMegabyte));
  for (int age = 0; age < 2; ++age) world.collect(Full);
  for (int i = 0; i < 10'000; ++i) ASSERT_NE(world.make(kBytes, 0, 1000), nullptr);
  EXPECT_EQ(world.heap.statistics().collections[kMaxGeneration], 2U);
}

TEST(Limits, AnImpossibleSizeIsRefusedWithoutCollecting) {
  World world({.limitBytes = 64 * kMegabyte});
  EXPECT_TRUE(world.heap.allocate(world.buffer, kEntries, 0xFFFFFFFF).isOutOfMemory());
}

TEST(Limits, AHeapFitsIntoALimitedAddressSpace) {
  const auto run = [] {
    size_t mappedPages = 0;
    std::ifstream("/proc/self/statm") >> mappedPages;
    const rlim_t bytes = mappedPages * 4096 + 300 * kMegabyte;
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_AS, &limit);
    World world(HeapOptions{});
    Object*& head = world.root();
    std::_Exit(growList(world, head, 500'000) == 500'000 && isIntactList(head, 500'000) ? 0 : 1);
  };
  EXPECT_EXIT(run(), ::testing::ExitedWithCode(0), "");
}

TEST(Memory, GoesBackToTheSystem) {
  World world(HeapOptions{});
  constexpr uint32_t kSize = 100 * kMegabyte;
  Object*& array = world.root(world.make(kBytes, 0, kSize));
  std::byte* start = array->start();
  std::fill_n(start + kBytes.baseSize, kSize, std::byte{1});
  const auto residentBytes = [&] {
    std::vector<unsigned char> pages(kSize / 4096);
    EXPECT_EQ(mincore(start, kSize, pages.data()), 0);
    return std::accumulate(pages.begin(), pages.end(), size_t{0}) * 4096;
  };
  array = nullptr;
  world.collect(Full);
  EXPECT_LT(residentBytes(), kSize / 2);
  world.collect(Exhaustive);
  EXPECT_EQ(residentBytes(), 0U);
  EXPECT_EQ(world.heap.statistics().committedBytes, 0U);
}

TEST(Memory, ExternalPressureAsksForOneFullCollection) {
  World world;
  EXPECT_FALSE(world.heap.addMemoryPressure(kMegabyte));
  const CollectionRequest request = world.heap.addMemoryPressure(100 * kMegabyte).value_or(CollectionRequest{});
  world.collect(Minor);
  EXPECT_TRUE(world.heap.isStillNeeded(request));
  world.collect(Full);
  EXPECT_FALSE(world.heap.isStillNeeded(request));
  EXPECT_FALSE(world.heap.addMemoryPressure(kMegabyte));
  world.heap.removeMemoryPressure(500 * kMegabyte);
  EXPECT_EQ(world.heap.statistics().externalBytes, 0U);
}

TEST(Memory, ABufferCountsItsBytesExactly) {
  World world;
  world.make(kLeaf);
  world.make(kBytes, 0, 100'000);
  world.collect(Minor);
  world.make(kNode, 0, 0, Placement::Pinned);
  world.make(kString, 0, 2);
  EXPECT_EQ(world.buffer.allocatedBytes(), 24U + 100'024 + 40 + 32);
  EXPECT_GE(world.heap.statistics().allocatedBytes, world.buffer.allocatedBytes());
}

TEST(Handles, AChainOfDependentsInAnyOrderLivesAndDiesWithItsHead) {
  constexpr size_t kLength = 20'000;
  for (const CollectionKind kind : {Minor, Full}) {
    World world;
    for (size_t i = 0; i <= kLength; ++i) world.root(world.make(kLeaf, i));
    std::vector<size_t> order(kLength);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
    std::vector<Handle> links(kLength);
    for (const size_t i : order) links[i] = world.heap.handles().allocateDependent(world.roots[i], world.roots[i + 1]);
    world.roots.resize(1);
    world.collect(kind);
    for (size_t i = 0; i < kLength; ++i) ASSERT_EQ(HandleTable::dependent(links[i])->header(), i + 1);
    world.roots.clear();
    world.collect(kind);
    for (Handle link : links) ASSERT_TRUE(*link == nullptr && HandleTable::dependent(link) == nullptr);
  }
}

TEST(Handles, CompareExchangeCanFailAndFreeingTwiceIsAnError) {
  World world;
  HandleTable& table = world.heap.handles();
  Object* object = world.make(kLeaf);
  Handle handle = table.allocate(HandleKind::Strong, object);
  EXPECT_EQ(table.compareExchange(handle, nullptr, nullptr), object);
  EXPECT_EQ(*handle, object);
  table.free(handle);
  EXPECT_THROW(table.free(handle), std::invalid_argument);
  EXPECT_EQ(table.count(), 0U);
}

TEST(Finalizers, OnlyLongWeakHandlesSeeAResurrectedObject) {
  World world;
  Object* phoenix = world.make(kLeaf, 7);
  world.heap.registerFinalizer(phoenix);
  Handle shortWeak = world.heap.handles().allocate(HandleKind::Weak, phoenix);
  Handle longWeak = world.heap.handles().allocate(HandleKind::WeakTrackResurrection, phoenix);
  world.collect(Minor);
  EXPECT_EQ(*shortWeak, nullptr);
  EXPECT_EQ(world.heap.takeFinalizable(), *longWeak);
  world.heap.registerFinalizer(*longWeak);
  world.collect(Full);
  EXPECT_EQ(world.heap.takeFinalizable()->header(), 7U);
  world.collect(Full);
  EXPECT_EQ(*longWeak, nullptr);
  EXPECT_EQ(world.heap.takeFinalizable(), nullptr);
}

TEST(Finalizers, TheQueueSurvivesCollectionsAndPutsCriticalOnesLast) {
  World world({.stress = true, .verify = true});
  world.heap.registerFinalizer(world.make(kLeaf, 1), FinalizerKind::Critical);
  world.heap.registerFinalizer(world.make(kLeaf, 2));
  Handle third = world.heap.handles().allocate(HandleKind::WeakTrackResurrection, world.make(kLeaf, 3));
  world.heap.registerFinalizer(*third);
  for (const CollectionKind kind : {Minor, Minor, Full}) world.collect(kind);
  EXPECT_EQ(world.heap.pendingFinalizers(), 3U);
  world.heap.suppressFinalizer(*third);
  EXPECT_EQ(world.heap.takeFinalizable()->header(), 2U);
  EXPECT_EQ(world.heap.takeFinalizable()->header(), 1U);
  EXPECT_EQ(world.heap.takeFinalizable(), nullptr);
}

TEST(Stress, ExposesADroppedRoot) {
  for (const CollectionKind kind : {Minor, Full}) {
    World world({.stress = true});
    Object*& holder = oldRoot(world, world.make(kNode));
    Object* unreported = kind == Minor ? world.root(world.make(kLeaf)) : oldRoot(world, world.make(kLeaf));
    world.collect(kind);
    for (int i = 0; i < 100'000; ++i) world.make(kLeaf);
    EXPECT_NE(unreported, world.roots.back());
    EXPECT_EQ(*unreported->address(), kPoison);
    world.store(field(holder, 1), unreported);
    EXPECT_THAT(world.heap.verify(world),
                Optional(::testing::ContainsRegex("object 0x.*slot 0x.* at offset 16 .*vacated memory")));
  }
}

TEST(Stress, PoisonsTheNeighboursOfAPinnedObject) {
  World world({.stress = true});
  Object* neighbour = world.make(kLeaf);
  world.heap.handles().allocate(HandleKind::Pinned, world.make(kLeaf));
  world.collect(Minor);
  EXPECT_EQ(*neighbour->address(), kPoison);
  world.root(neighbour);
  EXPECT_THAT(world.heap.verify(world), Optional(HasSubstr("root slot")));
}

TEST(Verification, NamesAMissingBarrierAndABrokenTypePointer) {
  World world;
  Object*& holder = oldRoot(world, world.make(kNode));
  Object* young = world.make(kLeaf);
  field(holder, 0).store(young);
  EXPECT_DEATH(world.collect(Minor), "broken before a collection.*without the write barrier");
  young->shape = nullptr;
  EXPECT_THAT(world.heap.verify(world), Optional(HasSubstr("invalid type pointer")));
}

TEST(Threads, AllocateAndUseHandlesBetweenCollections) {
  constexpr size_t kCount = 20'000;
  World world({.nurseryBytes = kMegabyte / 4, .verify = true});
  Heap& heap = world.heap;
  std::shared_mutex running;  // the world is stopped while it is held exclusively
  const auto mutate = [&] {
    AllocationBuffer buffer;
    heap.attach(buffer);
    Handle head = heap.handles().allocate(HandleKind::Strong, nullptr);
    for (size_t made = 0; made < kCount;) {
      std::shared_lock inManagedCode(running);
      const Allocation result = heap.allocate(buffer, kNode, 0, made % 9 == 0 ? Placement::Pinned : Placement::Movable);
      if (result.collection) {
        inManagedCode.unlock();
        const std::lock_guard stopped(running);
        if (heap.isStillNeeded(*result.collection)) world.collect(result.collection->kind);
        continue;
      }
      result.object->header() = ++made;
      world.store(field(result.object, 0), *head);
      heap.handles().set(head, result.object);
      heap.registerFinalizer(result.object);
    }
    heap.detach(buffer);
    const std::shared_lock inManagedCode(running);
    EXPECT_TRUE(isIntactList(*head, kCount));
    heap.handles().free(head);
  };
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread(mutate);
  for (std::thread& thread : threads) thread.join();
  EXPECT_GT(heap.statistics().collections[0], 0U);
  size_t finalized = 0;
  for (int round = 0; round < 2; ++round) {  // a head that is already queued keeps its list alive
    world.collect(Full);
    while (heap.takeFinalizable() != nullptr) ++finalized;
  }
  EXPECT_EQ(finalized, threads.size() * kCount);
}

}  // namespace
}  // namespace cilbridge::gc::testing
