// What do atomics cost?
//
// A histogram counts how often each value occurs. It has one counter, called a bin, for each value.
// Many threads add to the same bin, so each addition must be atomic: no other thread may change the
// bin between its read and its write. The cost of an atomic addition depends on which memory holds
// the bin, and on which bins the other threads are updating at that moment.
//
//   bins in global memory   all threads of the GPU wait their turn at the same few addresses
//   bins for each block     in shared memory: lanes that use the same bank wait for each other
//   bins for each lane      each lane's bins are in one bank, so there are no bank conflicts
//
// The rule: count into private copies of the bins, and add the copies together at the end. This is
// called privatization. Its speed depends on the values, so measure it on your own data.

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "helper_cuda.h"

// ---- Step 1: atomics on global memory ----

__global__ void globalKernel(const unsigned char* bytes, std::size_t count, unsigned* bins) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&bins[bytes[i]], 1);
}

// `bins` has 256 elements, one for each value of a byte. A bin has 32 bits, so `count` must be less
// than 2^32.
void countInGlobalMemory(const unsigned char* bytes, std::size_t count, unsigned* bins,
                         cudaStream_t stream) {
  checkRequirement(count <= UINT32_MAX, "fewer than 2^32 values");
  checkCudaErrors(cudaMemsetAsync(bins, 0, 256 * sizeof(unsigned), stream));
  if (count == 0) return;
  globalKernel<<<(count + 255) / 256, 256, 0, stream>>>(bytes, count, bins);
  getLastCudaError("globalKernel");
}

// ---- Step 2: privatization. Each block counts in bins of its own, in shared memory ----

__global__ void sharedKernel(const unsigned char* bytes, std::size_t count, unsigned* bins) {
  __shared__ unsigned own[256];  // Shared memory is not initialised, so it must be cleared.
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) own[bin] = 0;
  __syncthreads();

  // A grid-stride loop, as in reduction: with n threads in the grid, each takes every nth element.
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
    atomicAdd(&own[bytes[i]], 1);
  __syncthreads();

  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) {
    // Merge this block's counts into the result. Other blocks do the same, so this is atomic too.
    if (own[bin] != 0) atomicAdd(&bins[bin], own[bin]);
  }
}

void countInSharedMemory(const unsigned char* bytes, std::size_t count, unsigned* bins,
                         cudaStream_t stream) {
  checkRequirement(count <= UINT32_MAX, "fewer than 2^32 values");
  checkCudaErrors(cudaMemsetAsync(bins, 0, 256 * sizeof(unsigned), stream));
  // Every block has to clear and merge its bins, so launch only as many blocks as can be resident
  // at once. This call returns the block size that gives the kernel its highest occupancy, and the
  // number of such blocks that fills the GPU.
  int blocks = 0, threads = 0;
  checkCudaErrors(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, sharedKernel));
  sharedKernel<<<blocks, threads, 0, stream>>>(bytes, count, bins);
  getLastCudaError("sharedKernel");
}

// ---- Step 3: vectorized loads, of 16 bytes at a time ----

// Step 2 loads one byte at a time, so its threads spend longer waiting for global memory than for
// the atomics. This kernel is a template, and a thread reads one value of the type Load at a time.
// By default that is a uint4: four unsigned integers, or 16 bytes.
//
// This kernel is also more general. Values may be integers of up to 32 bits. They are read as
// unsigned, so a char is 0 to 255, and a value that has no bin is ignored. The block has kSets
// copies of the bins, called sets. This step uses one set, and step 4 uses 32.
template <typename Value, int kBins, int kSets, typename Load>
__global__ void wideKernel(const Value* __restrict__ values, std::size_t count, unsigned* bins) {
  __shared__ unsigned own[kBins][kSets];
  for (int i = threadIdx.x; i < kBins * kSets; i += blockDim.x) own[i / kSets][i % kSets] = 0;
  __syncthreads();

  // A lambda in a kernel runs on the device. It need not capture `own`, because a __shared__
  // variable is like a static one, with one copy for each block.
  auto add = [](Value value) {
    const unsigned bin = static_cast<std::make_unsigned_t<Value>>(value);
    if (bin < kBins) atomicAdd(&own[bin][threadIdx.x % kSets], 1);
  };
  constexpr int kLoadBytes = sizeof(Load), kInALoad = kLoadBytes / sizeof(Value);
  const std::size_t first = blockIdx.x * blockDim.x + threadIdx.x;
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = first; i < count / kInALoad; i += stride) {
    const Load bytes = reinterpret_cast<const Load*>(values)[i];
    Value loaded[kInALoad];
    std::memcpy(loaded, &bytes, sizeof loaded);  // No real copy: both are in registers.
#pragma unroll
    for (const Value value : loaded) add(value);
  }
  // The last few values are too few for a whole Load, so the first threads take one each.
  if (first < count % kInALoad) add(values[count - 1 - first]);
  __syncthreads();

  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) {
    unsigned sum = 0;
    // Each lane starts at a different set, so that the lanes read from different banks.
    for (int set = 0; set < kSets; ++set) sum += own[bin][(bin + set) % kSets];
    if (sum != 0) atomicAdd(&bins[bin], sum);
  }
}

