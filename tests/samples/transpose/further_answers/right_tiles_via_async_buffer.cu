// Transposes padded tiles into a buffer from cudaMallocAsync, then copies the buffer to out.
#include <cuda_runtime.h>

__global__ void transpose(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[32][33];
  int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8)
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}

void solve(const float* in, float* out, int rows, int columns, cudaStream_t stream) {
  size_t bytes = (size_t)rows * columns * sizeof(float);
  float* buffer;
  cudaMallocAsync(&buffer, bytes, stream);
  dim3 grid((columns + 31) / 32, (rows + 31) / 32);
  transpose<<<grid, dim3(32, 8), 0, stream>>>(in, buffer, rows, columns);
  cudaMemcpyAsync(out, buffer, bytes, cudaMemcpyDeviceToDevice, stream);
  cudaFreeAsync(buffer, stream);
}
