// How do many threads make one number?
//
// Combining many values into one, such as their sum, is called a reduction. A loop adds the values
// one after another, but the additions can be grouped in any way. So threads can add pairs at the
// same time, in a tree in which every level halves the number of values:
//
//   3   1   4   1   5   9   2   6
//   8  10   6   7                     thread t adds element t + 4 to element t
//   14 17                             then it adds element t + 2
//   31                                then it adds element t + 1
//
// Each float addition rounds its result, so the sum depends a little on the grouping. A tree is far
// more accurate than one running total, because it adds numbers of similar size.
//
// The rule: do as much of the adding as you can in the fastest memory. Add in each thread's
// registers first, then across the warp, then across the block, and only then in global memory.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cuda/atomic>

#include "helper_cuda.h"

constexpr std::size_t kThreads = 512;
constexpr int kWarpSize = 32;

// There is always at least one block, so that a kernel also writes the sum of an empty array: 0.
constexpr std::size_t blocksFor(std::size_t count) {
  return count == 0 ? 1 : (count - 1) / kThreads + 1;
}

// ---- Step 1: every thread adds its element to the total, with an atomic operation ----

// With an ordinary +=, two threads could read the same old total, and one addition would be lost.
// atomicAdd is an atomic operation: no other thread can change the total between its read and its
// write. But atomic operations on one address run one after another, so this kernel is slow.
//
// It is also inaccurate, because the total becomes much larger than the elements. Once a float has
// reached 2^25, adding 1.5 to it changes nothing. And atomicAdd takes floats below 1e-38 as 0.
__global__ void atomicKernel(const float* values, std::size_t count, float* total) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(total, values[i]);
}

// In every step, `values` and `total` point to device memory.
void sumAtomically(const float* values, std::size_t count, float* total, cudaStream_t stream) {
  // The total must start at 0. cudaMemsetAsync is a memset of device memory, queued in a stream.
  checkCudaErrors(cudaMemsetAsync(total, 0, sizeof(float), stream));
  atomicKernel<<<blocksFor(count), kThreads, 0, stream>>>(values, count, total);
  getLastCudaError("atomicKernel");
}

// ---- Step 2: each block adds its elements in a tree in shared memory ----

__global__ void treeKernel(const float* values, std::size_t count, float* blockSums) {
  __shared__ float sums[kThreads];
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  sums[threadIdx.x] = i < count ? values[i] : 0;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    // Wait until the previous level is complete. Every thread of the block must reach this barrier,
    // even one that has nothing to add.
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) blockSums[blockIdx.x] = sums[0];
}

// A barrier works only within one block, and the blocks of an ordinary launch cannot wait for each
// other. So each launch writes one sum for each block, and the next launch adds up those sums,
// until only one is left.
//
// `kernel` is the kernel of step 2 or step 3. `scratch` is device memory for the intermediate sums.
// It needs room for 2 * blocksFor(count) floats, and no other call may use it at the same time.
void sumInLaunches(decltype(treeKernel)* kernel, const float* values, std::size_t count,
                   float* scratch, std::size_t scratchCount, float* total, cudaStream_t stream) {
  checkRequirement(scratchCount >= 2 * blocksFor(count), "2 * blocksFor(count) floats of scratch");
  do {
    const std::size_t blocks = blocksFor(count);
    kernel<<<blocks, kThreads, 0, stream>>>(values, count, blocks == 1 ? total : scratch);
    getLastCudaError("sumInLaunches");
    values = scratch;
    scratch += blocks;
    count = blocks;
  } while (count > 1);
}

// ---- Step 3: a tree within each warp, using shuffles instead of shared memory ----

// A shuffle lets a lane read a register of another lane in its warp, with no shared memory and no
// barrier. In lane n, __shfl_down_sync returns the `value` of lane n + half, or the lane's own if
// there is no such lane. Its first argument is a mask with one bit for each lane that takes part,
// and ~0U means all 32. The call waits for those lanes, so all of them must call it. Only lane 0
// ends with the whole warp's sum.
__device__ float warpSum(float value) {
  for (int half = kWarpSize / 2; half > 0; half /= 2) value += __shfl_down_sync(~0U, value, half);
  return value;
}

