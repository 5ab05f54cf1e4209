// How do you run a loop on the GPU?
//
// On the CPU, which CUDA calls the host, you would write
//
//   for (i = 0; i < count; ++i) sum[i] = a[i] + b[i];
//
// For the GPU, which CUDA calls the device, you write only the loop's body, as a function called a
// kernel. Then you launch the kernel, which starts one thread for each i. The threads are grouped
// into blocks of equal size. Each thread computes its own i from three built-in variables:
// blockIdx.x is the number of its block, blockDim.x is the number of threads in a block, and
// threadIdx.x is its own number within the block. (They also have a .y and a .z, for later
// lessons.)
//
//   blockIdx.x         0                 1                 2            blockDim.x is 4 here
//   threadIdx.x   0  1  2  3        0  1  2  3        0  1  2  3
//   i             0  1  2  3        4  5  6  7        8  9  -  -        count is 10
//
// The GPU has memory of its own, so the inputs are copied there and the result is copied back.
//
// The rule: check every CUDA call. CUDA reports an error only through a return value. If you ignore
// that value, the program continues with whatever happened to be in memory.

#include <cuda_runtime.h>

#include <chrono>
#include <cstddef>

// This project's error checks. If a CUDA call fails, checkCudaErrors names it and ends the program.
#include "helper_cuda.h"

// The GPU runs threads in groups of 32, called warps, so a block's size should be a multiple of 32.
constexpr int kThreadsPerBlock = 256;

// ---- Step 1: one thread for each element ----

// __global__ marks a kernel: the host launches it, and the device runs it once in each thread.
__global__ void addKernel(const float* a, const float* b, float* sum, std::size_t count) {
  // The built-in variables have 32 bits, so their product would wrap at 4 billion. Use 64 bits.
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];  // The last block may have more threads than elements.
}

// These pointers point to device memory. The host may pass them on, but must not dereference them.
// Step 2 shows where they come from.
void add(const float* a, const float* b, float* sum, std::size_t count) {
  if (count == 0) return;  // Launching 0 blocks is an error.
  const std::size_t blocks = (count + kThreadsPerBlock - 1) / kThreadsPerBlock;  // Rounded up.
  // This is the launch: <<<number of blocks, threads in each block>>>. All the blocks of one launch
  // together are called the grid.
  addKernel<<<blocks, kThreadsPerBlock>>>(a, b, sum, count);
  // A launch is asynchronous: it puts the kernel into the GPU's queue of work, and the host
  // continues at once. It has no return value, so this helper asks CUDA whether the launch was
  // accepted. If the kernel fails later, while it runs, a later CUDA call reports that error.
  getLastCudaError("addKernel");
}

// ---- Step 2: allocate, copy the inputs in, add, and copy the result out ----

void addFromHost(const float* hostA, const float* hostB, float* hostSum, std::size_t count) {
  if (count == 0) return;
  const std::size_t bytes = count * sizeof(float);
  float* a = nullptr;
  float* b = nullptr;
  float* sum = nullptr;
  // cudaMalloc allocates device memory, and stores its address in the pointer that you give it.
  checkCudaErrors(cudaMalloc(&a, bytes));
  checkCudaErrors(cudaMalloc(&b, bytes));
  checkCudaErrors(cudaMalloc(&sum, bytes));

  // As with memcpy, the destination comes first. The last argument gives the direction.
  checkCudaErrors(cudaMemcpy(a, hostA, bytes, cudaMemcpyHostToDevice));
  checkCudaErrors(cudaMemcpy(b, hostB, bytes, cudaMemcpyHostToDevice));
  add(a, b, sum, count);
  // This copy starts after the kernel has finished, and the call returns when the copy is done.
  checkCudaErrors(cudaMemcpy(hostSum, sum, bytes, cudaMemcpyDeviceToHost));

  checkCudaErrors(cudaFree(a));
  checkCudaErrors(cudaFree(b));
  checkCudaErrors(cudaFree(sum));
}

// ---- Step 3: vectorized loads, with four elements for each thread ----

// Step 1 spends most of its time waiting for memory, not adding. A float4 is a struct of four
// floats (x, y, z and w), which the GPU loads with one instruction. This is called a vectorized
// load. Each thread now requests four times as many bytes before it has to wait, which keeps the
// memory busier.
__global__ void addFoursKernel(const float* a, const float* b, float* sum, std::size_t count) {
  const std::size_t i = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i + 4 <= count) {
    const float4 x = *reinterpret_cast<const float4*>(a + i);
    const float4 y = *reinterpret_cast<const float4*>(b + i);
    *reinterpret_cast<float4*>(sum + i) = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
  } else {
    for (std::size_t j = i; j < count; ++j) sum[j] = a[j] + b[j];  // Up to three are left over.
  }
}

