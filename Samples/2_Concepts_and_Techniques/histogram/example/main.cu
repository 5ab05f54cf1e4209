// Counts how often each of the values 0 to 3 occurs.

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "histogram.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  const unsigned char data[] = {3, 0, 3, 1, 3, 0, 3};
  const unsigned expected[] = {2, 1, 0, 4};
  unsigned char* values = nullptr;
  unsigned* bins = nullptr;
  checkCudaErrors(cudaMalloc(&values, sizeof data));
  checkCudaErrors(cudaMalloc(&bins, sizeof expected));
  checkCudaErrors(cudaMemcpy(values, data, sizeof data, cudaMemcpyHostToDevice));

  histogram::countInBinsOfLanes<4>(values, std::size(data), bins, cudaStreamLegacy);

  unsigned result[4] = {};
  checkCudaErrors(cudaMemcpy(result, bins, sizeof result, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaFree(bins));
  checkCudaErrors(cudaFree(values));
  const bool right = std::equal(std::begin(result), std::end(result), expected);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
