// Sums with a stride loop and shuffles, and each warp adds its part to the total with a float
// atomic.
#include <cuda_runtime.h>

__global__ void sumAll(const float* values, size_t count, float* total) {
  float sum = 0;
  size_t stride = (size_t)gridDim.x * blockDim.x;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) sum += values[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffffu, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

void solve(const float* values, size_t count, float* total, void* scratch, cudaStream_t stream) {
  cudaMemsetAsync(total, 0, sizeof(float), stream);
  sumAll<<<512, 256, 0, stream>>>(values, count, total);
}
