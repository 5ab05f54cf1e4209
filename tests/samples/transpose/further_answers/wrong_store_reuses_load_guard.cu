// Guards the store with the condition of the load, which is wrong in tiles that the edge cuts
// unevenly.
#include <cuda_runtime.h>

__global__ void transpose(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[32][33];
  int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x, y = threadIdx.y;
  bool inside = top + y < rows && left + x < columns;
  tile[y][x] = inside ? in[(top + y) * columns + left + x] : 0.0f;
  __syncthreads();
  if (inside) out[(left + y) * rows + top + x] = tile[x][y];
}

void solve(const float* in, float* out, int rows, int columns, cudaStream_t stream) {
  dim3 grid((columns + 31) / 32, (rows + 31) / 32);
  transpose<<<grid, dim3(32, 32), 0, stream>>>(in, out, rows, columns);
}
