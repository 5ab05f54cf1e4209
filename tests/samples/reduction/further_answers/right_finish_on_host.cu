// Keeps double sums per block in a cudaMalloc buffer, adds them on the host, and copies the total
// back.
#include <cuda_runtime.h>
#include <numeric>
#include <vector>

__global__ void blockSums(const float* values, size_t count, double* sums) {
  __shared__ double part[256];
  double sum = 0;
  for (size_t i = blockIdx.x * 256 + threadIdx.x; i < count; i += gridDim.x * 256) sum += values[i];
  part[threadIdx.x] = sum;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}

void solve(const float* values, size_t count, float* total, void* scratch, cudaStream_t stream) {
  const int blocks = 1000;
  double* sums;
  cudaMalloc(&sums, blocks * sizeof(double));
  blockSums<<<blocks, 256, 0, stream>>>(values, count, sums);
  cudaStreamSynchronize(stream);
  std::vector<double> host(blocks);
  cudaMemcpy(host.data(), sums, blocks * sizeof(double), cudaMemcpyDeviceToHost);
  float result = (float)std::accumulate(host.begin(), host.end(), 0.0);
  cudaMemcpy(total, &result, sizeof(float), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  cudaFree(sums);
}
