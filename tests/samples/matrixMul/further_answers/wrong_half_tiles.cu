// Stores its tiles as halves to save shared memory, so the product has less than the precision of
// float.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ __half tileA[32][32], tileB[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
  float sum = 0;
  for (int first = 0; first < k; first += 32) {
    tileA[y][x] = __float2half(row < m && first + x < k ? a[row * k + first + x] : 0.0f);
    tileB[y][x] = __float2half(column < n && first + y < k ? b[(first + y) * n + column] : 0.0f);
    __syncthreads();
    for (int i = 0; i < 32; i++) sum += __half2float(tileA[y][i]) * __half2float(tileB[i][x]);
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k, cudaStream_t stream) {
  multiply<<<dim3((n + 31) / 32, (m + 31) / 32), dim3(32, 32), 0, stream>>>(a, b, c, m, n, k);
}
