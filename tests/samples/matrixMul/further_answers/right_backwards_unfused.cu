// Sums each element from the last term to the first, rounding each product by itself, on the
// per-thread stream.
#include <cuda_runtime.h>

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int i = k - 1; i >= 0; i--) sum += __fmul_rn(a[row * k + i], b[i * n + column]);
  c[row * n + column] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k, cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  dim3 grid((n + 15) / 16, (m + 15) / 16);
  multiply<<<grid, dim3(16, 16), 0, cudaStreamPerThread>>>(a, b, c, m, n, k);
  cudaStreamSynchronize(cudaStreamPerThread);
}
