#include <map>
#include <thread>

#include "support.h"

namespace cilbridge {
namespace {

using testing::HasSubstr;

enum class Access { None, Read, Write };

// One runtime serves the whole suite.
class Api : public testing::Test {
 protected:
  static std::optional<Runtime>& shared() {
    static std::optional<Runtime> runtime;
    return runtime;
  }
  static void SetUpTestSuite() { shared().emplace(); }
  static void TearDownTestSuite() { shared().reset(); }

  const Runtime& runtime = *shared();
  const Assembly subject = runtime.load(SUBJECT);
  const Type calls = subject.type("Subject.Calls");
  const Object account = subject.type("Subject.Account").create("Zoë");
};

TEST_F(Api, CallsMethodsAndUsesPropertiesAndFields) {
  EXPECT_EQ(account.call<int>("Deposit", 10), 10);
  EXPECT_EQ(account.get<std::string>("Owner"), "Zoë");
  account.set("Owner", std::string("a\0b", 3));
  account.set("Balance", 7);
  EXPECT_EQ(account.get<std::string>("Owner"), std::string("a\0b", 3));
  EXPECT_EQ(account.call<double>("Interest", 0.5), 3.5);
  EXPECT_EQ(account.type().get<int>("Limit"), 500);
  EXPECT_EQ((account.call<std::tuple<bool, int>>("TryTake", 9)), std::tuple(false, -2));
  EXPECT_TRUE(account.call<bool>("IsSame", account));
  EXPECT_EQ(static_cast<int>(calls.call<Access>("Widen", Access::Read)), 3);
  EXPECT_EQ(calls.call<uint64_t>("Echo", UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(calls.call<std::optional<int>>("Echo", nullptr), std::nullopt);
  EXPECT_EQ(calls.callGeneric<std::string>("NameOf", {account.type()}), "Account");
  EXPECT_THROW(calls.call<uint8_t>("Add", 200, 100), BadResult);
  EXPECT_THROW(account.get<int>("Owner"), BadResult);
}

TEST_F(Api, ListsMembers) {
  std::string listed;
  for (const Member& member : account.members()) listed += member.kind + " " + member.signature + "\n";
  EXPECT_THAT(listed, HasSubstr("method TryTake(Int64 amount, out Int64 left) -> Boolean\n"));
  EXPECT_THAT(listed, HasSubstr("event Changed: Action<Int64>\n"));
  EXPECT_THAT(listed, HasSubstr("constructor Account(String owner)\n"));
}

TEST_F(Api, PassesAndPinsArrays) {
  std::vector<int> numbers = {1, 2, 3};
  calls.call("Double", numbers);
  EXPECT_EQ(calls.call<int>("Sum", numbers), 12);
  using Lengths = std::map<std::string, int>;
  EXPECT_EQ(account.call<Lengths>("Lengths", std::vector<std::string>{"a", "bc"}), (Lengths{{"a", 1}, {"bc", 2}}));
  EXPECT_EQ(calls.call<std::string>("Keys", Lengths{{"b", 1}, {"a", 2}}), "a,b");

  const auto squares = calls.call<Object>("Squares", 4);
  const Pinned<double> pinned = squares.pin<double>();
  runtime.type("System.GC").call("Collect");
  pinned[1] = 5;
  squares.setItem(0, 8);
  EXPECT_EQ(squares.item<double>(1), 5);
  EXPECT_EQ(std::vector(pinned.begin(), pinned.end()), (std::vector<double>{8, 5, 4, 9}));
  EXPECT_THROW(squares.pin<float>(), BadResult);
}

TEST_F(Api, AnExceptionBecomesAnError) {
  const Error error = errorOf([&] { account.call("Withdraw", 3); });
  EXPECT_EQ(error.code(), CILBRIDGE_ERROR_EXCEPTION);
  EXPECT_STREQ(error.what(), "3 short");
  EXPECT_EQ(error.type(), "Subject.OverdrawnException");
  EXPECT_EQ(error.trace(), "   at Subject.Account.Withdraw(Int64 amount)");
  EXPECT_EQ(error.exception().get<int>("Shortfall"), 3);
}

TEST_F(Api, HostFunctionsBecomeDelegatesAndHandlers) {
  EXPECT_EQ(account.call<int>(
                "Apply", [&](int value) { return calls.call<int>("Add", value, 1); }, 4),
            5);
  std::vector<int> seen;
  {
    const Subscription subscription = account.subscribe("Changed", [&](int balance) { seen.push_back(balance); });
    account.call("Deposit", 2);
  }
  account.call("Deposit", 3);
  EXPECT_EQ(seen, std::vector{2});
}

TEST_F(Api, WhatAHostFunctionThrowsCrossesManagedCode) {
  EXPECT_THROW(account.call(
                   "Apply", [](int) -> int { throw std::domain_error("no"); }, 1),
               std::domain_error);
  EXPECT_EQ(calls.call<std::string>("Catch", [] { throw std::domain_error("no"); }), "HostException: no");
  EXPECT_EQ(calls.call<std::string>("Catch", [&] { account.call("Withdraw", 1); }), "OverdrawnException: 1 short");
  const Object timeout = runtime.type("System.TimeoutException").create("late");
  EXPECT_EQ(calls.call<std::string>("Catch", [&] { throw managedException(timeout); }), "TimeoutException: late");
  EXPECT_EQ(errorOf([&] {
              account.call(
                  "Apply", [](int) { return "text"; }, 1);
            }).type(),
            "System.InvalidCastException");
}

TEST_F(Api, AHostFunctionIsReleasedWhenItsDelegateIsCollected) {
  const auto captured = std::make_shared<int>();
  calls.call("Keep", [captured] {});
  const auto collect = [gc = runtime.type("System.GC")] {
    gc.call("Collect");
    gc.call("WaitForPendingFinalizers");
  };
  collect();
  EXPECT_EQ(captured.use_count(), 2);
  calls.call("Keep", nullptr);
  collect();
  EXPECT_EQ(captured.use_count(), 1);
}

TEST_F(Api, GivesFunctionPointersOfTheExactSignature) {
  EXPECT_EQ(calls.pointer<int32_t(int32_t, int32_t)>("Add")(2, 3), 5);
  EXPECT_EQ(calls.pointer<double(double, float)>("Add")(0.25, 0.5F), 0.75);
  const auto weigh = calls.pointer<int64_t(int8_t, int64_t, float, int32_t, uint16_t, int64_t)>("Weigh");
  EXPECT_EQ(weigh(-1, 10, 100, -1000, 60000, 1), -1 + 20 + 300 - 4000 + 300000 + 6);
  EXPECT_EQ(calls.pointer<long(long, long, long, long, long, long)>("Weigh")(1, 1, 1, 1, 1, 1), 21);
  const auto collect = calls.pointer<int(int)>("Collect");
  EXPECT_EQ(collect(123), std::string("InvalidOperationException: 123").size());
  EXPECT_EQ(account.call<int>("Apply", collect, 123), collect(123));
  EXPECT_TRUE(calls.pointer<bool(const char*)>("First")("x"));
  EXPECT_THAT(errorOf([&] { calls.pointer<int64_t(int32_t, int32_t)>("Add"); }).what(),
              HasSubstr("but int32(int32,int32) or double(double,float)"));
}

TEST_F(Api, AnyThreadMayCall) {
  const auto add = calls.pointer<int32_t(int32_t, int32_t)>("Add");
  std::array<int, 4> sums{};
  std::vector<std::jthread> threads;
  threads.reserve(sums.size());
  for (int& sum : sums) {
    threads.emplace_back([&] {
      for (int i = 0; i < 5000; ++i) sum = add(sum, account.call<Object>("Open", "x").call<int>("Deposit", 1));
    });
  }
  threads.clear();
  EXPECT_EQ(sums, (std::array{5000, 5000, 5000, 5000}));
}

TEST_F(Api, RefusesWrongHandles) {
  cilbridge_object released{};
  ASSERT_EQ(cilbridge_type_of(account.handle(), &released), nullptr);
  ASSERT_EQ(cilbridge_release(released), nullptr);
  const Type nextInItsSlot = account.type();
  const cilbridge_object real = account.handle();
  for (const cilbridge_object wrong : {released, {}, {real.owner, 0}, {real.owner, ~real.id}, {~real.owner, real.id}}) {
    const cilbridge_value argument = cilbridge_object_value(wrong);
    EXPECT_EQ(codeOf(cilbridge_call(wrong, "ToString", nullptr, 0, nullptr)), CILBRIDGE_ERROR_HANDLE);
    EXPECT_EQ(codeOf(cilbridge_call(real, "IsSame", &argument, 1, nullptr)), CILBRIDGE_ERROR_HANDLE);
    EXPECT_EQ(codeOf(cilbridge_release(wrong)), CILBRIDGE_ERROR_HANDLE);
  }
  EXPECT_EQ(codeOf(cilbridge_runtime_destroy({})), CILBRIDGE_ERROR_HANDLE);
  EXPECT_EQ(codeOf(cilbridge_unload(real)), CILBRIDGE_ERROR_USAGE);
  EXPECT_EQ(codeOf(cilbridge_disconnect(real)), CILBRIDGE_ERROR_USAGE);
}

TEST_F(Api, RefusesMalformedInput) {
  cilbridge_value endless{};
  endless = cilbridge_list(&endless, 1);
  int32_t word = 0;
  const std::array<cilbridge_value, 7> malformed = {{
      {99},
      {CILBRIDGE_STRING, 0, {.string = {nullptr, 1}}},
      cilbridge_string("\xFF"),
      {CILBRIDGE_BUFFER, CILBRIDGE_INT32, {.buffer = {&word, 3}}},
      {CILBRIDGE_BUFFER, 77, {.buffer = {&word, 4}}},
      cilbridge_function_value(nullptr),
      endless,
  }};
  for (const cilbridge_value& value : malformed) {
    EXPECT_EQ(codeOf(cilbridge_call(calls.handle(), "Echo", &value, 1, nullptr)), CILBRIDGE_ERROR_USAGE);
  }
  EXPECT_EQ(codeOf(cilbridge_call(calls.handle(), nullptr, nullptr, 0, nullptr)), CILBRIDGE_ERROR_USAGE);
  EXPECT_EQ(codeOf(cilbridge_call(calls.handle(), "Echo", nullptr, 1, nullptr)), CILBRIDGE_ERROR_USAGE);
  EXPECT_EQ(errorOf([&] { calls.call("Ad*", 1, 2); }).code(), CILBRIDGE_ERROR_NOT_FOUND);
  EXPECT_EQ(errorOf([&] { subject.type("Subject.Missing"); }).code(), CILBRIDGE_ERROR_NOT_FOUND);
  EXPECT_THAT(errorOf([&] { runtime.load("/nowhere/A.dll"); }).what(), HasSubstr("/nowhere/A.dll"));
  EXPECT_THAT(errorOf([] { Runtime({.framework = "/nowhere/net"}); }).what(), HasSubstr("/nowhere/net"));
  EXPECT_EQ(errorOf([] { connect("unix:/nowhere/socket"); }).code(), CILBRIDGE_ERROR_CONNECTION);
}

TEST_F(Api, UnloadingEndsHandlesOrNamesTheHolder) {
  const Assembly isolated = runtime.load(SUBJECT, CILBRIDGE_CONTEXT);
  const Type type = isolated.type("Subject.Account");
  const auto opened = type.create().call<Object>("Open", "Ada");
  EXPECT_EQ(type.get<int>("Opened"), 1);
  EXPECT_EQ(opened.call<int>(
                "Apply", [](int value) { return value + 1; }, 1),
            2);
  calls.call("Keep", calls.call<Object>("Echo", opened));

  EXPECT_THAT(errorOf([&] { isolated.unload(); }).what(), HasSubstr("static AppContext.s_dataStore"));
  EXPECT_EQ(errorOf([&] { opened.get("Owner"); }).code(), CILBRIDGE_ERROR_HANDLE);
  calls.call("Keep", nullptr);
  isolated.unload();
  EXPECT_EQ(errorOf([&] { subject.unload(); }).code(), CILBRIDGE_ERROR_USAGE);
}

}  // namespace
}  // namespace cilbridge