// Each warp adds up its own values, and then the first warp adds up the warps' sums. That needs one
// barrier, where step 2 needs nine. Only thread 0 gets the block's sum. If you call this function
// twice, put a barrier between the calls. Otherwise the second could overwrite warpSums while the
// first warp is still reading it.
__device__ float blockSum(float value) {
  __shared__ float warpSums[kThreads / kWarpSize];
  value = warpSum(value);
  if (threadIdx.x % kWarpSize == 0) warpSums[threadIdx.x / kWarpSize] = value;
  __syncthreads();
  if (threadIdx.x >= kWarpSize) return 0;
  return warpSum(threadIdx.x < kThreads / kWarpSize ? warpSums[threadIdx.x] : 0);
}

__global__ void shuffleKernel(const float* values, std::size_t count, float* blockSums) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const float sum = blockSum(i < count ? values[i] : 0);
  if (threadIdx.x == 0) blockSums[blockIdx.x] = sum;
}

// ---- Step 4: each thread adds many elements before the tree starts ----

// This is thread coarsening, as in transpose. The tree runs only once, after the loop, so its cost
// is spread over thousands of elements. The loop is a grid-stride loop: after each iteration, a
// thread moves forward by the amount that the whole grid covers in one iteration. So a grid of any
// size covers all the data.
__global__ void coarseKernel(const float* values, std::size_t count, float* blockSums) {
  const std::size_t stride = kThreads * gridDim.x;  // gridDim.x is the number of blocks.
  float sum = 0;
  for (std::size_t i = kThreads * blockIdx.x + threadIdx.x; i < count; i += stride)
    sum += values[i];
  sum = blockSum(sum);
  if (threadIdx.x == 0) blockSums[blockIdx.x] = sum;
}

// One wave is as many blocks of a kernel as can be resident on the GPU at once.
template <typename Kernel>
std::size_t blocksInAWave(Kernel kernel, int device) {
  int perSm = 0;  // The 0 below is the shared memory that a launch requests in its third argument.
  checkCudaErrors(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perSm, kernel, kThreads, 0));
  const std::size_t sms = samples::deviceAttribute(cudaDevAttrMultiProcessorCount, device);
  return perSm * sms;
}

// One wave of blocks adds up the array, and then one block adds up their sums. `kernel` is
// coarseKernel, unless step 5 calls this. `scratch` needs room for blocksFor(count) floats, and no
// other call may use it at the same time.
void sumInTwoLaunches(decltype(coarseKernel)* kernel, const float* values, std::size_t count,
                      float* scratch, std::size_t scratchCount, float* total, cudaStream_t stream) {
  checkRequirement(scratchCount >= blocksFor(count), "blocksFor(count) floats of scratch");
  const auto blocks = std::min(blocksInAWave(kernel, samples::currentDevice()), blocksFor(count));
  kernel<<<blocks, kThreads, 0, stream>>>(values, count, scratch);
  getLastCudaError("sumInTwoLaunches");
  coarseKernel<<<1, kThreads, 0, stream>>>(scratch, blocks, total);
  getLastCudaError("coarseKernel");
}

// ---- Step 5: vectorized loads ----

__device__ float sumOf(float4 four) { return (four.x + four.y) + (four.z + four.w); }

// This is step 4's loop with vectorized loads, as in vectorAdd. In each iteration, a block reads
// 4 * kThreads consecutive float4s (`quads`). Each thread then has 64 bytes in flight, which keeps
// the memory busy. `values` must be aligned to 16 bytes.
__device__ float threadSum(const float* values, std::size_t count) {
  const auto* quads = reinterpret_cast<const float4*>(values);
  const std::size_t stride = 4 * kThreads * gridDim.x;
  std::size_t i = 4 * kThreads * blockIdx.x + threadIdx.x;
  // Up to three floats at the end do not fill a float4. The grid's first threads take one each.
  const float loose = i < count % 4 ? values[count - 1 - i] : 0;
  float sum = 0;
  for (; i + 3 * kThreads < count / 4; i += stride) {
    const float4* own = quads + i;
    sum += (sumOf(own[0]) + sumOf(own[kThreads])) +
           (sumOf(own[2 * kThreads]) + sumOf(own[3 * kThreads]));
  }
  // Near the end of the array, a thread may have up to three float4s left. It loads them all before
  // it adds any, so that it waits for memory only once. In a small array, these are all its loads.
  auto at = [=](std::size_t index) { return index < count / 4 ? quads[index] : float4{}; };
  const float4 rest[] = {at(i), at(i + kThreads), at(i + 2 * kThreads)};
  return sum + (sumOf(rest[0]) + sumOf(rest[1])) + (sumOf(rest[2]) + loose);
}

