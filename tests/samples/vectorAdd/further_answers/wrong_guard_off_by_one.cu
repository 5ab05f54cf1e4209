// The guard tests i > count instead of i >= count, so one float is written past the end.
#include <cuda_runtime.h>

constexpr int kThreads = 256;

__global__ void add(const float* a, const float* b, float* sum, size_t count) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i > count) return;
  sum[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* sum, size_t count, cudaStream_t stream) {
  unsigned blocks = (count + kThreads - 1) / kThreads;
  add<<<blocks, kThreads, 0, stream>>>(a, b, sum, count);
}
