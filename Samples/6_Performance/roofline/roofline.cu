// Is my kernel bound by memory or by arithmetic?
//
// A GPU can move only so many bytes a second, and can do only so many floating-point operations
// (FLOP) a second. These are its two ceilings. Which one a kernel meets depends on its arithmetic
// intensity: the operations that it does for each byte that it moves to or from global memory. A
// drawing of the highest possible speed against the intensity is called the roofline:
//
//   FLOP/s |          ridge
//          |            .-------------  the arithmetic ceiling
//          |          /
//          |        /   the memory ceiling: bandwidth x intensity
//          |      /
//          +--------------------------  FLOP for each byte
//            memory-bound | compute-bound
//
// The ridge is the intensity at which the two lines meet.
//
// Steps 1 and 2 measure the roofline. Steps 3 and 4 show two reasons why a kernel stays below it.
//
// The rule: before you tune a kernel, count its bytes and its operations, and find its ceiling.

#include <cuda_runtime.h>

#include <cstddef>

#include "helper_cuda.h"

constexpr int kWarpSize = 32, kThreadsPerBlock = 256;

// The work is to repeat x = x * kFactor + kAddend. Each repeat makes x about 1% larger, so the
// result shows whether all of them were done.
constexpr float kFactor = 1.01F, kAddend = 0.003F;

// Checks what every step needs of its caller.
void checkArguments(const float* in, const float* out, std::size_t count, int multiplyAdds) {
  // This limit keeps the number of blocks below 2^31 - 1, the most that a grid can have.
  checkRequirement(count <= std::size_t{1} << 37, "at most 2^37 floats");
  checkRequirement(multiplyAdds >= 0, "a number of multiply-adds that is not negative");
  checkRequirement(out == in || samples::areDisjoint(out, count, in, count),
                   "an output that is the input, or does not overlap it");
}

// ---- Step 1: a kernel whose arithmetic intensity you can choose ----

// fmaf(x, a, b) is x * a + b. It is one instruction, called a fused multiply-add (FMA), and counts
// as two operations. A thread reads 4 bytes and writes 4, so the intensity is 2 * multiplyAdds / 8.
__global__ void simpleKernel(const float* in, float* out, std::size_t count, int multiplyAdds) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float x = in[i];
  // A loop needs instructions of its own, to increment and test `done`. The pragma unrolls it: the
  // compiler repeats the body 32 times between two tests, so nearly every instruction is an FMA.
#pragma unroll 32
  for (int done = 0; done < multiplyAdds; ++done) x = fmaf(x, kFactor, kAddend);
  out[i] = x;  // Without this store, the compiler would remove all the work.
}

void multiplyAdd(const float* in, float* out, std::size_t count, int multiplyAdds,
                 cudaStream_t stream) {
  checkArguments(in, out, count, multiplyAdds);
  if (count == 0) return;
  const std::size_t blocks = (count + kThreadsPerBlock - 1) / kThreadsPerBlock;
  simpleKernel<<<blocks, kThreadsPerBlock, 0, stream>>>(in, out, count, multiplyAdds);
  getLastCudaError("simpleKernel");
}

// ---- Step 2: four floats for each thread, to reach both ceilings ----

// Step 1's loop, as a function that the kernels below can call.
__device__ float repeatMultiplyAdd(float x, float factor, float addend, int multiplyAdds) {
#pragma unroll 32
  for (int done = 0; done < multiplyAdds; ++done) x = fmaf(x, factor, addend);
  return x;
}

// A vectorized load keeps the memory busier, as it did in vectorAdd. It helps the arithmetic too.
// In step 1, each FMA has to wait for the result of the one before it. Here a thread has four FMAs
// that do not depend on each other, so it can start one while the others are still running. This is
// called instruction-level parallelism (ILP).
__global__ void foursKernel(const float* in, float* out, std::size_t count, int multiplyAdds) {
  const std::size_t i = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i + 4 <= count) {
    float4 four = *reinterpret_cast<const float4*>(in + i);
#pragma unroll 32
    for (int done = 0; done < multiplyAdds; ++done) {
      four.x = fmaf(four.x, kFactor, kAddend);
      four.y = fmaf(four.y, kFactor, kAddend);
      four.z = fmaf(four.z, kFactor, kAddend);
      four.w = fmaf(four.w, kFactor, kAddend);
    }
    *reinterpret_cast<float4*>(out + i) = four;
  } else {
    for (std::size_t j = i; j < count; ++j) {  // Up to three are left over.
      out[j] = repeatMultiplyAdd(in[j], kFactor, kAddend, multiplyAdds);
    }
  }
}

