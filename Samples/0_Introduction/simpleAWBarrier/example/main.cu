// Works out (a[i + 1] - a[i]) * weights[i], with separate calls to arrive and to wait.

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "simpleAWBarrier.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  const float hostA[] = {1, 4, 9, 16}, hostWeights[] = {1, 2, 3, 4};
  const float expected[] = {3, 10, 21, -64};  // Beyond its end, a is 0.
  float *a = nullptr, *weights = nullptr, *out = nullptr;
  for (float** array : {&a, &weights, &out}) checkCudaErrors(cudaMalloc(array, sizeof hostA));
  checkCudaErrors(cudaMemcpy(a, hostA, sizeof hostA, cudaMemcpyHostToDevice));
  checkCudaErrors(cudaMemcpy(weights, hostWeights, sizeof hostWeights, cudaMemcpyHostToDevice));

  simpleAWBarrier::weighDifferences(a, weights, out, std::size(hostA), cudaStreamLegacy);

  float result[4] = {};
  checkCudaErrors(cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost));
  for (float* array : {a, weights, out}) checkCudaErrors(cudaFree(array));
  const bool right = std::equal(std::begin(result), std::end(result), expected);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
