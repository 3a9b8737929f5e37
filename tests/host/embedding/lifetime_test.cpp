#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "support.h"

namespace cilbridge {
namespace {

using testing::HasSubstr;

Type servicesOf(const Runtime& runtime) { return runtime.load(SUBJECT).type("Subject.Services"); }

long entriesIn(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator());
}

// A thread that has said goodbye takes a moment to go, and so does a child.
bool comesTrue(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 3000 && !condition(); ++tries) usleep(10'000);
  return condition();
}

struct Footprint {
  Footprint() {
    malloc_trim(0);
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    residentBytes = pages * getpagesize();
    const struct mallinfo2 heap = mallinfo2();
    allocatedBytes = static_cast<long>(heap.uordblks + heap.hblkhd);
  }

  bool hasSameThreadsAndDescriptors() const {
    return comesTrue(
        [&] { return entriesIn("/proc/self/task") <= threads && entriesIn("/proc/self/fd") <= descriptors; });
  }

  long threads = entriesIn("/proc/self/task");
  long descriptors = entriesIn("/proc/self/fd");
  long residentBytes = 0;
  long allocatedBytes = 0;
};

void restart(int times) {
  for (int i = 0; i < times; ++i) {
    const Runtime runtime;
    ASSERT_EQ(servicesOf(runtime).call<std::string>("UseAll"), "42 7 3");
    runtime.destroy();
  }
}

TEST(Lifetime, AHundredRestartsLeaveNothingBehind) {
  restart(10);  // the first leaves the signal thread, ICU and the allocator's arenas
  const Footprint before;
  restart(90);
  EXPECT_TRUE(before.hasSameThreadsAndDescriptors());
  const Footprint after;
  EXPECT_LT(after.allocatedBytes - before.allocatedBytes, 256 << 10);
  EXPECT_LT(after.residentBytes - before.residentBytes, 8 << 20);
}

TEST(Lifetime, TwoRuntimesAreApart) {
  const Runtime first;
  std::optional<Runtime> second(std::in_place);
  const Object one = first.load(SUBJECT).type("Subject.Account").create();
  const Object two = second->load(SUBJECT).type("Subject.Account").create();
  one.call("Open", "Ada");
  EXPECT_EQ(one.type().get<int>("Opened"), 1);
  EXPECT_EQ(two.type().get<int>("Opened"), 0);
  EXPECT_EQ(errorOf([&] { one.call("IsSame", two); }).code(), CILBRIDGE_ERROR_HANDLE);
  EXPECT_EQ(one.call<int>(
                "Apply", [&](int value) { return two.call<int>("Deposit", value); }, 4),
            4);

  EXPECT_EQ(servicesOf(first).call<int>("RunChild", 1), 1);
  EXPECT_EQ(servicesOf(*second).call<int>("RunChild", 2), 2);
  std::atomic<int> signals = 0;
  servicesOf(first).call("OnSignal", SIGUSR1, [&] { signals += 1; });
  servicesOf(*second).call("OnSignal", SIGUSR1, [&] { signals += 10; });
  raise(SIGUSR1);
  EXPECT_TRUE(comesTrue([&] { return signals == 11; }));

  second.reset();
  raise(SIGUSR1);
  EXPECT_TRUE(comesTrue([&] { return signals == 12; }));
  EXPECT_EQ(servicesOf(first).call<int>("RunChild", 3), 3);
  EXPECT_EQ(errorOf([&] { two.get("Owner"); }).code(), CILBRIDGE_ERROR_HANDLE);
}

TEST(Lifetime, ThreadsThatAreBlockedInTheClassLibraryEnd) {
  restart(1);
  std::string folder = testing::TempDir() + "cilbridge-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const Footprint before;
  const Runtime runtime;
  const auto child = servicesOf(runtime).call<pid_t>("BlockEverywhere", folder);
  runtime.destroy();
  EXPECT_TRUE(before.hasSameThreadsAndDescriptors());
  EXPECT_TRUE(comesTrue([&] { return kill(child, 0) != 0; })) << "the child is left as a zombie";
  EXPECT_EQ(rmdir(folder.c_str()), 0) << "the socket or the temporary file is left";
}

TEST(Lifetime, AThreadInTheUsersNativeCodeIsNamed) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Runtime runtime;
  const Type services = servicesOf(runtime);
  std::promise<void> started;
  services.call("ReadInNativeCode", ends[0], [&] { started.set_value(); });
  started.get_future().wait();
  const auto isReading = [](const std::filesystem::directory_entry& task) {
    std::string id;
    std::string name;
    std::string state;
    std::ifstream(task.path() / "stat") >> id >> name >> state;
    return name == "(reader)" && state == "S";
  };
  ASSERT_TRUE(
      comesTrue([&] { return std::any_of(std::filesystem::directory_iterator("/proc/self/task"), {}, isReading); }));

  EXPECT_THAT(errorOf([&] { runtime.destroy(); }).what(),
              HasSubstr("\"reader\" is in native code, under Subject.Services::read"));
  EXPECT_EQ(errorOf([&] { services.call("RunChild", 0); }).code(), CILBRIDGE_ERROR_HANDLE);
  close(ends[1]);
  runtime.destroy();
  close(ends[0]);
}

TEST(Lifetime, DestructionRaisesProcessExitEndsCallsAndReleasesFunctions) {
  const Runtime runtime;
  const Type services = servicesOf(runtime);
  const auto exits = std::make_shared<int>();
  services.call("OnExit", [exits] { ++*exits; });
  std::promise<cilbridge_code> fromInside;
  auto waiting = std::async(std::launch::async, [&] {
    const auto destroy = [&] { fromInside.set_value(codeOf(cilbridge_runtime_destroy(runtime.handle()))); };
    return errorOf([&] { services.call("WaitAfter", destroy); }).code();
  });
  EXPECT_EQ(fromInside.get_future().get(), CILBRIDGE_ERROR_USAGE);
  runtime.destroy();
  EXPECT_EQ(waiting.get(), CILBRIDGE_ERROR_HANDLE);
  EXPECT_EQ(*exits, 1);
  EXPECT_EQ(exits.use_count(), 1);
}

TEST(Lifetime, AChildOfForkIsRefusedItsParentsRuntime) {
  const Runtime runtime;
  const Type math = runtime.type("System.Math");
  const pid_t child = fork();
  if (child == 0) _exit(codeOf(cilbridge_get(math.handle(), "PI", nullptr)));
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), CILBRIDGE_ERROR_HANDLE);
  EXPECT_EQ(math.call<int>("Abs", -1), 1);
}

}  // namespace
}  // namespace cilbridge
