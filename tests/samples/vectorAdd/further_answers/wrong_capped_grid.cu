// Caps the grid at 65,535 blocks but has no stride loop, so elements from 67,107,840 on are left
// out.
#include <cuda_runtime.h>
#include <algorithm>

constexpr int kThreads = 1024;

__global__ void add(const float* a, const float* b, float* sum, size_t count) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* sum, size_t count, cudaStream_t stream) {
  unsigned blocks = std::min<size_t>((count + kThreads - 1) / kThreads, 65535);
  add<<<blocks, kThreads, 0, stream>>>(a, b, sum, count);
}
