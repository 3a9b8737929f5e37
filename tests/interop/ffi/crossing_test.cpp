// libffi plans and thunks, with the C++ compiler as the oracle for the ABI.
#include <gmock/gmock.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <functional>
#include <set>

#include "interop/ffi/callbacks/thunk_pool.h"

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
  using Body = std::function<void(const ThunkDatum&, CallbackFrame&)>;
  Lambda(const types::NativeCallLayout& layout, Body body) : Callback(layout), body_(std::move(body)) {}
  void run(const ThunkDatum& datum, CallbackFrame& frame) override { body_(datum, frame); }

 private:
  Body body_;
};

template <class Function>
Function* as(const void* thunk) {
  return reinterpret_cast<Function*>(const_cast<void*>(thunk));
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

TEST(Thunk, BothPathsCarryAStructFromBothRegisterFiles) {
  const auto body = [](const ThunkDatum& /*datum*/, CallbackFrame& frame) {
    const auto integer = [&](size_t index) { return static_cast<int64_t>(frame.registers[index]); };
    const auto real = [&](size_t index) {
      return std::bit_cast<double>(frame.registers[kIntegerRegisterCount + index]);
    };
    const DoubleLong result =
        lastRegister(integer(0), integer(1), integer(2), integer(3), integer(4), real(0), {integer(5), real(1)});
    frame.results[CallbackFrame::resultOf(kSseInteger, 0)] = std::bit_cast<uint64_t>(result.real);
    frame.results[CallbackFrame::resultOf(kSseInteger, 1)] = result.integer;
  };
  ThunkPool pool;
  auto* function = as<decltype(lastRegister)>(pool.make(std::make_shared<Lambda>(lastRegisterLayout(), body), nullptr));
  for (uint32_t call = 0; call <= ThunkPool::kCallsThroughLibffi; ++call) {
    EXPECT_THAT(function(1, 2, 3, 4, 5, 1.5, {600, 4.0}), testing::FieldsAre(6.0, 615));
  }
}

TEST(Thunk, AnAddressIsNeverReusedAndStaysCallable) {
  constexpr size_t kMoreThanAChunk = 40000;
  void* seen = nullptr;
  const auto callback = std::make_shared<Lambda>(
      types::NativeCallLayout{}, [&](const ThunkDatum& datum, CallbackFrame& /*frame*/) { seen = datum; });
  ThunkPool pool;
  std::set<const void*> thunks;
  for (char& datum : std::vector<char>(kMoreThanAChunk)) {
    const void* thunk = pool.make(callback, &datum);
    as<void()>(thunk)();
    ASSERT_EQ(seen, &datum);
    ASSERT_EQ(pool.datumOf(thunk), &datum);
    pool.retire(thunk);
    thunks.insert(thunk);
  }
  EXPECT_EQ(thunks.size(), kMoreThanAChunk);
  for (const void* thunk : thunks) {
    seen = &pool;
    as<void()>(thunk)();
    ASSERT_EQ(seen, nullptr);
  }
}

}  // namespace
}  // namespace cilbridge::ffi