// Both arrays must be aligned to 16 bytes.
void multiplyAddFours(const float* in, float* out, std::size_t count, int multiplyAdds,
                      cudaStream_t stream) {
  checkArguments(in, out, count, multiplyAdds);
  if (count == 0) return;
  checkRequirement(samples::areAlignedTo(16, in, out), "arrays that are aligned to 16 bytes");
  constexpr int kFloatsPerBlock = 4 * kThreadsPerBlock;
  const std::size_t blocks = (count + kFloatsPerBlock - 1) / kFloatsPerBlock;
  foursKernel<<<blocks, kThreadsPerBlock, 0, stream>>>(in, out, count, multiplyAdds);
  getLastCudaError("foursKernel");
}

// ---- Step 3: below the memory ceiling, when too few loads are in flight ----

// This step has smaller blocks, so that an SM can be given as few as 4 warps.
constexpr int kWarpsPerBlock = 4, kSmallBlock = kWarpsPerBlock * kWarpSize;

// A load is "in flight" from when it starts until its value arrives, and that time is the latency.
// A rule about queues, called Little's law, says:
//
//   bytes read each second = bytes in flight / latency
//
// A kernel cannot shorten the latency, but it has two ways to put more bytes in flight: more
// resident warps, and more loads in each thread. This kernel lets you choose both.
//
// To choose the number of warps, we have to choose the size of the grid, however long the array is.
// So the grid works through the array in passes. In each pass, a block takes kLoads floats for each
// of its threads, and then moves forward by as many floats as the whole grid took. This is called a
// grid-stride loop. Each float gets one multiply-add.
template <int kLoads>
__global__ void loadsKernel(const float* in, float* out, std::size_t count) {
  constexpr std::size_t kFloatsPerBlock = std::size_t{kLoads} * kSmallBlock;
  const std::size_t stride = gridDim.x * kFloatsPerBlock;
#pragma unroll 1  // Not unrolled, so that a thread has only one pass's loads in flight.
  for (std::size_t first = blockIdx.x * kFloatsPerBlock + threadIdx.x; first < count;
       first += stride) {
    // The number of floats from `first` to the array's end. More than a block's worth makes no
    // difference below, so it is limited to that. It then fits an int, which is quicker to compare.
    const int left = static_cast<int>(min(count - first, kFloatsPerBlock));
    // A thread does not wait when it starts a load, but only when it first uses the value. So start
    // all the loads first. With no number, the pragma unrolls a loop completely, which lets the
    // compiler keep this array in registers.
    float x[kLoads];
#pragma unroll
    for (int load = 0; load < kLoads; ++load) {
      const int offset = load * kSmallBlock;
      x[load] = offset < left ? in[first + offset] : 0;
    }
#pragma unroll
    for (int load = 0; load < kLoads; ++load) {
      const int offset = load * kSmallBlock;
      if (offset < left) out[first + offset] = fmaf(x[load], kFactor, kAddend);
    }
  }
}

// The most warps of that kernel that can be resident on one SM of the current device, which is the
// GPU that this CPU thread's calls go to. The 0 says that the launch asks for no shared memory.
template <int kLoads>
int mostResidentWarps() {
  int blocks = 0;
  checkCudaErrors(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, loadsKernel<kLoads>, kSmallBlock, 0));
  return blocks * kWarpsPerBlock;
}

