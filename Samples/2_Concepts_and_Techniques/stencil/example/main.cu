// Lets the heat of one hot cell spread over a grid of 4 x 4 cells, for four time steps.

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "stencil.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  // At a rate of 0.25, each cell becomes the mean of its four neighbours.
  const stencil::Plate plate{4, 4, 0.25F};
  const float first[16] = {64};
  const float expected[16] = {10, 0, 8, 0, 0, 8, 0, 8, 8, 0, 6, 0, 0, 8, 0, 8};
  float* grids = nullptr;
  checkCudaErrors(cudaMalloc(&grids, 3 * sizeof first));
  float* in = grids;
  float* out = grids + 16;
  float* scratch = grids + 32;
  checkCudaErrors(cudaMemcpy(in, first, sizeof first, cudaMemcpyHostToDevice));

  stencil::heatInRegisters(in, out, scratch, plate, 4, cudaStreamLegacy);

  float result[16] = {};
  checkCudaErrors(cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaFree(grids));
  const bool right = std::equal(std::begin(result), std::end(result), expected);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
