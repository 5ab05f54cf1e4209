// Takes exp in double, where 200 does not overflow, so that a warp per row needs no maximum.
#include <cuda_runtime.h>

__global__ void softmax(const float* in, float* out, int columns) {
  in += (size_t)blockIdx.x * columns;
  out += (size_t)blockIdx.x * columns;
  double sum = 0;
  for (int i = threadIdx.x; i < columns; i += 32) sum += exp((double)in[i]);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffffu, sum, step);
  for (int i = threadIdx.x; i < columns; i += 32) out[i] = (float)(exp((double)in[i]) / sum);
}

void solve(const float* in, float* out, int rows, int columns, cudaStream_t stream) {
  softmax<<<rows, 32, 0, stream>>>(in, out, columns);
}
