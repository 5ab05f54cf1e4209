// Clears C, then adds the products of slices of k into it with float atomics.
#include <cuda_runtime.h>

constexpr int kSlice = 256;

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  if (row >= m || column >= n) return;
  int first = blockIdx.z * kSlice, end = min(first + kSlice, k);
  float sum = 0;
  for (int i = first; i < end; i++) sum += a[row * k + i] * b[i * n + column];
  atomicAdd(&c[row * n + column], sum);
}

void solve(const float* a, const float* b, float* c, int m, int n, int k, cudaStream_t stream) {
  cudaMemsetAsync(c, 0, (size_t)m * n * sizeof(float), stream);
  dim3 grid((n + 31) / 32, (m + 7) / 8, (k + kSlice - 1) / kSlice);
  multiply<<<grid, dim3(32, 8), 0, stream>>>(a, b, c, m, n, k);
}
