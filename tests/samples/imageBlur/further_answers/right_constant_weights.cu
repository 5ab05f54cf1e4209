// Copies the weights to constant memory and sums the window column by column, on the default
// stream.
#include <cuda_runtime.h>

__constant__ float window[15 * 15];

__global__ void blur(const float* in, float* out, int width, int height, int radius) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x >= width || y >= height) return;
  int side = 2 * radius + 1;
  float sum = 0;
  for (int column = 0; column < side; column++) {
    int fromX = min(max(x - radius + column, 0), width - 1);
    for (int row = 0; row < side; row++) {
      int fromY = min(max(y - radius + row, 0), height - 1);
      sum += window[row * side + column] * in[fromY * width + fromX];
    }
  }
  out[y * width + x] = sum;
}

void solve(const float* in, float* out, int width, int height, const float* weights, int radius,
           cudaStream_t stream) {
  int side = 2 * radius + 1;
  cudaMemcpyToSymbol(window, weights, side * side * sizeof(float), 0, cudaMemcpyDeviceToDevice);
  blur<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(in, out, width, height, radius);
}