// A 16-byte load needs an address that is a multiple of 16. Addresses from cudaMalloc always are,
// but a pointer into the middle of an array may not be. checkRequirement, from helper_cuda.h, ends
// the program with a message if its condition is false. areAlignedTo is from the same header.
//
// This is the function to copy, so it also lets its caller choose the queue, which CUDA calls a
// stream. With nullptr, it uses the default one, as step 1 does. Later lessons explain streams, and
// the launch's third argument.
void addFours(const float* a, const float* b, float* sum, std::size_t count,
              cudaStream_t stream = nullptr) {
  if (count == 0) return;
  checkRequirement(samples::areAlignedTo(16, a, b, sum), "arrays that are aligned to 16 bytes");
  const std::size_t threads = (count + 3) / 4;
  const std::size_t blocks = (threads + kThreadsPerBlock - 1) / kThreadsPerBlock;
  addFoursKernel<<<blocks, kThreadsPerBlock, 0, stream>>>(a, b, sum, count);
  getLastCudaError("addFoursKernel");
}

// ---- Step 4: how long does the kernel take? ----

// This is the usual mistake. A launch only puts the kernel into the GPU's queue, so the CPU's clock
// measures only the queueing. That takes a few microseconds, however long the kernel runs.
float millisecondsToLaunch(const float* a, const float* b, float* sum, std::size_t count) {
  const auto start = std::chrono::steady_clock::now();
  add(a, b, sum, count);
  return std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
}

// This is the right way. An event is a marker that cudaEventRecord puts into the same queue, and
// the GPU notes the time at which it reaches the marker. The time between an event before the
// kernel and an event after it is the time that the kernel took. Run a kernel once before you time
// it, because its first launch also loads its code onto the GPU.
float millisecondsToAdd(const float* a, const float* b, float* sum, std::size_t count) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  checkCudaErrors(cudaEventCreate(&start));
  checkCudaErrors(cudaEventCreate(&end));

  checkCudaErrors(cudaEventRecord(start));
  add(a, b, sum, count);
  checkCudaErrors(cudaEventRecord(end));
  // To synchronise is to wait. Here the host waits until the GPU has reached the second event.
  checkCudaErrors(cudaEventSynchronize(end));
  float milliseconds = 0;
  checkCudaErrors(cudaEventElapsedTime(&milliseconds, start, end));

  checkCudaErrors(cudaEventDestroy(start));
  checkCudaErrors(cudaEventDestroy(end));
  return milliseconds;
}

// ---- Checking and timing ----

#include "helper_bench.h"

using namespace samples;

static void compareForms(Bench& bench, std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  requireMemory(3 * bytes, 3 * bytes);
  bench.section("Add two vectors of " + formatQuantity(count, "float"));
  // Scripts compare the output of two plain runs, so only a benchmark is timed.
  auto run = [&](const Form& form) {
    if (bench.options.benchmark) return bench.time(form);
    if (bench.verify(form)) bench.note("Right: " + form.label + ".");
    return Timed{};
  };
  SeededValues x(bench.options.seed, 0), y(bench.options.seed, 1);
  // One addition rounds alike on the CPU and the GPU, so the match is exact.
  auto expected = [&](std::size_t i) { return x(i) + y(i); };

  // What cudaMalloc returns may hold the last trip's sum, so each trip gets inputs of its own.
  std::vector<float> hostA(count), hostB(count), hostSum(count);
  fillHost(hostB.data(), count, y);
  const Problem onHost{{3 * bytes}, {hostOutput(hostSum.data(), count, expected)}};
  auto newInput = [&, series = 1U]() mutable {
    x = SeededValues(bench.options.seed, ++series);
    fillHost(hostA.data(), count, x);
  };
  auto fromHost = [&] { addFromHost(hostA.data(), hostB.data(), hostSum.data(), count); };
  const auto trip = run(step(2, "round_trip", "allocate, copy in, add, copy out", fromHost)
                            .on(onHost.resetBy(newInput)));

  const DeviceArray<float> a(count), b(count), sum(count);
  x = SeededValues(bench.options.seed, 0);
  fillDevice(a.get(), count, x);
  fillDevice(b.get(), count, y);
  const auto sums = onHost.expecting(deviceOutput(sum.get(), count, expected)).in(cudaStreamLegacy);
  auto byOnes = [&] { add(a, b, sum, count); };
  auto byFours = [&] { addFours(a, b, sum, count); };
  const auto simple = run(step(1, "simple", "kernel only, one float per thread", byOnes).on(sums));
  const auto tuned = run(step(3, "tuned", "four floats per thread", byFours).on(sums));

  auto tryClock = [&](const std::string& name, const std::string& how,
                      decltype(millisecondsToAdd) clock) {
    double time = 0;
    const bool right = bench.verify(name, sums, [&] { time = 1e3 * clock(a, b, sum, count); });
    if (right && bench.options.benchmark)
      bench.observe(name + "_us", time, "simple, timed " + how + ": " + formatDuration(time) + ".");
  };
  tryClock("launch_only", "wrongly, around the launch alone", millisecondsToLaunch);
  tryClock("by_events", "once by events", millisecondsToAdd);
  if (!bench.options.benchmark) return;

  const Form copy = copyLimit(sums, sum.get(), a.get(), count, x, "copy one vector on the GPU");
  bench.usualRatios({trip, simple, tuned, run(copy.byRate())});
}

int main(int argc, char** argv) {
  Options options("vectorAdd", "How do you run a loop on the GPU?",
                  {"Floats in each vector", 100'003, std::size_t{1} << 28, std::size_t{1} << 38});
  options.parseOrExit(argc, argv);

  Bench bench(options, {"Test PASSED"});
  compareForms(bench, options.size);
  return bench.finish();
}
