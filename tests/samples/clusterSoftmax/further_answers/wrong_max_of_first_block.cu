// Takes the maximum of only the first 256 scores, so a later score that is over 88 higher
// overflows.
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
  float top = combine(threadIdx.x < columns ? in[threadIdx.x] : -FLT_MAX, true);
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += 256) sum += expf(in[i] - top);
  sum = combine(sum, false);
  for (int i = threadIdx.x; i < columns; i += 256) out[i] = expf(in[i] - top) / sum;
}

void solve(const float* in, float* out, int rows, int columns, cudaStream_t stream) {
  softmax<<<rows, 256, 0, stream>>>(in, out, columns);
}
