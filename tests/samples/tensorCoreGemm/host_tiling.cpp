#include <gtest/gtest.h>

#include <string>

#include "3_CUDA_Features/tensorCoreGemm/tiling.h"

namespace {

Product shapeOf(int m, int n, int k, int pitchMultiple = 8) {
  return {nullptr, nullptr, nullptr, m, n, k, pitchMultiple};
}

std::string choiceOnH100(Product p) {
  const Tiling tiling = kTilings[chooseTiling(p, 132)];
  return std::to_string(tiling.height) + " x " + std::to_string(tiling.width) +
         (tiling.blocks > 1 ? " in pairs" : "");
}

TEST(tensorCoreGemm_Tiling, KeepsTheLargeTileForLargeSquares) {
  for (const int side : {2048, 2752, 4096, 8192}) {
    EXPECT_EQ(choiceOnH100(shapeOf(side, side, side)), "128 x 256") << side;
  }
}

TEST(tensorCoreGemm_Tiling, ChoosesTheTileThatWasFastestOnAnH100) {
  EXPECT_EQ(choiceOnH100(shapeOf(1024, 1024, 1024)), "128 x 64");
  EXPECT_EQ(choiceOnH100(shapeOf(4160, 4160, 4160)), "128 x 192");
  EXPECT_EQ(choiceOnH100(shapeOf(512, 4096, 4096)), "128 x 128");
  EXPECT_EQ(choiceOnH100(shapeOf(256, 8192, 8192)), "128 x 128");
  EXPECT_EQ(choiceOnH100(shapeOf(64, 8192, 8192)), "64 x 64");
  EXPECT_EQ(choiceOnH100(shapeOf(16, 8192, 8192)), "64 x 64");
}

TEST(tensorCoreGemm_Tiling, UsesPairsOnlyForRowsThatStartOnNoCacheLine) {
  EXPECT_EQ(choiceOnH100(shapeOf(4104, 4104, 4104)), "128 x 192 in pairs");
  EXPECT_EQ(choiceOnH100(shapeOf(4104, 4104, 4104, 64)), "128 x 192");
  EXPECT_EQ(choiceOnH100(shapeOf(4096, 4096, 4104)), "128 x 256 in pairs");
  EXPECT_EQ(choiceOnH100(shapeOf(64, 8192, 8200)), "64 x 64");

  alignas(128) const half halves[16] = {};
  EXPECT_TRUE(rowsStartOnLines({halves, halves, nullptr, 1, 1, 64}));
  EXPECT_FALSE(rowsStartOnLines({halves, halves + 8, nullptr, 1, 1, 64}));
}

TEST(tensorCoreGemm_Tiling, CountsWavesOnAnyNumberOfMultiprocessors) {
  const Product p = shapeOf(4096, 4096, 64);
  EXPECT_EQ(wavesOf(p, {}, 132), 4);
  EXPECT_EQ(wavesOf(p, {}, 127), 5);
  EXPECT_EQ(wavesOf(p, {128, 256, 2}, 132), 4);
  EXPECT_EQ(wavesOf(p, {128, 256, 2}, 1), 256);
  EXPECT_EQ(wavesOf(shapeOf(0, 8, 8), {}, 132), 0);
}

TEST(tensorCoreGemm_Tiling, PadsEachPitchToItsMultiple) {
  EXPECT_EQ(shapeOf(1, 9, 4104).inputPitch(), 4104);
  EXPECT_EQ(shapeOf(1, 9, 4104).outputPitch(), 16);
  EXPECT_EQ(shapeOf(1, 9, 4104, 64).inputPitch(), 4160);
  EXPECT_EQ(shapeOf(1, 9, 4104, 64).outputPitch(), 64);
}

}  // namespace
