// Describes one GPU, and checks that the two ways to ask about it agree.

#include <cstdio>

#include "deviceQuery.cuh"

int main(int argc, char** argv) {
  const int device = findCudaDevice(argc, argv);
  const cudaDeviceProp gpu = deviceQuery::propertiesOf(device);

  std::printf("%s\n%s%s", gpu.name, deviceQuery::describeHardware(gpu, device).c_str(),
              deviceQuery::describeFeatures(device).c_str());

  const int multiprocessors = deviceQuery::attribute(cudaDevAttrMultiProcessorCount, device);
  const bool right = multiprocessors > 0 && multiprocessors == gpu.multiProcessorCount;

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