// `bins` has kBins elements. `values` must be aligned to a Load, which is 16 bytes by default.
template <int kBins, int kSets = 1, typename Load = uint4, typename Value>
void countWithWideLoads(const Value* values, std::size_t count, unsigned* bins,
                        cudaStream_t stream) {
  static_assert(std::is_integral_v<Value> && sizeof(Value) <= 4,
                "values are integers of up to 32 bits");
  // A kernel's __shared__ arrays of fixed size are limited to 48 KiB, even if the SM has more.
  static_assert(sizeof(unsigned) * kBins * kSets <= 48 << 10, "the bins must fit in 48 KiB");
  checkRequirement(count <= UINT32_MAX, "fewer than 2^32 values");
  checkRequirement(count == 0 || samples::areAlignedTo(sizeof(Load), values),
                   "values that are aligned to 16 bytes");
  checkCudaErrors(cudaMemsetAsync(bins, 0, kBins * sizeof(unsigned), stream));
  const auto kernel = wideKernel<Value, kBins, kSets, Load>;
  int blocks = 0, threads = 0;
  checkCudaErrors(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel));
  kernel<<<blocks, threads, 0, stream>>>(values, count, bins);
  getLastCudaError("wideKernel");
}

// ---- Step 4: a set of bins for each lane ----

// Shared memory has 32 banks, and word w is in bank w % 32. With one set, a warp's 32 random values
// typically put three or four lanes on the busiest bank, and the whole warp waits while they are
// served in turn. With 32 sets, lane n uses only set n, which lies entirely in bank n. The
// additions must still be atomic, because the block's other warps use the same sets.
//
// 32 sets of 256 bins take 32 KiB. With many more bins the sets do not fit, so use step 3.
template <int kBins, typename Value>
void countInBinsOfLanes(const Value* values, std::size_t count, unsigned* bins,
                        cudaStream_t stream) {
  countWithWideLoads<kBins, 32>(values, count, bins, stream);
}

// ---- Checking and timing ----

#include <climits>
#include <cub/device/device_histogram.cuh>

#include "helper_bench.h"

using namespace samples;

