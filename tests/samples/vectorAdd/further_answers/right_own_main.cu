// Adds on the default stream, waits for the device, and keeps a main for trying it by hand.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void add(const float* a, const float* b, float* sum, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* sum, size_t count, cudaStream_t stream) {
  add<<<(count + 255) / 256, 256>>>(a, b, sum, (int)count);
  cudaError_t error = cudaDeviceSynchronize();
  if (error != cudaSuccess) printf("add: %s\n", cudaGetErrorString(error));
}

int main() {
  float host[9] = {1, 2, 3, 10, 20, 30};
  float* device;
  cudaMalloc(&device, sizeof(host));
  cudaMemcpy(device, host, sizeof(host), cudaMemcpyHostToDevice);
  solve(device, device + 3, device + 6, 3, 0);
  cudaMemcpy(host, device, sizeof(host), cudaMemcpyDeviceToHost);
  printf("%g %g %g\n", host[6], host[7], host[8]);
  cudaFree(device);
}