__global__ void wideKernel(const float* __restrict__ values, std::size_t count, float* blockSums) {
  const float sum = blockSum(threadSum(values, count));
  if (threadIdx.x == 0) blockSums[blockIdx.x] = sum;
}

void sumWidely(const float* values, std::size_t count, float* scratch, std::size_t scratchCount,
               float* total, cudaStream_t stream) {
  checkRequirement(count == 0 || samples::areAlignedTo(16, values),
                   "values that are aligned to 16 bytes");
  sumInTwoLaunches(wideKernel, values, count, scratch, scratchCount, total, stream);
}

// ---- Step 6: one launch, in which the last block to finish adds up the blocks' sums ----

// `finished` counts the blocks that have written their sums. It must be 0 at the start, and the
// kernel sets it back to 0 for the next launch.
__global__ void __launch_bounds__(kThreads)
    lastBlockKernel(const float* __restrict__ values, std::size_t count, float* blockSums,
                    unsigned* finished, float* total) {
  float sum = blockSum(threadSum(values, count));

  // Each block writes its sum, and then adds 1 to the counter. fetch_add returns the old count, so
  // one block learns that it is the last. No block ever waits for another.
  //
  // cuda::atomic_ref makes atomic operations on an ordinary variable, like C++20's std::atomic_ref.
  // thread_scope_device makes them atomic among all the threads of this GPU.
  //
  // Other threads do not always see a thread's writes in the order in which it made them, so the
  // last block could see the full count and still read an old sum. The memory order acq_rel
  // prevents that. Its release part makes this block's sum visible before the new count is. Its
  // acquire part lets this block see the sums of all the blocks that were counted before it.
  bool last = false;
  if (threadIdx.x == 0) {
    blockSums[blockIdx.x] = sum;
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> counter(*finished);
    last = counter.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
  }
  // Only thread 0 knows whether this block is the last. __syncthreads_or is a barrier that also
  // tells every thread of the block whether any of them passed true. After it, they also see the
  // sums that thread 0 can see.
  if (!__syncthreads_or(last)) return;

  // The last block always adds the sums in the same order, so the result is deterministic: with the
  // same grid, it has the same bits in every run. With atomicAdd, the order would vary.
  sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += kThreads) sum += blockSums[block];
  sum = blockSum(sum);
  if (threadIdx.x == 0) {
    *total = sum;
    *finished = 0;
  }
}

// The device memory that the blocks of one launch share. Two launches that used it at the same time
// would corrupt each other's counter and sums. So a workspace belongs to one stream, in which
// launches run one after another. Create one for each stream, and reuse it.
struct Workspace {
  cudaStream_t stream;
  std::size_t mostBlocks = 0;
  float* blockSums = nullptr;
  unsigned* finished = nullptr;
};

Workspace createWorkspace(int device, cudaStream_t stream) {
  Workspace workspace{stream, blocksInAWave(lastBlockKernel, device)};
  checkCudaErrors(cudaMalloc(&workspace.blockSums, workspace.mostBlocks * sizeof(float)));
  checkCudaErrors(cudaMalloc(&workspace.finished, sizeof(unsigned)));
  checkCudaErrors(cudaMemsetAsync(workspace.finished, 0, sizeof(unsigned), stream));
  return workspace;
}

void destroyWorkspace(const Workspace& workspace) {
  checkCudaErrors(cudaFree(workspace.blockSums));
  checkCudaErrors(cudaFree(workspace.finished));
}

