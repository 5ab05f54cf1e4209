// Lends a buffer on the GPU to a second process, which doubles the floats in it.

#include <chrono>
#include <cstdio>
#include <vector>

#include "streamOrderedAllocationIPC.cuh"

int main(int argc, char** argv) {
  // A worker is this same program, started again.
  if (const samples::Channel* parent = samples::connectToParent()) {
    streamOrderedAllocationIPC::doubleLoanedBuffer(*parent);
    samples::waitForDismissal(*parent);
    return 0;
  }

  const int device = findCudaDevice(argc, argv);
  const int handles = samples::deviceAttribute(cudaDevAttrMemoryPoolSupportedHandleTypes, device);
  if ((handles & cudaMemHandleTypePosixFileDescriptor) == 0)
    samples::waive("this device cannot export a memory pool");
  const std::vector<float> input{1, 2, 3, 4, 5};
  std::vector<float> output(input.size());

  samples::Workers workers(1, std::chrono::seconds(30));
  streamOrderedAllocationIPC::doubleInWorker(workers, input.data(), output.data(), input.size(),
                                             device);
  workers.join();

  const bool right = output == std::vector<float>{2, 4, 6, 8, 10};

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
