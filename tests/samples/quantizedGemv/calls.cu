#include "application.cuh"
#include "quantizedGemv.cuh"

void makeCalls() {
  using namespace quantizedGemv;
  // Every weight is 1.5, in both formats, and x is 2 throughout.
  auto halves = [](float value) { return filled(512, __float2half(value)); };
  auto value = [](const half* array, int i) { return __half2float(at(array, i)); };
  half *weights = halves(1.5F), *scales = halves(0.5F), *x = halves(2), *y = halves(7);
  unsigned* words = filled(64, 0xBBBBBBBBU);
  const auto steps = {multiplyQuantized, multiplyInChunks, multiplyInPairs};
  std::vector<half> group(128, __float2half(0));
  unsigned codes[16];
  half scale;

  if (works("nothing to do")) {
    multiplyHalves(weights, {x, y, 0, 128}, nullptr);
    for (auto step : steps) step({words, scales}, {x, y, 0, 128}, nullptr);
    quantize(nullptr, 0, nullptr, nullptr);
    EXPECT(value(y, 0) == 7);
  }
  if (works("no columns")) {
    multiplyHalves(weights, {x, y, 1, 0}, nullptr);
    EXPECT(value(y, 0) == 0);
    for (auto step : steps) {
      y = halves(7);
      step({words, scales}, {x, y, 1, 0}, nullptr);
      EXPECT(value(y, 0) == 0 && value(y, 1) == 7);
    }
  }
  if (works("a slice, with an odd number of rows")) {
    multiplyHalves(weights + 8, {x + 8, y + 1, 3, 128}, newStream());
    EXPECT(value(y, 0) == 7 && value(y, 1) == 384 && value(y, 3) == 384 && value(y, 4) == 7);
    for (auto step : steps) {
      y = halves(7);
      step({words + 4, scales + 1}, {x + 8, y + 1, 3, 128}, newStream());
      EXPECT(value(y, 0) == 7 && value(y, 1) == 384 && value(y, 3) == 384 && value(y, 4) == 7);
    }
  }
  if (works("the lowest code times the largest half does not overflow")) {
    for (auto step : steps) {
      y = halves(7);
      step({filled(16, 0U), halves(0x1p-12F)}, {halves(65504), y, 1, 128}, nullptr);
      EXPECT(std::fabs(value(y, 0) + 65504.F / 4) < 65504.F / 4 / 100);
    }
  }
  if (works("a group of zeros, and then the order of the codes")) {
    quantize(group.data(), 128, codes, &scale);
    EXPECT(codes[0] == 0x88888888 && __half2float(scale) == 0);
    for (int i = 0; i < 8; ++i) group[i] = __float2half(-2 * i);
    quantize(group.data(), 128, codes, &scale);
    EXPECT(codes[0] == 0x13572468 && codes[15] == 0x88888888 && __half2float(scale) == 2);
  }
  if (refuses("a NaN", "finite weights")) {
    group[5] = __float2half(NAN);
    quantize(group.data(), 128, codes, &scale);
  }
  if (refuses("a part of a group", "a multiple of 128 weights"))
    quantize(group.data(), 100, codes, &scale);
  if (refuses("columns that end inside a group", "a multiple of 128 columns"))
    multiplyInPairs({words, scales}, {x, y, 1, 160}, nullptr);
  if (refuses("misaligned codes", "aligned to 16 bytes"))
    multiplyInChunks({words + 1, scales}, {x, y, 1, 128}, nullptr);
  if (refuses("a misaligned x", "aligned to 16 bytes"))
    multiplyQuantized({words, scales}, {x + 1, y, 1, 128}, nullptr);
  if (refuses("in place", "not overlap")) multiplyHalves(weights, {x, x, 1, 128}, nullptr);
  if (refuses("a negative side", "sides from 0")) multiplyHalves(weights, {x, y, -1, 128}, nullptr);
}