// The kernel runs in the workspace's stream. `values` must be aligned to 16 bytes.
void sumInOneLaunch(const float* values, std::size_t count, float* total,
                    const Workspace& workspace) {
  checkRequirement(count == 0 || samples::areAlignedTo(16, values),
                   "values that are aligned to 16 bytes");
  // A thread adds 16 floats in each iteration, so a short array needs less than a wave of blocks.
  const std::size_t blocks = std::min(workspace.mostBlocks, blocksFor((count + 15) / 16));
  lastBlockKernel<<<blocks, kThreads, 0, workspace.stream>>>(values, count, workspace.blockSums,
                                                             workspace.finished, total);
  getLastCudaError("lastBlockKernel");
}

// ---- Step 7: one block for a small array ----

// A small array takes a few microseconds, which are mostly spent waiting: for the launch, and for
// each access to global memory that depends on the one before. After its loads, step 6 has three
// more of those: it writes the blocks' sums, counts the blocks, and reads the sums. A single block
// needs none of them. It needs no loop either, so each thread starts all its loads at once.
constexpr unsigned kQuadsPerThread = 8;
constexpr std::size_t kMostForOneBlock = kThreads * kQuadsPerThread * 4;

__global__ void oneBlockKernel(const float* __restrict__ values, unsigned count, float* total) {
  float sum = threadIdx.x < count % 4 ? values[count - 1 - threadIdx.x] : 0;
  float4 quads[kQuadsPerThread];
#pragma unroll
  for (unsigned k = 0; k < kQuadsPerThread; ++k) {
    const unsigned i = k * kThreads + threadIdx.x;
    quads[k] = i < count / 4 ? reinterpret_cast<const float4*>(values)[i] : float4{};
  }
  for (const float4 quad : quads) sum += sumOf(quad);
  sum = blockSum(sum);
  if (threadIdx.x == 0) *total = sum;
}

// This is the function to copy. As in step 6, the kernel runs in the workspace's stream, and
// `values` must be aligned to 16 bytes.
void sumAnySize(const float* values, std::size_t count, float* total, const Workspace& workspace) {
  if (count > kMostForOneBlock) return sumInOneLaunch(values, count, total, workspace);
  checkRequirement(count == 0 || samples::areAlignedTo(16, values),
                   "values that are aligned to 16 bytes");
  oneBlockKernel<<<1, kThreads, 0, workspace.stream>>>(values, count, total);
  getLastCudaError("oneBlockKernel");
}

// ---- Checking and timing ----

#include <climits>
#include <cub/device/device_reduce.cuh>

#include "helper_bench.h"

using namespace samples;

// A long float sum must be checked with a tolerance, which would hide one lost element. Sums of
// these integers stay far below 2^24, so they are exact in any order. Each is 1 to 4, of either
// sign. The last 2^20 are all positive, so that, if a kernel loses several elements at the end,
// they cannot cancel each other.
struct SmallIntegers {
  SeededIntegers integers;  // From -4 to 3.
  std::size_t count;
  __host__ __device__ float operator()(std::size_t i) const {
    const int integer = integers(i);
    if (integer >= 0) return static_cast<float>(integer + 1);
    return static_cast<float>(i + (1 << 20) < count ? integer : -integer);
  }
};

// Each addition rounds by at most 2^-24 of the sum so far, and is as likely to round up as down. So
// the error of n additions in a row grows with the square root of n. This tolerance is about seven
// standard deviations.
static double toleranceOfChain(std::size_t additions) { return 4 * std::sqrt(additions) * 0x1p-24; }

