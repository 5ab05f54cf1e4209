// Adds two vectors that stay in host memory, where the kernel reads and writes them.

#include <cstdio>

#include "simpleZeroCopy.cuh"

int main(int argc, char** argv) {
  const int device = findCudaDevice(argc, argv);
  samples::requireFeature(cudaDevAttrCanMapHostMemory, device, "mapped host memory");
  constexpr int kCount = 5;
  const simpleZeroCopy::Mapped a = simpleZeroCopy::allocateMapped(kCount);
  const simpleZeroCopy::Mapped b = simpleZeroCopy::allocateMapped(kCount);
  const simpleZeroCopy::Mapped sum = simpleZeroCopy::allocateMapped(kCount);
  for (int i = 0; i < kCount; ++i) {
    a.host[i] = i + 1;
    b.host[i] = 10 * (i + 1);
  }

  simpleZeroCopy::addInPlace(a, b, sum, kCount);

  bool right = true;
  for (int i = 0; i < kCount; ++i) right = right && sum.host[i] == 11 * (i + 1);
  for (const simpleZeroCopy::Mapped& memory : {a, b, sum}) simpleZeroCopy::freeMapped(memory);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
