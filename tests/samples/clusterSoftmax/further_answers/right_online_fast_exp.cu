// Gives each row a block that keeps a running maximum and sum, using __expf and a reciprocal.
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
  float mine = -FLT_MAX, sum = 0;
  for (int i = threadIdx.x; i < columns; i += 256) {
    if (in[i] > mine) {
      sum *= __expf(mine - in[i]);
      mine = in[i];
    }
    sum += __expf(in[i] - mine);
  }
  float top = combine(mine, true);
  float scale = 1.0f / combine(sum * __expf(mine - top), false);
  for (int i = threadIdx.x; i < columns; i += 256) out[i] = __expf(in[i] - top) * scale;
}

void solve(const float* in, float* out, int rows, int columns, cudaStream_t stream) {
  softmax<<<rows, 256, 0, stream>>>(in, out, columns);
}
