// Clamps unsigned coordinates, so pixels left of or above the image come from the opposite edge.
#include <cuda_runtime.h>

__global__ void blur(const float* in, float* out, int width, int height, const float* weights,
                     int radius) {
  auto x = blockIdx.x * blockDim.x + threadIdx.x;
  auto y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int side = 2 * radius + 1;
  float sum = 0;
  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column++) {
      int fromX = min(max(x - radius + column, 0), width - 1);
      int fromY = min(max(y - radius + row, 0), height - 1);
      sum += weights[row * side + column] * in[fromY * width + fromX];
    }
  out[y * width + x] = sum;
}

void solve(const float* in, float* out, int width, int height, const float* weights, int radius,
           cudaStream_t stream) {
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  blur<<<grid, dim3(16, 16), 0, stream>>>(in, out, width, height, weights, radius);
}
