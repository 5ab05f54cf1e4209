#include <gtest/gtest.h>

#include "0_Introduction/simpleAWBarrier/ring_shape.h"

namespace {

TEST(RingShape, FitsAnySharedMemoryAndLeavesNoRoomForMore) {
  for (std::size_t bytes = 1024; bytes <= std::size_t{1} << 20; bytes += 509) {
    const RingShape shape = largestRing(bytes);
    ASSERT_LE(shape.bytes(), bytes);
    ASSERT_LE(shape.slots, RingShape::kMostSlots);
    ASSERT_TRUE(shape.slots == RingShape::kMostSlots || shape.bytes() + shape.slotBytes() > bytes);
    ASSERT_GT(shape.bytes() + RingShape::kCacheRowBytes, bytes);
  }
}

TEST(RingShape, HasEnoughSlotsToOverlapOnEveryRealGpu) {
  for (const std::size_t kibibytes : {48, 64, 96, 99, 163, 227}) {
    EXPECT_GE(largestRing(kibibytes * 1024 - 512).slots, 3) << kibibytes;
  }
}

TEST(RingShape, NamesTheCopyThatTheCodeHolds) {
  auto mentions = [](int ptxVersion, int toolkit, const std::string& copy) {
    return describeRing({3, 32}, ptxVersion, toolkit).find(copy) != std::string::npos;
  };
  EXPECT_TRUE(mentions(75, 13000, "ordinary loads"));
  EXPECT_TRUE(mentions(80, 13000, "cp.async"));
  EXPECT_TRUE(mentions(90, 12040, "bulk copies"));
  EXPECT_TRUE(mentions(90, 12020, "cp.async"));
}

}  // namespace
