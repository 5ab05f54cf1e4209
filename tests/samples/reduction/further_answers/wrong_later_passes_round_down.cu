// The passes after the first round their block count down, so the last few partial sums of a long
// input are lost.
#include <cuda_runtime.h>
#include <algorithm>

__global__ void blockSums(const float* in, size_t count, float* out) {
  __shared__ float part[256];
  size_t i = (size_t)blockIdx.x * 256 + threadIdx.x;
  part[threadIdx.x] = i < count ? in[i] : 0.0f;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

void solve(const float* values, size_t count, float* total, void* scratch, cudaStream_t stream) {
  float* sums = (float*)scratch;
  size_t left = (count + 255) / 256;
  blockSums<<<left, 256, 0, stream>>>(values, count, sums);
  while (left > 1) {
    size_t blocks = std::max<size_t>(left / 256, 1);
    blockSums<<<blocks, 256, 0, stream>>>(sums, left, sums + left);
    sums += left;
    left = blocks;
  }
  cudaMemcpyAsync(total, sums, sizeof(float), cudaMemcpyDeviceToDevice, stream);
}
