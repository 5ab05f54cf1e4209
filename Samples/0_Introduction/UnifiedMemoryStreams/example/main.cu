// Squares five floats in managed memory, some on the GPU and the others on the CPU meanwhile.

#include <cstdio>
#include <vector>

#include "UnifiedMemoryStreams.cuh"

int main(int argc, char** argv) {
  const int device = findCudaDevice(argc, argv);
  samples::requireFeature(cudaDevAttrManagedMemory, device, "managed memory");
  const std::vector<float> input{1, 2, 3, 4, 5};
  std::vector<float> output(input.size());
  cudaStream_t stream = nullptr;
  checkCudaErrors(cudaStreamCreate(&stream));

  UnifiedMemoryStreams::squareOnBothSides(input.data(), output.data(), input.size(), stream);

  checkCudaErrors(cudaStreamDestroy(stream));
  const bool right = output == std::vector<float>{1, 4, 9, 16, 25};

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
