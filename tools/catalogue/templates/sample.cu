// Which question does this sample answer, and which rule should a reader remember?
//
// Until you replace it, it squares a vector on the GPU, checks the result and times it.

#include <cuda_runtime.h>

#include <cstddef>
#include <vector>

#include "helper_compare.h"
#include "helper_cuda.h"
#include "helper_data.h"
#include "helper_grid.cuh"
#include "helper_memory.h"
#include "helper_options.h"
#include "helper_owners.h"
#include "helper_report.h"
#include "helper_timing.h"

using namespace samples;

namespace {

constexpr int kBlocks = 1024;
constexpr int kThreadsPerBlock = 256;

__global__ void square(const float* input, float* output, std::size_t count) {
  for (std::size_t i = threadInGrid(); i < count; i += threadsInGrid()) {
    output[i] = input[i] * input[i];
  }
}

// A function of its own, so that the owners release what they hold before the verdict.
void squareOnDevice(Report& report, std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  requireHostMemory(bytes);
  requireDeviceMemory(2 * bytes);

  const SeededValues values(report.options.seed, 0);
  std::vector<float> hostInput(count);
  fillHost(hostInput.data(), count, values);

  const Stream stream;
  const DeviceArray<float> input(count);
  const DeviceArray<float> output(count);
  checkCudaErrors(cudaMemcpyAsync(input, hostInput.data(), bytes, cudaMemcpyHostToDevice, stream));

  Variant variant("square", "one kernel on device memory", 2 * bytes);
  variant.timedStream = stream;
  variant.prepare = [&] {
    checkCudaErrors(cudaMemsetAsync(output, kPoisonByte, bytes, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  variant.run = [&] {
    square<<<kBlocks, kThreadsPerBlock, 0, stream>>>(input, output, count);
    getLastCudaError("square");
  };
  variant.check = [&] {
    // One multiplication rounds the same way on the CPU and the GPU, so the match is exact.
    auto expected = [&](std::size_t i) { return values(i) * values(i); };
    return compareDevice(output.get(), count, expected, kExact);
  };
  report.section("Square a vector");
  measure(report, variant);
}

}  // namespace

int main(int argc, char** argv) {
  const char* name = "@NAME@";
  Options options(name, "How fast can the GPU square a vector?", {"elements", 1000003, 1 << 26});
  options.parseOrExit(argc, argv);

  Report report(options);
  report.openDevice();
  squareOnDevice(report, options.size);
  return report.finish();
}
