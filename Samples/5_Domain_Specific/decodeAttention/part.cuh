// A softmax over some of the keys, and how two of those are merged. Steps 2 to 6 use this.
#pragma once

#include <cfloat>
#include <cmath>

#include "decode.h"
#include "overflow.cuh"

// As in flashAttention, this stands in for minus infinity, which cannot be subtracted from itself.
constexpr float kNoMaximum = -FLT_MAX;

// A key's weight is exp(score - maximum), times a gain that the division by the weights' sum
// undoes. Without the gain, step 4 would round small weights to 0 in FP16, and the product of a
// small weight and a tiny BF16 value would underflow.
__device__ inline float weightOf(float score, float maximum) {
  return 0x1p15F * __expf(score - maximum);
}

// One query's attention to some of its keys, for four columns of the output.
//
// maximum + log(sum) is called the part's log-sum-exp. Its two terms are kept apart, because adding
// them in a float would lose the second where the scores are large.
struct alignas(8) Part {
  float maximum;  // Of the scores.
  float sum;      // Of the weights.
  float out[4];   // The sum of weight * value.
};

__device__ inline Part partOfNoKeys() { return {kNoMaximum, 0, {}}; }

// The part of the keys of both a and b. Each is rescaled to the larger maximum, as in the online
// softmax. Apart from rounding, parts can be merged in any order, like the terms of a sum.
__device__ inline Part merged(const Part& a, const Part& b) {
  const float maximum = fmaxf(a.maximum, b.maximum);
  const float ofA = __expf(a.maximum - maximum), ofB = __expf(b.maximum - maximum);
  Part both{maximum, ofA * a.sum + ofB * b.sum, {}};
  for (int i = 0; i < 4; ++i) both.out[i] = ofA * a.out[i] + ofB * b.out[i];
  return both;
}

// Divides the part of all the keys by its sum, and stores it as four number `four` of a head's row.
template <typename T>
__device__ void storeOutput(Decode<T> d, int sequence, int head, int four, const Part& all) {
  const float inverse = all.sum == 0 ? 0 : 1 / all.sum;
  Four<T> output;
  bool isFinite = true;
  for (int i = 0; i < 4; ++i) {
    output.at[i] = T(all.out[i] * inverse);
    isFinite = isFinite && isfinite(all.out[i]);
  }
  if constexpr (kCanOverflow<T>) {
    if (!isFinite) output = outputInDoubles(d, sequence, head, four);
  }
  reinterpret_cast<Four<T>*>(d.out + d.startOfHead(sequence, head))[four] = output;
}
