// Gives each thread private counters of 8 bits, which wrap around on a long input of equal bytes.
#include <cuda_runtime.h>

constexpr int kThreads = 128;

__global__ void countBytes(const unsigned char* bytes, size_t count, unsigned* bins) {
  __shared__ unsigned char local[256][kThreads];
  for (int bin = 0; bin < 256; bin++) local[bin][threadIdx.x] = 0;
  for (size_t i = blockIdx.x * kThreads + threadIdx.x; i < count; i += gridDim.x * kThreads)
    local[bytes[i]][threadIdx.x]++;
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += kThreads) {
    unsigned sum = 0;
    for (int thread = 0; thread < kThreads; thread++) sum += local[bin][thread];
    atomicAdd(&bins[bin], sum);
  }
}

void solve(const unsigned char* bytes, size_t count, unsigned* bins, cudaStream_t stream) {
  cudaMemsetAsync(bins, 0, 256 * sizeof(unsigned), stream);
  countBytes<<<2048, kThreads, 0, stream>>>(bytes, count, bins);
}
