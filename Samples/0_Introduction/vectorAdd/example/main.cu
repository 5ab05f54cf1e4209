// Adds two vectors that are in host memory.

#include <cstdio>
#include <vector>

#include "vectorAdd.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  const std::vector<float> a{1, 2, 3, 4, 5}, b{10, 20, 30, 40, 50};
  std::vector<float> sum(a.size());

  vectorAdd::addFromHost(a.data(), b.data(), sum.data(), sum.size());

  const bool right = sum == std::vector<float>{11, 22, 33, 44, 55};

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
