// The inputs, and a reference in double for every element of the output.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "decode.h"
#include "helper_bench.h"
#include "overflow.cuh"

// The scores are those of flashAttention. Typical ones have a standard deviation of 1.3.
//
// Hard scores have one of 1.3, 5.3 or 21, depending on the head, so a few keys get most of the
// weight, and the parts have different maxima. Column 0 also adds up to 181 to all the scores of a
// head, or subtracts as much (256 at head size 64). So expf overflows or gives 0 unless the true
// maximum is subtracted, and a key of zeros takes all the weight unless it is masked.
enum class Scores { kTypical, kHard };

// Each element follows from its place in q, or in a cache without pages.
template <typename T>
struct Inputs {
  Inputs(std::uint64_t seed, Scores scores, int size)
      : ofQ(seed, 0), ofK(seed, 1), ofV(seed, 2), isHard(scores == Scores::kHard), headSize(size) {}

  __host__ __device__ float q(std::size_t i) const {
    const int gain = !isHard ? 4 : columnOf(i) == 0 ? 128 : 4 << (i / headSize % 3 * 2);
    return T(gain * ofQ(i));
  }
  __host__ __device__ float k(std::size_t i) const {
    return T(isHard && columnOf(i) == 0 ? 16 : ofK(i));
  }
  // A mean of many signed values is near 0. The first and the last column are positive, so that an
  // output which is too large or too small by some factor shows there. In a hard BF16 case, the
  // sums of column 5 overflow a float.
  __host__ __device__ float v(std::size_t i) const {
    const float positive = 0.75F + ofV(i) / 4;
    if (kCanOverflow<T> && isHard && columnOf(i) == 5) return T(0x1p127F * positive);
    return T(columnOf(i) == 0 || columnOf(i + 1) == 0 ? positive : ofV(i));
  }
  __host__ __device__ unsigned columnOf(std::size_t i) const { return i & (headSize - 1); }

  samples::SignedValues ofQ, ofK, ofV;
  bool isHard;
  unsigned headSize;
};

// A block of headSize threads computes one query head's output. A double holds the exponential of
// any of these scores, so the reference needs no maximum, and shares no merging with the lessons.
template <typename T>
__global__ void referenceKernel(Decode<T> d, Inputs<T> inputs, float* reference) {
  __shared__ double query[kLargestHead], weights[kLargestHead];
  const int sequence = blockIdx.x / d.heads(), head = blockIdx.x % d.heads();
  const int length = d.lengths[sequence], size = d.headSize, own = threadIdx.x;
  auto startOf = [&](int key) { return d.startOfKey(sequence, head / d.group, key); };
  query[own] = inputs.q(d.startOfHead(sequence, head) + own) / sqrt(double(size));
  double sum = 0, out = 0;
  for (int first = 0; first < length; first += size) {
    __syncthreads();
    double score = 0;
    for (int i = 0; i < size; ++i) score += query[i] * inputs.k(startOf(first + own) + i);
    weights[own] = exp(score);
    __syncthreads();
    for (int i = 0; i < min(size, length - first); ++i) {
      sum += weights[i];
      out += weights[i] * inputs.v(startOf(first + i) + own);
    }
  }
  reference[d.startOfHead(sequence, head) + own] = length == 0 ? 0 : static_cast<float>(out / sum);
}

// The same for the first `length` keys of the very last head, on the CPU.
template <typename T>
std::vector<double> lastHeadOnHost(Decode<T> d, const Inputs<T>& inputs, int length) {
  const std::size_t query = d.startOfHead(d.sequences - 1, d.heads() - 1);
  std::vector<double> out(d.headSize);
  double sum = 0;
  for (int key = 0; key < length; ++key) {
    const std::size_t start = d.startOfKey(d.sequences - 1, d.kvHeads - 1, key);
    double dot = 0;
    for (int i = 0; i < d.headSize; ++i) dot += double{inputs.q(query + i)} * inputs.k(start + i);
    const double weight = std::exp(dot / std::sqrt(d.headSize));
    sum += weight;
    for (int i = 0; i < d.headSize; ++i) out[i] += weight * inputs.v(start + i);
  }
  for (double& element : out) element /= sum;
  return out;
}
