// Counts in shared memory on a non-blocking stream of its own, and waits for that stream.
#include <cuda_runtime.h>

__global__ void countBytes(const unsigned char* bytes, size_t count, unsigned* bins) {
  __shared__ unsigned local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = blockIdx.x * 256 + threadIdx.x; i < count; i += gridDim.x * 256)
    atomicAdd(&local[bytes[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

void solve(const unsigned char* bytes, size_t count, unsigned* bins, cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  cudaStream_t mine;
  cudaStreamCreateWithFlags(&mine, cudaStreamNonBlocking);
  cudaMemsetAsync(bins, 0, 256 * sizeof(unsigned), mine);
  countBytes<<<1024, 256, 0, mine>>>(bytes, count, bins);
  cudaStreamSynchronize(mine);
  cudaStreamDestroy(mine);
}
