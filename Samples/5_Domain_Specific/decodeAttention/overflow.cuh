// What if a float overflows? You can skip this file if your cache is FP16.
//
// The steps keep their sums in floats, and no FP16 inputs can overflow those. But BF16 has the
// range of a float, so an input above 1e18 can overflow a dot product or a sum of values. The steps
// only make sure that this shows, as an output that is not finite. That output is then computed
// again in doubles, which is slow. The other outputs pay only for the comparisons.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "decode.h"

template <typename T>
constexpr bool kCanOverflow = std::is_same_v<T, nv_bfloat16>;

// A dot product that overflows downwards on the way may really be the highest. As minus infinity,
// it would get a weight of 0 and go unnoticed, so it becomes a NaN, which reaches the output.
template <typename T>
__device__ float markOverflow(float dot) {
  return kCanOverflow<T> && isinf(dot) ? NAN : dot;
}

// One thread computes four columns of a head's output, by an online softmax over one key at a time.
// A weight is at most 1, so it can stay a float. A NaN in the sum is final, so it ends the loop.
template <typename T>
__device__ Four<T> outputInDoubles(Decode<T> d, int sequence, int head, int four) {
  const Four<T>* query = foursAt(d.q + d.startOfHead(sequence, head));
  const float scale = rsqrtf(d.headSize);
  double maximum = -DBL_MAX, sum = 0, out[4] = {};
  for (int key = 0; key < d.lengthOf(sequence) && !isnan(sum); ++key) {
    std::size_t start = d.startOfKey(sequence, head / d.group, key);
    if (d.pages.table != nullptr) {
      const unsigned page = d.pageOf(sequence, key);
      if (page >= d.pages.count) return {{T(NAN), T(NAN), T(NAN), T(NAN)}};
      start = d.startOfPage(page, head / d.group) + key % kPage * d.headSize;
    }
    double dot = 0;
    for (int i = 0; i < d.foursPerRow(); ++i) {
      const Four<T> q = query[i], k = foursAt(d.k + start)[i];
      for (int j = 0; j < 4; ++j) dot += double(float(q.at[j])) * float(k.at[j]);
    }
    const double before = maximum;
    maximum = fmax(maximum, dot);
    const float factor = expf(float(before - maximum) * scale);
    const float weight = expf(float(dot - maximum) * scale);
    const Four<T> v = foursAt(d.v + start)[four];
    sum = factor * sum + weight;
    for (int i = 0; i < 4; ++i) out[i] = factor * out[i] + double(weight) * float(v.at[i]);
  }
  const double inverse = sum == 0 ? 0 : 1 / sum;
  Four<T> output;
  for (int i = 0; i < 4; ++i) output.at[i] = T(float(out[i] * inverse));
  return output;
}
