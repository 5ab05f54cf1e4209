// Copies pinned memory to the GPU and back.

#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "bandwidthTest.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  using bandwidthTest::Memory;
  constexpr std::size_t kBytes = 1000;
  std::uint8_t* sent = bandwidthTest::allocateOnHost(kBytes, Memory::Pinned);
  std::uint8_t* received = bandwidthTest::allocateOnHost(kBytes, Memory::Pinned);
  for (std::size_t i = 0; i < kBytes; ++i) sent[i] = i % 255 + 1;
  std::fill_n(received, kBytes, 0);
  std::uint8_t* onDevice = nullptr;
  checkCudaErrors(cudaMalloc(&onDevice, kBytes));

  bandwidthTest::startCopy(onDevice, sent, kBytes, cudaStreamLegacy);
  bandwidthTest::startCopy(received, onDevice, kBytes, cudaStreamLegacy);
  bandwidthTest::finishCopy(cudaStreamLegacy);

  const bool right = std::equal(sent, sent + kBytes, received);
  checkCudaErrors(cudaFree(onDevice));
  bandwidthTest::freeOnHost(received, Memory::Pinned);
  bandwidthTest::freeOnHost(sent, Memory::Pinned);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
