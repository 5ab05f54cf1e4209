#include "application.cuh"
#include "rmsNorm.cuh"

// Step 4 on three rows, with the arrays `shift` elements off their alignment. The rows' sums are
// `size`, a row with a NaN at its end, and -`size`. Column i has the weight 1 + i % 7.
template <typename T>
static void expectThreeRows(int length, int shift, float size) {
  const int count = 3 * length;
  std::vector<T> x(shift + count, T(size)), weights(shift + length, T(0.F));
  x[shift + 2 * length - 1] = T(NAN);
  std::fill_n(x.end() - length, length, T(-size));
  for (int i = 0; i < length; ++i) weights[shift + i] = T(1.F + i % 7);
  auto room = [&](float value) { return filled(count + 16, T(value)) + shift; };
  T *sum = room(9), *out = room(9);
  rmsNorm::addAndNorm<T>(
      {onDevice(x) + shift, room(0), onDevice(weights) + shift, sum, out, 3, length, 1e-30F},
      nullptr);
  const std::vector<T> sums = onHost(sum, count + 1), outs = onHost(out, count + 1);
  EXPECT(float(sums[count]) == 9 && float(outs[count]) == 9);
  for (int i = 0; i < count; ++i) {
    const float sign = i < length ? 1 : i < 2 * length ? NAN : -1;
    EXPECT(isNear(sums[i], float(x[shift + i]), 0));
    EXPECT(isNear(outs[i], sign * (1 + i % length % 7), 0));
  }
}

void makeCalls() {
  using namespace rmsNorm;
  // Every sum is 2, so with an epsilon of 12 every output is half of its weight.
  auto halves = [](float value) { return filled(64, __float2half(value)); };
  auto value = [](const half* array, int i) { return __half2float(at(array, i)); };
  half *x = halves(3), *residual = halves(-1), *weight = halves(6);
  half *sum = halves(7), *out = halves(7);
  const auto steps = {addAndNormSeparately, addAndNormFused, addAndNormWidely, addAndNorm<half>};

  if (works("nothing to do")) {
    for (auto step : steps) step({x, residual, weight, sum, out, 0, 8, 12}, nullptr);
    for (auto step : steps) step({x, residual, weight, sum, out, 2, 0, 12}, nullptr);
    EXPECT(value(sum, 0) == 7 && value(out, 0) == 7);
  }
  if (works("a slice, with each array in turn off its alignment, and then none")) {
    for (auto step : steps) {
      for (int odd = 0; odd <= 5; ++odd) {
        auto from = [&](int array) { return array == odd ? 1 : 8; };
        sum = halves(7) + from(3);
        out = halves(7) + from(4);
        step({x + from(0), residual + from(1), weight + from(2), sum, out, 2, 16, 12}, newStream());
        EXPECT(value(sum - 1, 0) == 7 && value(sum, 0) == 2 && value(sum, 31) == 2);
        EXPECT(value(out - 1, 0) == 7 && value(out, 0) == 3 && value(out, 31) == 3);
        EXPECT(value(sum, 32) == 7 && value(out, 32) == 7);
      }
    }
  }
  if (works("a row of zeros, from one array")) {
    x = halves(0);
    for (auto step : steps) {
      out = halves(7);
      step({x, x, weight, sum, out, 1, 8, 1e-5F}, nullptr);
      EXPECT(value(out, 7) == 0);
    }
  }
  if (works("the smallest half and the largest")) {
    for (auto step : steps) {
      for (const float size : {0x1p-24F, 65504.F}) {
        out = halves(7);
        step({halves(size), halves(0), weight, sum, out, 1, 64, 0}, nullptr);
        EXPECT(value(sum, 63) == size && value(out, 63) == 6);
      }
    }
  }
  if (works("a sum that overflows FP16, which makes the rest of its row 0")) {
    std::vector<half> row(64, __float2half(1));
    row[0] = __float2half(65504);
    x = onDevice(row);
    for (auto step : steps) {
      for (const int length : {21, 64}) {
        out = halves(7);
        step({x, x, weight, sum, out, 1, length, 1e-5F}, nullptr);
        EXPECT(std::isinf(value(sum, 0)) && std::isnan(value(out, 0)));
        EXPECT(value(out, length - 1) == 0);
      }
    }
  }
  if (works("step 4 on the range of each type, with a NaN, aligned and not")) {
    for (const int length : {1, 21, 128, 1003, 12'289, 300'001}) {
      for (const int shift : {0, 3}) {
        expectThreeRows<half>(length, shift, 65504);
        expectThreeRows<__nv_bfloat16>(length, shift, shift == 0 ? 0x1.fep127F : 0x1p-30F);
      }
    }
  }
  if (refuses("BF16 with no epsilon", "at least 1e-30")) {
    auto array = [] { return filled(8, __float2bfloat16(1)); };
    addAndNorm<__nv_bfloat16>({array(), array(), array(), array(), array(), 1, 8, 0}, nullptr);
  }
  if (refuses("in place", "overlap neither"))
    addAndNorm({x, residual, weight, residual, out, 2, 8, 12}, nullptr);
  if (refuses("one array for both outputs", "overlap neither"))
    addAndNormFused({x, residual, weight, out, out + 8, 2, 8, 12}, nullptr);
  if (refuses("a negative length", "0 to 2^30 elements"))
    addAndNorm({x, residual, weight, sum, out, 2, -8, 12}, nullptr);
  if (refuses("a negative epsilon", "an epsilon of 0 or more"))
    addAndNorm({x, residual, weight, sum, out, 2, 8, -1}, nullptr);
}
