// Runs two tiny jobs, one of them in a stream with a high priority.

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "greenContexts.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  // A round turns x into 2 * x + 1. The first three numbers get two rounds, and the others one.
  const unsigned numbers[] = {1, 2, 3, 4, 5}, expected[] = {7, 11, 15, 9, 11};
  unsigned* data = nullptr;
  checkCudaErrors(cudaMalloc(&data, sizeof numbers));
  checkCudaErrors(cudaMemcpy(data, numbers, sizeof numbers, cudaMemcpyHostToDevice));
  checkCudaErrors(cudaDeviceSynchronize());  // The urgent stream does not wait for the default one.
  cudaStream_t urgent = greenContexts::createPriorityStream();

  greenContexts::runBoth({data, data, 3, 2, 2, 1}, nullptr, {data + 3, data + 3, 2, 2, 1, 1},
                         urgent);

  unsigned result[5] = {};
  checkCudaErrors(cudaMemcpy(result, data, sizeof result, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaStreamDestroy(urgent));
  checkCudaErrors(cudaFree(data));
  const bool right = std::equal(std::begin(result), std::end(result), expected);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
