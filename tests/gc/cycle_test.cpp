#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "gc/hidden_references.h"
#include "world.h"

namespace cilbridge::gc::testing {
namespace {

constexpr uint32_t kEntryCount = 100'000;

// An old generation of some megabytes, which with so small a nursery is collected in marking cycles.
class Cycles : public ::testing::Test {
 protected:
  Cycles() {
    for (uint32_t i = 0; i < kEntryCount; ++i) replace(i);
    for (int age = 0; age < 2; ++age) world.collect(CollectionKind::Full);
  }

  void replace(size_t index) {
    Object* node = world.make(kNode, index);
    world.store(element(table, index), node);
  }

  // Replaces entries until the old generation has been collected so many times.
  void churn(uint64_t collections) {
    const auto count = [this] { return world.heap.statistics().collections[kMaxGeneration]; };
    for (const uint64_t wanted = count() + collections; count() < wanted;) replace(random() % kEntryCount);
  }

  World world{{.nurseryBytes = kMegabyte / 4}};
  Object*& table = world.root(world.make(kReferences, 0, kEntryCount));
  std::mt19937 random{1};
};

TEST_F(Cycles, MoveNothingAndReuseTheGaps) {
  Object*& kept = world.root(element(table, kEntryCount / 2).load());
  const Object* const address = kept;
  churn(1);
  EXPECT_EQ(kept, address);
  const size_t fragmented = world.heap.statistics().last.fragmentedBytes;
  for (uint32_t i = 0; i < kEntryCount / 5; ++i) replace(i);
  for (int age = 0; age < 2; ++age) world.collect(CollectionKind::Minor);
  EXPECT_LE(world.heap.statistics().last.fragmentedBytes, fragmented - size_t{kEntryCount} / 5 * kNode.baseSize);
  EXPECT_EQ(world.heap.verify(world), std::nullopt);
  for (size_t i = 0; i < kEntryCount; ++i) ASSERT_EQ(element(table, i).load()->header(), i);
}

TEST_F(Cycles, FindObjectsThatMoveBehindTheMarker) {
  const uint64_t before = world.heap.statistics().collections[kMaxGeneration];
  while (world.heap.statistics().collections[kMaxGeneration] < before + 3) {
    replace(random() % kEntryCount);
    const Slot first = element(table, random() % kEntryCount);
    const Slot second = element(table, random() % kEntryCount);
    Object* held = first.load();
    world.store(first, second.load());
    world.store(second, held);
  }
  EXPECT_EQ(world.heap.verify(world), std::nullopt);
}

TEST_F(Cycles, ClearWeakHandlesAndQueueFinalizers) {
  Object* doomed = element(table, 7).load();
  world.heap.registerFinalizer(doomed);
  Handle weak = world.heap.handles().allocate(HandleKind::Weak, doomed);
  replace(7);
  churn(1);
  EXPECT_EQ(*weak, nullptr);
  EXPECT_EQ(world.heap.takeFinalizable(), doomed);
}

TEST_F(Cycles, AreFollowedByCompactionWhenMostHasDied) {
  for (size_t i = 0; i < kEntryCount; ++i) {
    if (i % 20 != 0) world.store(element(table, i), nullptr);
  }
  const size_t committed = world.heap.statistics().committedBytes;
  const uint64_t before = world.heap.statistics().collections[kMaxGeneration];
  while (world.heap.statistics().collections[kMaxGeneration] < before + 2) replace(random() % kEntryCount / 20 * 20);
  EXPECT_LT(world.heap.statistics().last.fragmentedBytes, kMegabyte);
  EXPECT_LT(world.heap.statistics().committedBytes, committed);
}

TEST_F(Cycles, AskForHiddenReferences) {
  static constexpr Shape kHolder{.flags = HiddenReferences::kShapeFlag, .baseSize = 24};
  struct Owner final : HiddenReferences {
    void listRoots(std::vector<Object*>& /*roots*/) override {}
    void listTargets(Object* /*holder*/, std::vector<Object*>& targets) override { targets.push_back(owner); }
    Object* owner = nullptr;
  } hidden;
  hidden.owner = world.make(kLeaf, 0, 0, Placement::Pinned);
  world.hidden = &hidden;
  Handle weak = world.heap.handles().allocate(HandleKind::Weak, hidden.owner);
  Object*& holder = world.root(world.make(kHolder));
  churn(2);
  EXPECT_EQ(*weak, hidden.owner);
  holder = nullptr;
  churn(2);
  EXPECT_EQ(*weak, nullptr);
}

TEST(Garbage, StartsNoThread) {
  const auto countThreads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), std::filesystem::directory_iterator());
  };
  const ptrdiff_t before = countThreads();
  World world(HeapOptions{});
  while (world.heap.statistics().collections[0] < 3) {
    world.make(kBytes, 0, 10'000);
    ASSERT_LE(countThreads(), before);
  }
}

}  // namespace
}  // namespace cilbridge::gc::testing
