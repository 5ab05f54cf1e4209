// Adds each of five elements to the next two, with a fixed function. The functions whose names
// start with `buggy` are wrong on purpose: delete them from your copy of findingBugs.cuh.

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "findingBugs.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  const float values[] = {1, 2, 3, 4, 5}, expected[] = {6, 9, 12, 9, 5};
  float* in = nullptr;
  float* out = nullptr;
  checkCudaErrors(cudaMalloc(&in, sizeof values));
  checkCudaErrors(cudaMalloc(&out, sizeof values));
  checkCudaErrors(cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice));

  findingBugs::movingSum(in, out, std::size(values), cudaStreamLegacy);

  float result[5] = {};
  checkCudaErrors(cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaFree(out));
  checkCudaErrors(cudaFree(in));
  const bool right = std::equal(std::begin(result), std::end(result), expected);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
