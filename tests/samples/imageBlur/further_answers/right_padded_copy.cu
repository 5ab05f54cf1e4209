// Makes a padded copy of the image in a cudaMalloc buffer that it keeps between calls, and sums in
// double.
#include <cuda_runtime.h>

__global__ void pad(const float* in, float* padded, int width, int height, int radius) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, pitch = width + 2 * radius;
  if (i >= pitch * (height + 2 * radius)) return;
  int x = min(max(i % pitch - radius, 0), width - 1);
  int y = min(max(i / pitch - radius, 0), height - 1);
  padded[i] = in[y * width + x];
}

__global__ void blur(const float* padded, float* out, int width, int height, const float* weights,
                     int side) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, pitch = width + side - 1;
  if (i >= width * height) return;
  const float* corner = padded + i / width * pitch + i % width;
  double sum = 0;
  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column++)
      sum += (double)weights[row * side + column] * corner[row * pitch + column];
  out[i] = (float)sum;
}

void solve(const float* in, float* out, int width, int height, const float* weights, int radius,
           cudaStream_t stream) {
  static float* padded = nullptr;
  static size_t capacity = 0;
  size_t count = (size_t)(width + 2 * radius) * (height + 2 * radius);
  if (count > capacity) {
    cudaFree(padded);
    cudaMalloc(&padded, count * sizeof(float));
    capacity = count;
  }
  pad<<<(count + 255) / 256, 256, 0, stream>>>(in, padded, width, height, radius);
  blur<<<(width * height + 255) / 256, 256, 0, stream>>>(padded, out, width, height, weights,
                                                         2 * radius + 1);
  cudaStreamSynchronize(stream);
}