namespace {

// Step 1 again, for the values of 12 bits.
__global__ void globalKernel12(const std::uint16_t* values, std::size_t count, unsigned* bins) {
  if (threadInGrid() < count) atomicAdd(&bins[values[threadInGrid()]], 1);
}

void count12InGlobalMemory(const std::uint16_t* values, std::size_t count, unsigned* bins,
                           cudaStream_t stream) {
  checkCudaErrors(cudaMemsetAsync(bins, 0, 4096 * sizeof(unsigned), stream));
  globalKernel12<<<divideRoundingUp(count, 256), 256, 0, stream>>>(values, count, bins);
  getLastCudaError("globalKernel12");
}

std::vector<unsigned> countOnCpu(const SeededIntegers& value, std::size_t count, int binCount) {
  auto countSlice = [&](std::size_t begin, std::size_t end) {
    std::vector<unsigned> bins(binCount);
    for (std::size_t i = begin; i < end; ++i) ++bins[value(i)];
    return bins;
  };
  std::vector<unsigned> all(binCount);
  for (const std::vector<unsigned>& bins : resultsOfSlices(count, countSlice)) {
    for (int bin = 0; bin < binCount; ++bin) all[bin] += bins[bin];
  }
  return all;
}

// The lesson's functions. Step 4 is null where 32 sets of bins do not fit, and step 3 is then the
// tuned one.
template <typename Value>
struct Steps {
  using Counter = void (*)(const Value*, std::size_t, unsigned*, cudaStream_t);
  Counter global, shared, wide, inLanes;
};

template <typename Value>
void compareForms(Bench& bench, const std::string& kind, const SeededIntegers& value, int binCount,
                  Steps<Value> steps, const std::string& suffix) {
  const std::size_t count = divideRoundingUp(bench.options.size, sizeof(Value));
  bench.section("Count " + formatCount(count) + " " + kind + " into " + formatCount(binCount) +
                " bins");
  const DeviceArray<Value> values(count), copied(count);
  const DeviceArray<unsigned> bins(binCount);
  const Stream stream;
  fillDevice(values.get(), count, value);

  auto problemOf = [&](std::size_t length) {
    auto expected = [all = countOnCpu(value, length, binCount)](std::size_t bin) {
      return all[bin];
    };
    return Problem{{length * sizeof(Value)}, {deviceOutput(bins.get(), binCount, expected)}}
        .in(stream)
        .named(suffix);
  };
  auto calling = [&](auto* counter, std::size_t length) {
    return [&, counter, length] { counter(values, length, bins, stream); };
  };
  const Problem problem = problemOf(count);
  std::vector<Form> forms{
      step(2, "shared", "bins in shared memory", calling(steps.shared, count)),
      step(3, steps.inLanes ? "wide" : "tuned", "16-byte loads", calling(steps.wide, count))};
  if (steps.inLanes) {
    forms.push_back(step(4, "tuned", "a set of bins for each lane", calling(steps.inLanes, count)));
  }
  // Global atomics would take most of a second on all of a benchmark's data.
  const std::size_t few = std::min<std::size_t>(count, 1 << 24);
  if (few < count) {
    bench.verify("global", problemOf(few - 77).named("_tail"), calling(steps.global, few - 77));
    // A second launch finds the first one's counts in shared memory, unless it clears them.
    for (const Form& form : forms) {
      bench.verify(form.name, problem.named("_twice"), [&] { form.run(), form.run(); });
    }
  }
  const Form global = step(1, "global", "global atomics, on " + formatBytes(few * sizeof(Value)),
                           calling(steps.global, few));
  forms.insert(forms.begin(), global.on(problemOf(few)).byRate().alone());

  // CUB's int offsets overflow in its last tiles just below 2^31, so it gets less data at
  // that size.
  const int forCub = static_cast<int>(std::min<std::size_t>(count, 2'000'000'000));
  auto withCub = [&](void* scratch, std::size_t& bytes) {
    checkCudaErrors(cub::DeviceHistogram::HistogramEven(scratch, bytes, values.get(), bins.get(),
                                                        binCount + 1, 0, binCount, forCub, stream));
  };
  const Problem ofCub = std::size_t(forCub) == count ? problem : problemOf(forCub);
  forms.push_back(cubForm("cub::DeviceHistogram", ofCub, withCub).byRate());
  forms.push_back(copyLimit(problem, copied.get(), values.get(), count, value).byRate());
  bench.compare(problem, forms);
}

}  // namespace

int main(int argc, char** argv) {
  Options options("histogram", "What do atomics cost?",
                  {"Bytes of data", 100'000'007, std::size_t{1} << 30, INT_MAX});
  options.parseOrExit(argc, argv);

  Bench bench(options);
  requireMemory(0, 2 * options.size);
  const int one = SeededIntegers(options.seed, 1, 0, 254)(0);
  const Steps<std::uint8_t> ofBytes{countInGlobalMemory, countInSharedMemory,
                                    countWithWideLoads<256>, countInBinsOfLanes<256>};
  const Steps<std::uint16_t> of12Bits{count12InGlobalMemory,
                                      countWithWideLoads<4096, 1, std::uint16_t>,
                                      countWithWideLoads<4096>, nullptr};
  compareForms(bench, "random bytes", {options.seed, 0, 0, 255}, 256, ofBytes, "");
  compareForms(bench, "equal bytes", {options.seed, 0, one, one}, 256, ofBytes, "_equal");
  compareForms(bench, "random 12-bit values", {options.seed, 2, 0, 4095}, 4096, of12Bits, "_4096");
  return bench.finish();
}
