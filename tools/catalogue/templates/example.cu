// Squares three floats.

#include <cstdio>

#include "sample.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  float numbers[] = {1, 2, 3};
  float* data = nullptr;
  checkCudaErrors(cudaMalloc(&data, sizeof numbers));
  checkCudaErrors(cudaMemcpy(data, numbers, sizeof numbers, cudaMemcpyHostToDevice));

  sample::square(data, data, 3, cudaStreamLegacy);

  checkCudaErrors(cudaMemcpy(numbers, data, sizeof numbers, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaFree(data));
  const bool right = numbers[0] == 1 && numbers[1] == 4 && numbers[2] == 9;

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