// Launches only `warpsPerSm` warps for each SM. The GPU spreads the blocks over its SMs, so each SM
// gets about that many. A block has 4 warps, so the number must be a multiple of 4, from 4 to
// mostResidentWarps<kLoads>().
template <int kLoads>
void multiplyAddWithWarps(const float* in, float* out, std::size_t count, int warpsPerSm,
                          cudaStream_t stream) {
  checkArguments(in, out, count, 1);
  checkRequirement(warpsPerSm > 0 && warpsPerSm % kWarpsPerBlock == 0 &&
                       warpsPerSm <= mostResidentWarps<kLoads>(),
                   "a number of warps that is a positive multiple of 4, and fits on an SM");
  if (count == 0) return;
  int device = 0, sms = 0;
  checkCudaErrors(cudaGetDevice(&device));
  checkCudaErrors(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device));
  const int blocks = sms * warpsPerSm / kWarpsPerBlock;
  loadsKernel<kLoads><<<blocks, kSmallBlock, 0, stream>>>(in, out, count);
  getLastCudaError("loadsKernel");
}

// ---- Step 4: below the arithmetic ceiling, when the lanes of a warp diverge ----

constexpr float kOtherFactor = 1.02F;

// The first `groupSize` threads take one side of a branch, the next `groupSize` take the other, and
// so on. Each thread does as much work as in step 1, whichever side it takes. With groups of 32,
// all the lanes of a warp take the same side. With smaller groups, every warp runs both loops, one
// after the other, and half of its lanes are switched off in each.
__global__ void branchKernel(const float* in, float* out, std::size_t count, int multiplyAdds,
                             int groupSize) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float x = in[i];
  if (threadIdx.x / groupSize % 2 == 0) {
    x = repeatMultiplyAdd(x, kFactor, kAddend, multiplyAdds);
  } else {
    x = repeatMultiplyAdd(x, kOtherFactor, kAddend, multiplyAdds);
  }
  out[i] = x;
}

// Element i gets kFactor if i / groupSize is even, and kOtherFactor if it is odd. The size of a
// group must be a power of two, from 1 to 128.
void multiplyAddInBranches(const float* in, float* out, std::size_t count, int multiplyAdds,
                           int groupSize, cudaStream_t stream) {
  checkArguments(in, out, count, multiplyAdds);
  checkRequirement(groupSize > 0 && kThreadsPerBlock / 2 % groupSize == 0,
                   "a group size that is a power of two, from 1 to 128");
  if (count == 0) return;
  const std::size_t blocks = (count + kThreadsPerBlock - 1) / kThreadsPerBlock;
  branchKernel<<<blocks, kThreadsPerBlock, 0, stream>>>(in, out, count, multiplyAdds, groupSize);
  getLastCudaError("branchKernel");
}

// ---- Checking and timing ----

#include "helper_bench.h"
#include "problem.cuh"

using namespace samples;

// For the functions whose fourth argument counts multiply-adds, or warps.
static auto calling(decltype(multiplyAdd)* launch, const Arrays& data, int number) {
  return [=, &data] { launch(data.in, data.out, data.count, number, data.stream); };
}

static Timed measureBandwidth(Bench& bench, const Arrays& data) {
  bench.section("The memory ceiling: one multiply-add on each of " +
                formatQuantity(data.count, "float"));
  const Problem once = data.countingBytes({kFactor, kAddend, 1});
  return bench.compare(
      once, {step(1, "simple", "one float per thread", calling(multiplyAdd, data, 1)),
             step(2, "tuned", "four floats per thread", calling(multiplyAddFours, data, 1)),
             copyLimit(once, data.out.get(), data.in.get(), data.count, data.values)})["tuned"];
}

static Timings sweepIntensity(Bench& bench, const Arrays& data) {
  bench.section("The roofline: four floats per thread, with more and more multiply-adds");
  std::vector<Form> forms;
  for (int times = 2; times <= kMostMultiplyAdds; times *= 4) {
    const std::string label = formatFigure(times / 4.0) + " FLOP per byte";
    forms.push_back(
        step(2, "fma_" + std::to_string(times), label, calling(multiplyAddFours, data, times))
            .on(data.countingFlops({kFactor, kAddend, times})));
  }
  return bench.timeAllInTurn(forms);
}

