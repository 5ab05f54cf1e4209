// Index arithmetic for one-dimensional grids, in 64 bits so that it holds beyond 2^31 elements.
#pragma once

#include <cstddef>

namespace samples {

__host__ __device__ constexpr std::size_t divideRoundingUp(std::size_t count, std::size_t group) {
  return (count + group - 1) / group;
}

__device__ inline std::size_t threadInGrid() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::size_t threadsInGrid() { return std::size_t{gridDim.x} * blockDim.x; }

}  // namespace samples
