// Gives each output element a thread on the default stream, and the first thread prints the shape.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void gather(const float* in, float* out, int rows, int columns) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) printf("transposing %d x %d\n", rows, columns);
  if (i < (size_t)rows * columns) out[i] = in[(i % rows) * columns + i / rows];
}

void solve(const float* in, float* out, int rows, int columns, cudaStream_t stream) {
  size_t count = (size_t)rows * columns;
  gather<<<(count + 255) / 256, 256>>>(in, out, rows, columns);
  cudaDeviceSynchronize();
}