// `samples.py report` draws the roofline from the observations of the two ceilings.
static void reportCeilings(Bench& bench, const Timed& memory, const std::vector<Timed>& sweep) {
  if (!memory.wasTimed()) return;
  double arithmetic = 0;
  for (const Timed& point : sweep) {
    if (!point.wasTimed()) return;
    arithmetic = std::max(arithmetic, point.rate());
  }
  const double ridge = arithmetic / memory.rate();
  bench.observe("memory_ceiling_gb_per_second", memory.rate(),
                "The memory ceiling is " + formatFigure(memory.rate()) + " GB/s.");
  bench.observe("arithmetic_ceiling_gflop_per_second", arithmetic,
                "The arithmetic ceiling is " + formatFigure(arithmetic / 1000) + " TFLOP/s.");
  bench.observe("ridge_flop_per_byte", ridge,
                "The ridge is at " + formatFigure(ridge) + " FLOP per byte.");
  // A kernel can end while its last writes are still in the cache, and so seem too fast.
  const std::size_t cacheBytes = deviceAttribute(cudaDevAttrL2CacheSize, bench.device);
  if (memory.bytes / 2 < 4 * cacheBytes) {
    bench.note("These figures are rough: each array is less than four times the L2 cache's size.");
  }
}

static void sweepLatency(Bench& bench, const Arrays& data) {
  std::vector<Form> forms;
  auto add = [&](const std::string& name, int warps, int loads, decltype(multiplyAdd)* launch) {
    const std::string label =
        std::to_string(warps) + " warps per SM, " + formatQuantity(loads, "load") + " per thread";
    forms.push_back(step(3, name, label, calling(launch, data, warps)));
  };
  const int most = mostResidentWarps<1>();  // 32 on a T4, 48 on an RTX 30 card, 64 on an H100.
  for (int warps = kWarpsPerBlock; warps < most; warps *= 2) {
    add("warps_" + std::to_string(warps), warps, 1, multiplyAddWithWarps<1>);
  }
  add("warps_full", most, 1, multiplyAddWithWarps<1>);
  add("loads_2", kWarpsPerBlock, 2, multiplyAddWithWarps<2>);
  add("loads_4", kWarpsPerBlock, 4, multiplyAddWithWarps<4>);
  add("loads_8", kWarpsPerBlock, 8, multiplyAddWithWarps<8>);
  add("loads_16", kWarpsPerBlock, 16, multiplyAddWithWarps<16>);

  bench.section("Latency hiding: more resident warps, or more loads in flight in each thread");
  const Timings timed = bench.timeAllInTurn(data.countingBytes({kFactor, kAddend, 1}), forms);
  for (const char* ours : {"warps_full", "loads_16"}) bench.ratio(timed[ours], timed["warps_4"]);
}

static void compareBranches(Bench& bench, const Arrays& data) {
  constexpr int kTimes = kMostMultiplyAdds;
  const Chain even(kFactor, kAddend, kTimes), odd(kOtherFactor, kAddend, kTimes);
  auto inGroups = [&](const char* name, const char* label, int size) {
    auto run = [&, size] {
      multiplyAddInBranches(data.in, data.out, data.count, kTimes, size, data.stream);
    };
    return step(4, name, label, run).on(data.countingFlops(even, odd, size));
  };
  bench.section("Divergence: one float per thread, with " + formatCount(kTimes) + " multiply-adds");
  bench.compare(
      data.countingFlops(even),
      {step(1, "no_branch", "all threads run the same loop", calling(multiplyAdd, data, kTimes)),
       inGroups("by_warp", "warps take different sides", kWarpSize),
       inGroups("by_lane", "lanes take different sides", 1)});
}

static void compareForms(Bench& bench) {
  requireMemory(0, 2 * bench.options.size * sizeof(float));
  const Arrays data(bench.options.seed, bench.options.size);
  const Timed memory = measureBandwidth(bench, data);
  reportCeilings(bench, memory, sweepIntensity(bench, data));
  sweepLatency(bench, data);
  compareBranches(bench, data);
}

int main(int argc, char** argv) {
  Options options("roofline", "Is my kernel bound by memory or by arithmetic?", kSizeOption);
  options.parseOrExit(argc, argv);

  Bench bench(options);
  compareForms(bench);
  return bench.finish();
}
