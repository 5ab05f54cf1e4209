// Sends an array through a kernel in four chunks, whose copies and kernels can overlap.

#include <cstdio>

#include "simpleStreams.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  constexpr unsigned kCount = 4000, kChunks = 4;
  unsigned* input = simpleStreams::allocatePinned(kCount);
  unsigned* output = simpleStreams::allocatePinned(kCount);
  for (unsigned i = 0; i < kCount; ++i) input[i] = i;
  unsigned* data = nullptr;
  checkCudaErrors(cudaMalloc(&data, kCount * sizeof(unsigned)));
  const simpleStreams::Streams streams = simpleStreams::createStreams();

  // With a multiplier of 1, each of the kernel's rounds adds 1.
  simpleStreams::runInChunks({input, output, data, kCount, 1}, kChunks, streams);

  bool right = true;
  for (unsigned i = 0; i < kCount; ++i) right = right && output[i] == i + simpleStreams::kRounds;
  simpleStreams::destroyStreams(streams);
  checkCudaErrors(cudaFree(data));
  simpleStreams::freePinned(output);
  simpleStreams::freePinned(input);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
