// Every figure here is made up, and nothing is allocated.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "child.h"
#include "expect_text.h"
#include "helper_machine.h"
#include "made_up_machine.h"

namespace samples {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;
constexpr std::size_t kGiB = std::size_t{1} << 30;

Outcome withFreeMemory(std::size_t freeBytes, void (*require)(std::size_t), std::size_t bytes) {
  return outcomeOf([=] {
    machine.freeBytes = freeBytes;
    require(bytes);
  });
}

TEST(MemoryGuard, RefusesOneByteOverTheLimitAndGivesBothFigures) {
  EXPECT_EQ(outcomeOf([] { requireWithin(kGiB, kGiB, "chalk"); }), Outcome{0});
  EXPECT_EQ(outcomeOf([] { requireWithin(kGiB + 1, kGiB, "chalk"); }).code, 1);
  EXPECT_EQ(outcomeOf([] { requireWithin(3 * kGiB, 512 * kMiB, "chalk"); }),
            (Outcome{1,
                     "FAILED: this run needs 3.00 GiB of chalk and the limit is 512 MiB; try a "
                     "smaller --size\n"}));
}

TEST(MemoryGuard, DeviceMemoryIsLimitedByWhatIsFree) {
  EXPECT_EQ(withFreeMemory(kGiB, requireDeviceMemory, kGiB), Outcome{0});
  const Outcome refused = withFreeMemory(kGiB, requireDeviceMemory, kGiB + 512 * kMiB);
  EXPECT_EQ(refused.code, 1);
  EXPECT_CONTAINS(refused.out, "needs 1.50 GiB of GPU memory and the limit is 1.00 GiB");
}

TEST(MemoryGuard, ManagedLimitIsHalfOfWhatIsFreeAndAtMostOneGiB) {
  EXPECT_EQ(managedMemoryLimit(0), 0U);
  EXPECT_EQ(managedMemoryLimit(600 * kMiB + 1), 300 * kMiB);
  EXPECT_EQ(managedMemoryLimit(2 * kGiB), kGiB);
  EXPECT_EQ(managedMemoryLimit(SIZE_MAX), kGiB);
}

TEST(MemoryGuard, ManagedMemoryIsRefusedBeyondThatLimit) {
  EXPECT_EQ(withFreeMemory(8 * kMiB, requireManagedMemory, 4 * kMiB), Outcome{0});
  EXPECT_EQ(withFreeMemory(8 * kMiB, requireManagedMemory, 4 * kMiB + 1).code, 1);

  const Outcome small = withFreeMemory(8 * kMiB, requireManagedMemory, 5 * kMiB);
  EXPECT_CONTAINS(small.out, "needs 5.00 MiB of managed memory");
  EXPECT_CONTAINS(small.out, "the limit is 4.00 MiB");
  const Outcome large = withFreeMemory(80 * kGiB, requireManagedMemory, 2 * kGiB);
  EXPECT_EQ(large.code, 1);
  EXPECT_CONTAINS(large.out, "the limit is 1.00 GiB");
}

TEST(MemoryGuard, NoHostHasAnExabyte) {
  EXPECT_EQ(outcomeOf([] { requireHostMemory(1); }), Outcome{0});
  const Outcome refused = outcomeOf([] { requireHostMemory(kGiB * kGiB); });
  EXPECT_EQ(refused.code, 1);
  EXPECT_CONTAINS(refused.out, "needs 1024 PiB of host memory and the limit is ");
}

Outcome onHostWith(std::optional<std::size_t> available, bool integrated, std::size_t hostBytes,
                   std::size_t deviceBytes) {
  return outcomeOf([=] {
    machine.integrated = integrated;
    machine.freeBytes = 4 * kGiB;  // Of 8 GiB.
    requireMemoryGiven(available, hostBytes, deviceBytes);
  });
}

TEST(MemoryGuard, ADiscreteGpuAndItsHostAreJudgedApartAndTheGpuFirst) {
  EXPECT_EQ(onHostWith(6 * kGiB, false, 6 * kGiB, 4 * kGiB), Outcome{0});
  EXPECT_EQ(onHostWith(std::nullopt, false, SIZE_MAX, 4 * kGiB), Outcome{0});
  EXPECT_CONTAINS(onHostWith(6 * kGiB, false, 7 * kGiB, 5 * kGiB).out,
                  "needs 5.00 GiB of GPU memory and the limit is 4.00 GiB");
  EXPECT_CONTAINS(onHostWith(6 * kGiB, false, 7 * kGiB, 4 * kGiB).out,
                  "needs 7.00 GiB of host memory and the limit is 6.00 GiB");
}

TEST(MemoryGuard, AnIntegratedGpuAndItsHostShareOneLimit) {
  EXPECT_EQ(onHostWith(6 * kGiB, true, 3 * kGiB, 3 * kGiB), Outcome{0});
  EXPECT_EQ(onHostWith(6 * kGiB, true, 3 * kGiB + 1, 3 * kGiB).code, 1);
  EXPECT_EQ(onHostWith(6 * kGiB, true, 4 * kGiB, 4 * kGiB),
            (Outcome{1,
                     "FAILED: this run needs 8.00 GiB of host and GPU memory (an integrated GPU "
                     "uses the host's) and the limit is 6.00 GiB; try a smaller --size\n"}));
  EXPECT_EQ(onHostWith(6 * kGiB, true, SIZE_MAX, 2).code, 1);  // The sum must not wrap round.
  EXPECT_CONTAINS(onHostWith(std::nullopt, true, 3 * kGiB, 3 * kGiB).out, "the limit is 4.00 GiB");
}

TEST(MemoryGuard, AnIntegratedGpuMayHaveThePageCacheButNoMoreThanTheHostAllows) {
  EXPECT_EQ(onHostWith(6 * kGiB, true, 0, 6 * kGiB), Outcome{0});
  EXPECT_CONTAINS(onHostWith(kGiB, true, 0, 2 * kGiB).out,
                  "needs 2.00 GiB of GPU memory and the limit is 1.00 GiB");
}

TEST(MemoryGuard, BothNeedsReachTheirOwnLimit) {
  EXPECT_EQ(outcomeOf([] { requireMemory(1, 8 * kGiB); }), Outcome{0});
  EXPECT_CONTAINS(outcomeOf([] { requireMemory(kGiB * kGiB, 1); }).out, "PiB of host memory");
  EXPECT_CONTAINS(outcomeOf([] { requireMemory(1, 9 * kGiB); }).out, "9.00 GiB of GPU memory");
}

class HostMemory : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "made-up-root-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    root = name;
  }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }

  std::filesystem::path root;
};

