#include "application.cuh"
#include "imageBlur.cuh"

void makeCalls() {
  using namespace imageBlur;
  // `right` takes each pixel's right-hand neighbour, and `above` the one above it.
  float *in = onDevice<float>({0, 1, 2, 3, 4, 5, 6}), *out = filled(16, 7.F);
  float* right = onDevice<float>({0, 0, 0, 0, 0, 1, 0, 0, 0});
  float* above = onDevice<float>({0, 1, 0, 0, 0, 0, 0, 0, 0});
  const auto steps = {blurNaively, blurWithConstantWeights, blurInTiles, blurInLargeTiles};

  if (works("nothing to do")) {
    for (auto step : steps) step(in, out, 0, 3, right, 1);
    for (auto step : steps) step(nullptr, nullptr, 3, 0, right, 1);
    EXPECT(at(out) == 7);
  }
  if (works("a slice")) {
    for (auto step : steps) {
      out = filled(8, 7.F);
      step(in + 1, out + 1, 3, 2, right, 1);
      const float expected[] = {7, 2, 3, 3, 5, 6, 6, 7};
      for (int i = 0; i < 8; ++i) EXPECT(at(out, i) == expected[i]);
    }
  }
  if (works("a window that is larger than the image")) {
    for (auto step : steps) {
      out = filled(2, 7.F);
      step(in + 2, out, 1, 1, filled(225, 1.F), 7);
      EXPECT(at(out) == 450 && at(out, 1) == 7);
    }
  }
  if (works("other weights, with no wait between the calls")) {
    for (auto step : steps) {
      out = filled(12, 7.F);
      step(in + 1, out, 3, 2, right, 1);
      step(in + 1, out + 6, 3, 2, above, 1);
      EXPECT(at(out, 3) == 5 && at(out, 9) == 1);
    }
  }
  if (works("other weights at the same address")) {
    for (auto step : steps) {
      float* weights = filled(9, 1.F);
      step(in + 1, out, 3, 2, weights, 1);
      checkCudaErrors(cudaMemcpy(weights, above, 9 * sizeof(float), cudaMemcpyDefault));
      step(in + 1, out, 3, 2, weights, 1);
      EXPECT(at(out, 3) == 1);
    }
  }
  if (refuses("in place", "not overlap the input")) blurInTiles(in, in, 3, 2, right, 1);
  if (refuses("over the weights", "not overlap the weights"))
    blurNaively(in, right + 2, 3, 2, right, 1);
  if (refuses("no radius", "radius from 1 to 7")) blurInLargeTiles(in, out, 3, 2, right, 0);
  if (refuses("a large radius", "radius from 1 to 7")) blurInTiles(in, out, 3, 2, right, 8);
  if (refuses("a negative side", "sides from 0")) blurNaively(in, out, 3, -2, right, 1);
}
