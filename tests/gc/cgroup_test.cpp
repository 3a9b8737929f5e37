#include "gc/cgroup.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace cilbridge::gc::testing {
namespace {

class Cgroup : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, const char* text) const {
    std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
    std::ofstream(root + name) << text;
  }

  std::string root = ::testing::TempDir() + "cgroupXXXXXX";
};

TEST_F(Cgroup, TheTightestMemoryLimitCounts) {
  write("/proc/self/cgroup", "0::/outer/inner\n");
  write("/sys/fs/cgroup/outer/inner/memory.max", "max\n");
  EXPECT_FALSE(readCgroupMemory(root));
  write("/sys/fs/cgroup/outer/memory.max", "9000\n");
  write("/sys/fs/cgroup/outer/memory.current", "500\n");
  write("/sys/fs/cgroup/outer/memory.stat", "anon 1\ninactive_file 200\n");
  EXPECT_THAT(readCgroupMemory(root), ::testing::Optional(::testing::FieldsAre(9000, 300)));
  write("/proc/self/cgroup", "4:memory:/not/mounted\n0::/\n");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_THAT(readCgroupMemory(root), ::testing::Optional(::testing::FieldsAre(7000, 0)));
}

TEST_F(Cgroup, AServiceHasItsOwnProcessorQuota) {
  EXPECT_EQ(readCgroupProcessors(root), std::nullopt);
  write("/proc/self/cgroup", "0::/system.slice/bank.service\n");
  write("/sys/fs/cgroup/system.slice/bank.service/cpu.max", "max 100000\n");
  EXPECT_EQ(readCgroupProcessors(root), std::nullopt);
  write("/sys/fs/cgroup/system.slice/bank.service/cpu.max", "250000 100000\n");
  EXPECT_EQ(readCgroupProcessors(root), 3U);
  write("/sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(readCgroupProcessors(root), 1U);
}

TEST_F(Cgroup, ControllersOfVersionOneMayShareALine) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/job\n0::/\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n");
  write("/sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "50000\n");
  EXPECT_EQ(readCgroupProcessors(root), 2U);
}

}  // namespace
}  // namespace cilbridge::gc::testing
