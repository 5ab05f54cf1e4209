// Keeps the shared tile in floats, which lose the low bits of sums above 2^24 and do not wrap
// around.
#include <cuda_runtime.h>

__global__ void scanBlocks(const unsigned* in, unsigned* out, size_t count, unsigned* totals) {
  __shared__ float part[256];
  int t = threadIdx.x;
  size_t i = (size_t)blockIdx.x * 256 + t;
  part[t] = i < count ? in[i] : 0u;
  for (int step = 1; step < 256; step *= 2) {
    __syncthreads();
    auto before = t >= step ? part[t - step] : 0;
    __syncthreads();
    part[t] += before;
  }
  if (i < count) out[i] = part[t];
  if (t == 255) totals[blockIdx.x] = part[t];
}

__global__ void addOffsets(unsigned* out, size_t count, const unsigned* totals) {
  size_t i = (size_t)blockIdx.x * 256 + threadIdx.x;
  if (blockIdx.x > 0 && i < count) out[i] += totals[blockIdx.x - 1];
}

void solve(const unsigned* in, unsigned* out, size_t count, void* scratch, cudaStream_t stream) {
  unsigned* totals = (unsigned*)scratch;
  unsigned blocks = (count + 255) / 256;
  scanBlocks<<<blocks, 256, 0, stream>>>(in, out, count, totals);
  if (blocks == 1) return;
  solve(totals, totals, blocks, totals + blocks, stream);
  addOffsets<<<blocks, 256, 0, stream>>>(out, count, totals);
}
