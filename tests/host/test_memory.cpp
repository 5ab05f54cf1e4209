// Every figure here is made up, and nothing is allocated.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "child.h"
#include "expect_text.h"
#include "helper_memory.h"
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

}  // namespace
}  // namespace samples
