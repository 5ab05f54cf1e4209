// Clears the bins with cudaMemset and does one global atomic per byte, all on the default stream.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void countBytes(const unsigned char* bytes, size_t count, unsigned* bins) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&bins[bytes[i]], 1u);
}

void solve(const unsigned char* bytes, size_t count, unsigned* bins, cudaStream_t stream) {
  cudaMemset(bins, 0, 256 * sizeof(unsigned));
  countBytes<<<(count + 511) / 512, 512>>>(bytes, count, bins);
  cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) fprintf(stderr, "launch: %s\n", cudaGetErrorString(error));
}
