#include "runtime/vm/lifetimes.h"

#include <future>
#include <random>

#include "fixture.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/embedding.h"
#include "runtime/vm/free_ranges.h"
#include "runtime/vm/mirrors.h"

namespace cilbridge::vm {
namespace {

class Lifetimes : public VmTest {
 protected:
  size_t contextCount() const { return runtime.types().contexts().size(); }
  types::Method& methodIn(types::LoadContext& context) const {
    return context.makeSyntheticMethod(core(CoreType::Object), "Test", {.returnType = &core(CoreType::Void)});
  }
};

TEST(FreeRangesTest, NeverOverlapsAndMergesAllThatIsGivenBack) {
  constexpr size_t kSize = 1000;
  FreeRanges ranges(0, kSize);
  std::vector<bool> isTaken(kSize);
  std::vector<std::pair<size_t, size_t>> taken;
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the same sequence every time
  const auto giveOne = [&] {
    std::swap(taken[random() % taken.size()], taken.back());
    const auto [start, size] = taken.back();
    taken.pop_back();
    ranges.give(start, size);
    for (size_t i = start; i < start + size; ++i) isTaken[i] = false;
  };
  for (int step = 0; step < 5000; ++step) {
    const size_t size = 1 + random() % 40;
    const std::optional<size_t> start = ranges.take(size);
    if (start) taken.emplace_back(*start, size);
    for (size_t i = 0; start && i < size; ++i) {
      ASSERT_FALSE(isTaken.at(*start + i));
      isTaken[*start + i] = true;
    }
    if (!start || random() % 3 == 0) giveOne();
  }
  while (!taken.empty()) giveOne();
  EXPECT_EQ(ranges.take(kSize), 0U);
  EXPECT_EQ(ranges.take(1), std::nullopt);
}

TEST_F(Lifetimes, ADeadContextGivesBackItsCodeEntriesHandlesAndLiterals) {
  const size_t contexts = contextCount();
  const size_t handles = runtime.heap().handles().count();
  types::LoadContext& context = makeCollectibleContext(thread, "dead");
  Root anchor(thread, anchorOf(context));
  types::Method& method = methodIn(context);
  const void* entry = entryOf(thread, method);
  const std::byte* code = allocateCode(thread, method, 100).executable;
  const gc::Object* literal = internLiteral(thread, context, u"only here");
  collectBothWays();
  EXPECT_EQ(findInternedString(thread, u"only here"), literal);
  EXPECT_EQ(methodOfEntry(thread, entry), &method);

  anchor.set(nullptr);
  collectBothWays();
  EXPECT_EQ(contextCount(), contexts);
  EXPECT_EQ(runtime.heap().handles().count(), handles);
  EXPECT_EQ(findInternedString(thread, u"only here"), nullptr);
  EXPECT_EQ(methodOfEntry(thread, entry), nullptr);
  types::Method& next = methodIn(runtime.types().defaultContext());
  EXPECT_EQ(entryOf(thread, next), entry);
  EXPECT_EQ(allocateCode(thread, next, 100).executable, code);
}

TEST_F(Lifetimes, ALiteralStaysOncePermanentCodeHasAskedForIt) {
  types::LoadContext& context = makeCollectibleContext(thread, "first");
  Root anchor(thread, anchorOf(context));
  const gc::Object* literal = internLiteral(thread, context, u"shared");
  EXPECT_EQ(internString(thread, u"shared"), literal);
  anchor.set(nullptr);
  collectBothWays();
  EXPECT_EQ(findInternedString(thread, u"shared"), literal);
}

TEST_F(Lifetimes, ContextsThatDependOnEachOtherGoTogether) {
  const size_t contexts = contextCount();
  types::LoadContext& first = makeCollectibleContext(thread, "first");
  Root anchor(thread, anchorOf(first));
  types::LoadContext& second = makeCollectibleContext(thread, "second");
  first.dependOn(second);
  second.dependOn(first);
  collectBothWays();
  EXPECT_EQ(contextCount(), contexts + 2);
  anchor.set(nullptr);
  collectBothWays();
  EXPECT_EQ(contextCount(), contexts);
}

TEST_F(Lifetimes, APermanentContextKeepsWhatItDependsOnButMayNotEmbedIt) {
  const size_t contexts = contextCount();
  types::LoadContext& permanent = runtime.types().defaultContext();
  types::LoadContext& collectible = makeCollectibleContext(thread, "needed");
  permanent.dependOn(collectible);
  collectBothWays();
  ASSERT_EQ(contextCount(), contexts + 1);
  EXPECT_FALSE(mayEmbed(methodIn(permanent), methodIn(collectible)));
  EXPECT_TRUE(mayEmbed(methodIn(collectible), methodIn(collectible)));
  EXPECT_TRUE(mayEmbed(methodIn(collectible), core(CoreType::String)));
}

// Where g++ sees both, it takes the destroying delete for a mismatch with the new.
[[gnu::noinline]] std::unique_ptr<Runtime> runtimeOnTheHeap() { return std::make_unique<Runtime>(frameworkResolver()); }

TEST(RuntimeDeletion, LeavesTheRuntimeToAThreadThatIsStuckInNativeCode) {
  auto runtime = runtimeOnTheHeap();
  runtime->extension<int>() = 7;
  std::promise<void> isStuck;
  std::promise<void> isDeleted;
  std::promise<int> seen;
  {
    const RuntimeScope scope(*runtime);
    Thread::create(*runtime).start(scope.thread(), nullptr, 0, [&](Thread& worker) {
      const NativeScope native(worker);
      isStuck.set_value();
      isDeleted.get_future().wait();
      seen.set_value(worker.runtime().extension<int>());
    });
  }
  isStuck.get_future().wait();
  runtime.reset();
  const auto other = runtimeOnTheHeap();  // would take freed memory
  isDeleted.set_value();
  EXPECT_EQ(seen.get_future().get(), 7);
}

}  // namespace
}  // namespace cilbridge::vm
