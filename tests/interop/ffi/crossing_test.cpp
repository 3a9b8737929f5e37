// libffi plans and closures, with the C++ compiler as the oracle for the ABI.
#include <gmock/gmock.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <set>

#include "interop/ffi/closure.h"

namespace cilbridge::ffi {
namespace {

using types::EightbyteClass;

struct LongDouble {
  int64_t integer;
  double real;
};
struct DoubleLong {
  double real;
  int64_t integer;
};
struct Triple {
  int64_t a, b, c;
};

constexpr types::Classification kInteger{1, {EightbyteClass::Integer}};
constexpr types::Classification kSse{1, {EightbyteClass::Sse}};
constexpr types::Classification kIntegerSse{2, {EightbyteClass::Integer, EightbyteClass::Sse}};
constexpr types::Classification kSseInteger{2, {EightbyteClass::Sse, EightbyteClass::Integer}};

// The signature on which libffi's own struct support overwrites `x`.
DoubleLong lastRegister(int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, double x, LongDouble s) {
  return {x * s.real, a + b + c + d + e + s.integer};
}

types::NativeCallLayout lastRegisterLayout() {
  types::NativeCallLayout layout{.result = kSseInteger, .integerRegisters = 6, .sseRegisters = 2};
  for (uint8_t index = 0; index < 5; ++index) layout.arguments.push_back({kInteger, {index}});
  layout.arguments.push_back({kSse, {0}});
  layout.arguments.push_back({kIntegerSse, {5, 1}});
  return layout;
}

Triple inMemory(float scale, Triple t, int64_t add) {
  errno = EDOM;
  return {static_cast<int64_t>(scale) * t.c, t.b + add, t.a};
}

types::NativeCallLayout inMemoryLayout() {
  return {.arguments = {{kSse, {0}}, {}, {kInteger, {1}}},
          .returnsInMemory = true,
          .integerRegisters = 2,
          .sseRegisters = 1,
          .stackSize = sizeof(Triple)};
}

class Lambda : public Callback {
 public:
  using Body = std::function<void(const std::byte*, void*)>;
  Lambda(const CallbackPlan& plan, Body body) : Callback(plan), body_(std::move(body)) {}
  void run(const std::byte* arguments, void* result) override { body_(arguments, result); }

 private:
  Body body_;
};

template <class T>
T argumentOf(const CallbackPlan& plan, const std::byte* arguments, size_t index) {
  T value;
  std::memcpy(&value, arguments + plan.offsetOf(index), sizeof value);
  return value;
}

template <class Function>
Function* closureFor(ClosurePool& pool, Callback& callback) {
  return reinterpret_cast<Function*>(const_cast<void*>(pool.make(callback)));
}

TEST(CallPlan, PassesAMixedStructInTheLastIntegerRegister) {
  const CallPlan plan(lastRegisterLayout());
  std::array<uint64_t, 14> arguments{1, 2, 3, 4, 5, 600, std::bit_cast<uint64_t>(1.5), std::bit_cast<uint64_t>(4.0)};
  std::array<uint64_t, 2> result{};
  CallPlan::invoke(&plan, reinterpret_cast<const void*>(&lastRegister), arguments.data(), result.data());
  EXPECT_EQ(std::bit_cast<double>(result[0]), 6.0);
  EXPECT_EQ(result[1], 615U);
}

TEST(CallPlan, PassesAndReturnsInMemoryAndKeepsErrno) {
  const CallPlan plan(inMemoryLayout());
  Triple returned{};
  std::array<uint64_t, 17> arguments{reinterpret_cast<uintptr_t>(&returned), 100};
  arguments[6] = std::bit_cast<uint32_t>(3.0F);
  arguments[14] = 7;
  arguments[15] = 8;
  arguments[16] = 9;
  std::array<uint64_t, 2> result{};
  CallPlan::invoke(&plan, reinterpret_cast<const void*>(&inMemory), arguments.data(), result.data());
  EXPECT_EQ(errno, EDOM);
  EXPECT_THAT(returned, testing::FieldsAre(27, 108, 7));
}

TEST(CallPlan, TellsAVariadicCalleeOfItsSseRegisters) {
  const CallPlan plan({.result = kInteger, .integerRegisters = 4, .sseRegisters = 1});
  std::array<char, 32> text{};
  std::array<uint64_t, 14> arguments{reinterpret_cast<uintptr_t>(text.data()), text.size(),
                                     reinterpret_cast<uintptr_t>("%d %g"), 42};
  arguments[6] = std::bit_cast<uint64_t>(2.5);
  std::array<uint64_t, 2> result{};
  CallPlan::invoke(&plan, reinterpret_cast<const void*>(&snprintf), arguments.data(), result.data());
  EXPECT_STREQ(text.data(), "42 2.5");
}

TEST(CallPlan, KeysTellResultClassesApart) {
  EXPECT_NE(CallPlan::keyOf({.result = kIntegerSse}), CallPlan::keyOf({.result = kSseInteger}));
  EXPECT_NE(CallPlan::keyOf({.stackSize = 8}), CallPlan::keyOf({.integerRegisters = 1}));
}

TEST(Closure, GathersAStructFromBothRegisterFiles) {
  const CallbackPlan plan(lastRegisterLayout());
  Lambda callback(plan, [&](const std::byte* arguments, void* result) {
    const auto integer = [&](size_t index) { return argumentOf<int64_t>(plan, arguments, index); };
    *static_cast<DoubleLong*>(result) =
        lastRegister(integer(0), integer(1), integer(2), integer(3), integer(4), argumentOf<double>(plan, arguments, 5),
                     argumentOf<LongDouble>(plan, arguments, 6));
  });
  ClosurePool pool;
  EXPECT_THAT(closureFor<decltype(lastRegister)>(pool, callback)(1, 2, 3, 4, 5, 1.5, {600, 4.0}),
              testing::FieldsAre(6.0, 615));
}

TEST(Closure, TakesAndReturnsStructsInMemory) {
  const CallbackPlan plan(inMemoryLayout());
  Lambda callback(plan, [&](const std::byte* arguments, void* result) {
    *static_cast<Triple*>(result) =
        inMemory(argumentOf<float>(plan, arguments, 0), argumentOf<Triple>(plan, arguments, 1),
                 argumentOf<int64_t>(plan, arguments, 2));
  });
  ClosurePool pool;
  EXPECT_THAT(closureFor<decltype(inMemory)>(pool, callback)(3, {7, 8, 9}, 100), testing::FieldsAre(27, 108, 7));
}

TEST(Closure, AddressesAreDistinctAndNeverWritableAndExecutable) {
  constexpr int kSeveralChunks = 3000;
  const CallbackPlan plan({});
  int calls = 0;
  Lambda callback(plan, [&](const std::byte* /*arguments*/, void* /*result*/) { ++calls; });
  ClosurePool pool;
  std::set<void (*)()> functions;
  for (int count = 0; count < kSeveralChunks; ++count) functions.insert(closureFor<void()>(pool, callback));
  for (auto* function : functions) function();
  EXPECT_EQ(calls, kSeveralChunks);

  std::ifstream maps("/proc/self/maps");
  ASSERT_TRUE(maps.is_open());
  for (std::string line; std::getline(maps, line);) EXPECT_THAT(line, testing::Not(testing::HasSubstr(" rwx")));
}

}  // namespace
}  // namespace cilbridge::ffi
