// Which question does this sample answer?
//
// Put the mechanism here, with a small drawing and the rule to remember. Until you replace it, the
// sample squares a vector.

#include <cuda_runtime.h>

#include <cstddef>

#include "helper_cuda.h"

constexpr int kThreads = 256;

__global__ void squareKernel(const float* input, float* output, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) output[i] = input[i] * input[i];
}

void square(const float* input, float* output, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  squareKernel<<<(count + kThreads - 1) / kThreads, kThreads, 0, stream>>>(input, output, count);
  getLastCudaError("squareKernel");
}

// ---- Checking and timing ----

#include "helper_bench.h"

using namespace samples;

// A function of its own, so that the owners release what they hold before the verdict.
static void compareForms(Bench& bench, std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  requireMemory(0, 2 * bytes);
  const DeviceArray<float> input(count), output(count);
  const Stream stream;
  const SeededValues values(bench.options.seed, 0);
  fillDevice(input.get(), count, values);

  // One multiplication rounds the same way on the CPU and the GPU, so the match is exact.
  auto squared = [=](std::size_t i) { return values(i) * values(i); };
  const auto squares =
      Problem{{2 * bytes}, {deviceOutput(output.get(), count, squared)}}.in(stream);

  bench.section("Square a vector of " + formatQuantity(count, "float"));
  auto run = [&] { square(input, output, count, stream); };
  bench.compare(squares, {step(1, "square", "one float per thread", run),
                          copyLimit(squares, output.get(), input.get(), count, values)});
}

int main(int argc, char** argv) {
  const char* name = "@NAME@";
  Options options(name, "How fast can the GPU square a vector?", {"Floats", 1'000'003, 1 << 26});
  options.parseOrExit(argc, argv);

  Bench bench(options);
  compareForms(bench, options.size);
  return bench.finish();
}
