// The kernel that one would write without cuda::barrier.
#pragma once

#include <cooperative_groups.h>

#include "helper_grid.cuh"
#include "problem.cuh"
#include "reduction.cuh"

static __global__ void normalizePlainly(Vectors vectors) {
  __shared__ float scale;
  publishBlockSum(gridStrideDot(vectors), vectors.blockSums);
  cooperative_groups::this_grid().sync();
  if (threadIdx.x < kWarpSize) {
    const float warpResult = scaleFromBlockSums(vectors.blockSums);
    if (threadIdx.x == 0) scale = warpResult;
  }
  __syncthreads();
  gridStrideScale(vectors, samples::threadInGrid(), scale);
}
