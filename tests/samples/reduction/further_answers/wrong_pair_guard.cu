// Each thread loads two values under one guard for the second, so a first value without a partner
// is lost.
#include <cuda_runtime.h>

__global__ void sumPairs(const float* values, size_t count, double* sum) {
  __shared__ double part[256];
  size_t i = (size_t)blockIdx.x * 512 + threadIdx.x;
  part[threadIdx.x] = i + 256 < count ? (double)values[i] + values[i + 256] : 0.0;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
  }
  if (threadIdx.x == 0) atomicAdd(sum, part[0]);
}

__global__ void finish(const double* sum, float* total) { *total = (float)*sum; }

void solve(const float* values, size_t count, float* total, void* scratch, cudaStream_t stream) {
  double* sum = (double*)scratch;
  cudaMemsetAsync(sum, 0, sizeof(double), stream);
  sumPairs<<<(count + 511) / 512, 256, 0, stream>>>(values, count, sum);
  finish<<<1, 1, 0, stream>>>(sum, total);
}