TEST_F(HostMemory, IsUnknownWithoutTheKernelsFigure) {
  EXPECT_FALSE(availableHostMemory(root));
  for (const char* text : {"", "MemTotal: 9 kB\n", "MemAvailable: many kB\n"}) {
    write("proc/meminfo", text);
    EXPECT_FALSE(availableHostMemory(root)) << text;
  }
}

TEST_F(HostMemory, IsTheLowestOfTheKernelsFigureAndAContainersLimit) {
  write("proc/meminfo", "MemTotal: 16777216 kB\nMemFree: 1 kB\nMemAvailable:   8388608 kB\n");
  EXPECT_EQ(availableHostMemory(root), 8 * kGiB);

  // How each version of cgroups spells "no limit".
  write("sys/fs/cgroup/memory.max", "max\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(availableHostMemory(root), 8 * kGiB);

  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4294967296\n");
  EXPECT_EQ(availableHostMemory(root), 4 * kGiB);
  write("sys/fs/cgroup/memory.max", "1073741824\n");
  EXPECT_EQ(availableHostMemory(root), kGiB);
}

class Cgroups : public HostMemory {
 protected:
  void describe(const std::string& groups, const std::string& mounts) const {
    write("proc/meminfo", "MemAvailable: 67108864 kB\n");
    write("proc/self/cgroup", groups);
    write("proc/self/mountinfo", "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n" + mounts);
  }
  void set(const std::string& file, std::size_t mebibytes) const {
    write("sys/fs/cgroup/" + file, std::to_string(mebibytes * kMiB) + "\n");
  }
  static std::string figure(const std::string& name, std::size_t mebibytes) {
    return name + " " + std::to_string(mebibytes * kMiB) + "\n";
  }

  const std::string version2 = "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 none rw\n";
};

TEST_F(Cgroups, TheLeastRoomOfTheOwnGroupAndThoseAboveItCounts) {
  describe("0::/job/task\n", version2);
  write("sys/fs/cgroup/job/task/memory.max", "max\n");
  set("other/memory.max", 1);
  set("job/task/below/memory.max", 1);
  EXPECT_EQ(availableHostMemory(root), 64 * kGiB);
  set("job/memory.max", 512);
  EXPECT_EQ(availableHostMemory(root), 512 * kMiB);
  set("job/task/memory.max", 400);
  EXPECT_EQ(availableHostMemory(root), 400 * kMiB);
  set("job/memory.current", 300);  // By other tasks.
  EXPECT_EQ(availableHostMemory(root), 212 * kMiB);
  set("job/task/memory.high", 100);
  EXPECT_EQ(availableHostMemory(root), 100 * kMiB);
  set("job/memory.current", 513);
  EXPECT_EQ(availableHostMemory(root), 0U);
}

TEST_F(Cgroups, CachesAreRoomButSharedMemoryIsNot) {
  describe("0::/job\n", version2);
  set("job/memory.max", 512);
  set("job/memory.current", 500);
  write("sys/fs/cgroup/job/memory.stat",
        figure("file", 400) + figure("shmem", 100) + figure("inactive_file", 200) +
            figure("active_file", 100) + figure("slab_reclaimable", 10));
  EXPECT_EQ(availableHostMemory(root), 322 * kMiB);
  set("job/memory.current", 5);  // The two files are not read at the same moment.
  EXPECT_EQ(availableHostMemory(root), 512 * kMiB);
}

TEST_F(Cgroups, VersionOneIsFoundBesideVersionTwo) {
  describe("5:cpu:/wrong\n4:blkio,memory:/job/step:0\n0::/\n",
           "31 22 0:27 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n"
           "32 22 0:28 / /sys/fs/cgroup/both rw - cgroup cgroup rw,blkio,memory\n"
           "33 22 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
  set("both/wrong/memory.limit_in_bytes", 1);
  set("both/job/memory.limit_in_bytes", 512);
  set("both/job/memory.usage_in_bytes", 500);
  write("sys/fs/cgroup/both/job/memory.stat", figure("inactive_file", 1) +
                                                  figure("total_inactive_file", 200) +
                                                  figure("total_active_file", 100));
  EXPECT_EQ(availableHostMemory(root), 312 * kMiB);
  write("sys/fs/cgroup/both/job/memory.use_hierarchy", "0\n");
  EXPECT_EQ(availableHostMemory(root), 64 * kGiB);
  write("sys/fs/cgroup/both/job/step:0/memory.stat", figure("hierarchical_memory_limit", 256));
  EXPECT_EQ(availableHostMemory(root), 256 * kMiB);
}

TEST_F(Cgroups, AMountMayShowOnlyAPartOfTheTree) {
  const std::string mount =
      "30 22 0:26 /pods/a\\134x2d /sys/fs/cgroup/my\\040pod rw - cgroup2 none rw\n";
  set("my pod/memory.max", 512);
  set("my pod/task/memory.max", 256);
  describe("0::/pods/a\\x2d\n", mount);
  EXPECT_EQ(availableHostMemory(root), 512 * kMiB);
  describe("0::/pods/a\\x2d/task\n", mount);
  EXPECT_EQ(availableHostMemory(root), 256 * kMiB);
  describe("0::/pods/a\\x2d-neighbour\n", mount);
  EXPECT_EQ(availableHostMemory(root), 64 * kGiB);
}

}  // namespace
}  // namespace samples
