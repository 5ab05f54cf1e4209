// Starts the maximum at FLT_MIN, which is positive, so a row of scores all below -104 gives 0 / 0.
#include <cuda_runtime.h>
#include <cfloat>

__device__ float combine(float value, bool largest) {
  __shared__ float part[256];
  __syncthreads();
  part[threadIdx.x] = value;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) {
      float x = part[threadIdx.x], y = part[threadIdx.x + step];
      part[threadIdx.x] = largest ? fmaxf(x, y) : x + y;
    }
  }
  __syncthreads();
  return part[0];
}

__global__ void softmax(const float* in, float* out, int columns) {
  in += (size_t)blockIdx.x * columns;
  out += (size_t)blockIdx.x * columns;
  float top = FLT_MIN, sum = 0;
  for (int i = threadIdx.x; i < columns; i += 256) top = fmaxf(top, in[i]);
  top = combine(top, true);
  for (int i = threadIdx.x; i < columns; i += 256) sum += expf(in[i] - top);
  sum = combine(sum, false);
  for (int i = threadIdx.x; i < columns; i += 256) out[i] = expf(in[i] - top) / sum;
}

void solve(const float* in, float* out, int rows, int columns, cudaStream_t stream) {
  softmax<<<rows, 256, 0, stream>>>(in, out, columns);
}
