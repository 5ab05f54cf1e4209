// Scans the block totals without carrying between their own blocks, so it fails beyond 1,025 blocks
// of 1,024 numbers.
#include <cuda_runtime.h>

__global__ void scanBlocks(const unsigned* in, unsigned* out, size_t count, unsigned* totals) {
  __shared__ unsigned part[1024];
  int t = threadIdx.x;
  size_t i = (size_t)blockIdx.x * 1024 + t;
  part[t] = i < count ? in[i] : 0u;
  for (int step = 1; step < 1024; step *= 2) {
    __syncthreads();
    unsigned before = t >= step ? part[t - step] : 0u;
    __syncthreads();
    part[t] += before;
  }
  if (i < count) out[i] = part[t];
  if (totals && t == 1023) totals[blockIdx.x] = part[t];
}

__global__ void addOffsets(unsigned* out, size_t count, const unsigned* totals) {
  size_t i = (size_t)blockIdx.x * 1024 + threadIdx.x;
  if (blockIdx.x > 0 && i < count) out[i] += totals[blockIdx.x - 1];
}

void solve(const unsigned* in, unsigned* out, size_t count, void* scratch, cudaStream_t stream) {
  unsigned* totals = (unsigned*)scratch;
  unsigned blocks = (count + 1023) / 1024;
  scanBlocks<<<blocks, 1024, 0, stream>>>(in, out, count, totals);
  scanBlocks<<<(blocks + 1023) / 1024, 1024, 0, stream>>>(totals, totals, blocks, nullptr);
  addOffsets<<<blocks, 1024, 0, stream>>>(out, count, totals);
}
