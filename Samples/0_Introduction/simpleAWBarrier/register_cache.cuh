// A multiprocessor has at least as many bytes of registers as of shared memory, and the ring needs
// few of them. So the consumers keep the start of the vectors there from one pass to the next, and
// it is read once. This has nothing to do with barriers, and matters only for vectors not much
// larger than the chip's memories.
#pragma once

#include <cstddef>

#include "problem.cuh"
#include "reduction.cuh"

// Any thread may construct it and ask for the rest. The first kThreads of each block do the work.
template <int kThreads>
class RegisterCache {
 public:
  __device__ explicit RegisterCache(const Vectors& vectors) : vectors_(vectors) {}

  __device__ Vectors rest() const {
    const std::size_t taken = isUsed() ? capacity() : 0;
    return {vectors_.a + taken, vectors_.b + taken, vectors_.count - taken, vectors_.blockSums};
  }

  __device__ double loadForDot() {
    if (!isUsed()) return 0;
    double sum = 0;
#pragma unroll  // An array stays in registers only if its indices are constants.
    for (int i = 0; i < kQuads; ++i) {
      a_[i] = quad(vectors_.a, i);
      b_[i] = quad(vectors_.b, i);
      sum += dot(a_[i], b_[i]);
    }
    return sum;
  }

  __device__ void storeScaled(float scale) const {
    if (!isUsed()) return;
#pragma unroll
    for (int i = 0; i < kQuads; ++i) {
      quad(vectors_.a, i) = times(a_[i], scale);
      quad(vectors_.b, i) = times(b_[i], scale);
    }
  }

 private:
  static constexpr int kQuads = 12;  // Of each vector: 96 of a thread's 128 registers.

  __device__ static std::size_t capacity() {
    return std::size_t{gridDim.x} * kThreads * kQuads * 4;
  }

  // All or nothing, so that no load needs a bounds check.
  __device__ bool isUsed() const { return vectors_.count >= capacity(); }

  __device__ static float4& quad(float* vector, int i) {
    return reinterpret_cast<float4*>(vector)[(blockIdx.x * kQuads + i) * kThreads + threadIdx.x];
  }

  Vectors vectors_;
  float4 a_[kQuads];
  float4 b_[kQuads];
};
