// The arithmetic that all three kernels share.
#pragma once

#include <cstddef>

#include "helper_grid.cuh"
#include "problem.cuh"

constexpr int kWarpSize = 32;

__device__ inline float dot(float4 a, float4 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

__device__ inline float4 times(float4 a, float scale) {
  return {a.x * scale, a.y * scale, a.z * scale, a.w * scale};
}

// Sums are kept in double. In float, a long one would stop growing.
__device__ inline double gridStrideDot(const Vectors& vectors) {
  double sum = 0;
  for (std::size_t i = samples::threadInGrid(); i < vectors.count; i += samples::threadsInGrid()) {
    sum += vectors.a[i] * vectors.b[i];
  }
  return sum;
}

__device__ inline void gridStrideScale(const Vectors& vectors, std::size_t first, float scale) {
  for (std::size_t i = first; i < vectors.count; i += samples::threadsInGrid()) {
    // Both loads come before the stores, so that they are in flight together.
    const float a = vectors.a[i];
    const float b = vectors.b[i];
    vectors.a[i] = a * scale;
    vectors.b[i] = b * scale;
  }
}

// Every lane gets the total.
__device__ inline double warpSum(double value) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0U, value, distance);
  }
  return value;
}

// The whole block calls this, once.
__device__ inline void publishBlockSum(double threadSum, double* blockSums) {
  __shared__ double warpSums[kWarpSize];
  const double sum = warpSum(threadSum);
  if (threadIdx.x % kWarpSize == 0) warpSums[threadIdx.x / kWarpSize] = sum;
  __syncthreads();
  if (threadIdx.x >= kWarpSize) return;
  const double total = warpSum(threadIdx.x < blockDim.x / kWarpSize ? warpSums[threadIdx.x] : 0);
  if (threadIdx.x == 0) blockSums[blockIdx.x] = total;
}

// A whole warp calls this, after the grid sync. Every warp adds in the same order, so all get the
// same scale, on every run; an atomic sum would not give that.
__device__ inline float scaleFromBlockSums(const double* blockSums) {
  double sum = 0;
  for (unsigned i = threadIdx.x % kWarpSize; i < gridDim.x; i += kWarpSize) sum += blockSums[i];
  return static_cast<float>(rsqrt(warpSum(sum)));
}