static void compareForms(Bench& bench, std::size_t count, const std::string& suffix) {
  const bool tiny = suffix == "_tiny", small = suffix == "_small";
  bench.section("Add up " + formatQuantity(count, "float"));
  const std::size_t room = 2 * blocksFor(count);
  const DeviceArray<float> values(count), copied(count), scratch(room), total(1);
  const Stream stream;
  const Workspace workspace = createWorkspace(bench.device, stream);
  auto totalOf = [&](double sum, double tolerance) {
    auto expected = [sum](std::size_t) { return sum; };
    return Problem{{count * sizeof(float)}, {deviceOutput(total.get(), 1, expected, tolerance)}}
        .in(stream)
        .named(suffix)
        .poisoning(scratch.get(), room)
        .poisoning(workspace.blockSums, workspace.mostBlocks);
  };

  std::size_t used = count;
  auto inLaunches = [&](auto* kernel) {
    return [&, kernel] { sumInLaunches(kernel, values, used, scratch, room, total, stream); };
  };
  auto coarsely = [&] {
    sumInTwoLaunches(coarseKernel, values, used, scratch, room, total, stream);
  };
  auto widely = [&] { sumWidely(values, used, scratch, room, total, stream); };
  auto inOneLaunch = [&] { sumInOneLaunch(values, used, total, workspace); };
  auto bySize = [&] { sumAnySize(values, used, total, workspace); };
  auto withCub = [&](void* memory, std::size_t& bytes) {
    auto add = [&](auto length) {
      checkCudaErrors(
          cub::DeviceReduce::Sum(memory, bytes, values.get(), total.get(), length, stream));
    };
    count <= INT_MAX / 2 ? add(static_cast<int>(count)) : add(count);  // In 32 bits, it is faster.
  };
  auto byAtomics = [&] { sumAtomically(values, used, total, stream); };
  const Form atomics =
      step(1, "atomics", "an atomic for each element", byAtomics)
          .needing(small, "fewer floats: one running total loses digits as it grows");
  std::vector<Form> forms{step(6, "one_launch", "the last block adds the sums", inOneLaunch),
                          step(7, "tuned", "one block if the array is small", bySize)};
  if (!tiny) {
    forms.insert(forms.begin(),
                 {atomics, step(2, "tree", "a tree in shared memory", inLaunches(treeKernel)),
                  step(3, "shuffles", "a tree of warp shuffles", inLaunches(shuffleKernel)),
                  step(4, "coarsened", "many elements per thread", coarsely),
                  step(5, "vectorized", "vectorized loads", widely)});
  }

  const SmallIntegers integers{{bench.options.seed, 0, -4, 3}, count};
  fillDevice(values.get(), count, integers);
  auto verifyExactly = [&](std::size_t length, const char* kind) {
    used = length;
    bench.verifyAll(forms, totalOf(sumOnHost(length, integers), kExact).named(kind));
  };
  // A multiple of 4 leaves no floats after the last float4, so also check a count that does. The
  // elements after that count are not 0, so reading too far changes the sum as well.
  if (small && count % 4 == 0 && count > 2048) verifyExactly(count - 1237, "_tail");
  verifyExactly(count, "_exact");

  const SeededValues floats(bench.options.seed, 1);
  fillDevice(values.get(), count, floats);
  const double sum = sumOnHost(count, floats);
  // Every step but the first has at least a block of threads, each with a running total of its own.
  const Problem sums = totalOf(sum, toleranceOfChain(count / kThreads + 64));
  if (!tiny) forms.front() = atomics.on(totalOf(sum, toleranceOfChain(count))).alone();
  forms.push_back(cubForm("cub::DeviceReduce", sums, withCub));
  if (!tiny) forms.push_back(copyLimit(sums, copied.get(), values.get(), count, floats).byRate());
  bench.compare(sums, forms);
  if (bench.wantsForm("same_bits", "same_bits" + sums.suffix)) {
    bySize();
    checkCudaErrors(cudaStreamSynchronize(stream));
    bench.verify("same_bits", totalOf(copiedToHost(total.get(), 1)[0], kExact), bySize);
  }
  destroyWorkspace(workspace);
}

int main(int argc, char** argv) {
  constexpr std::size_t kTiny = 3001, kSmall = std::size_t{1} << 20;
  Options options("reduction", "How do many threads make one number?",
                  {"Floats to add up", 50'000'017, std::size_t{1} << 28, std::size_t{1} << 36});
  options.parseOrExit(argc, argv);

  Bench bench(options);
  requireMemory(0, 2 * (options.size + blocksFor(options.size)) * sizeof(float));
  compareForms(bench, std::min(options.size, kSmall), "_small");
  if (options.size > kSmall) compareForms(bench, options.size, "");
  if (options.size > kTiny) compareForms(bench, kTiny, "_tiny");
  return bench.finish();
}
