// Does two multiply-adds on each of five floats, in place.

#include <cmath>
#include <cstdio>

#include "roofline.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  constexpr int kCount = 5;
  const float input[kCount] = {1, 2, 3, 4, 5};
  float* data = nullptr;
  checkCudaErrors(cudaMalloc(&data, sizeof input));
  checkCudaErrors(cudaMemcpy(data, input, sizeof input, cudaMemcpyHostToDevice));

  roofline::multiplyAddFours(data, data, kCount, 2, cudaStreamLegacy);

  float result[kCount] = {};
  checkCudaErrors(cudaMemcpy(result, data, sizeof result, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaFree(data));
  // An FMA rounds alike on the CPU and the GPU, so the match is exact.
  auto step = [](float x) { return std::fma(x, roofline::kFactor, roofline::kAddend); };
  bool right = true;
  for (int i = 0; i < kCount; ++i) right = right && result[i] == step(step(input[i]));

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
