// How does a running sum go parallel?
//
// Each output of a scan, also called a prefix sum, is the sum of all the inputs up to and including
// its own. So each output seems to need the previous one. But the array can be cut into tiles that
// are scanned independently. Each tile is then corrected by adding the sum of all earlier tiles:
//
//   input          3  1  4 |  1  5  9 |  2  6  5
//   each tile      3  4  8 |  1  6 15 |  2  8 13
//   sum before     0       |  8       | 23
//   output         3  4  8 |  9 14 23 | 25 31 36
//
// The same method works for the lanes of a warp, the warps of a block, and the blocks of a grid.
// The steps differ mainly in how a tile finds the sum of the tiles before it.
//
// The rule: a block may wait only for a block that is already running.

#include <cuda_runtime.h>

#include <cstddef>
#include <cuda/atomic>

#include "helper_cuda.h"

constexpr int kWarpSize = 32;
constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarpSize;

// ---- Step 1: one block scans one tile after another, with one element for each thread ----

// This is the Kogge-Stone scan. In each round, every thread adds the sum that lies `distance`
// places before its own, and the distance then doubles. After the round with distance d, each
// thread has the sum of the 2 * d elements that end at its own, or of fewer near the start of
// the tile.
//
// In all the steps, sums wrap around at 2^32, and `out` may be the same array as `in`.
__global__ void simpleKernel(const unsigned* in, unsigned* out, std::size_t count) {
  __shared__ unsigned sums[kThreads];
  unsigned before = 0;  // The sum of all the earlier tiles.
  for (std::size_t first = 0; first < count; first += kThreads) {
    const std::size_t i = first + threadIdx.x;
    sums[threadIdx.x] = i < count ? in[i] : 0;
    __syncthreads();
    for (int distance = 1; distance < kThreads; distance *= 2) {
      const unsigned earlier = threadIdx.x >= distance ? sums[threadIdx.x - distance] : 0;
      __syncthreads();  // Every thread has read the last round's sum before any overwrites it.
      sums[threadIdx.x] += earlier;
      __syncthreads();
    }
    if (i < count) out[i] = before + sums[threadIdx.x];
    before += sums[kThreads - 1];
    __syncthreads();  // All threads have read this tile before the next one overwrites it.
  }
}

void scanSimply(const unsigned* in, unsigned* out, std::size_t count, cudaStream_t stream) {
  simpleKernel<<<1, kThreads, 0, stream>>>(in, out, count);
  getLastCudaError("simpleKernel");
}

// ---- Step 2: still one block, with the tile in registers ----

// This step applies three ideas from reduction at once: shuffles in place of shared memory, many
// elements for each thread (thread coarsening), and vectorized loads. The later steps all use the
// Tile that is defined here.

// Step 1's scan, across the lanes of a warp. __shfl_up_sync returns the `value` of the lane that is
// `distance` places earlier.
__device__ unsigned warpScan(unsigned value) {
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(~0U, value, distance);
    if (threadIdx.x % kWarpSize >= distance) value += earlier;
  }
  return value;
}

// __shfl_sync gives every lane the value of the lane that you name. After warpScan, lane 31 has the
// sum of the whole warp.
__device__ unsigned ofLastLane(unsigned value) { return __shfl_sync(~0U, value, kWarpSize - 1); }

// One block's tile of the data, held in registers. Each warp has a consecutive part of the tile,
// which it cuts into kRows pieces of 128 elements, called rows. In each row, a lane holds four
// neighbouring elements, so that all loads and stores are vectorized and coalesced. The input and
// the output must be aligned to 16 bytes.
class Tile {
 public:
  static constexpr int kRows = 16;
  static constexpr int kRowLength = 4 * kWarpSize;
  static constexpr int kLength = kWarps * kRows * kRowLength;

  // Loads the tile with the given number, and computes its sum. All threads of the block must call
  // this together, and they must pass a barrier before they construct another Tile.
  __device__ Tile(const unsigned* in, std::size_t count, std::size_t number)
      : first_(number * kLength +
               (threadIdx.x / kWarpSize * kRows * kRowLength + threadIdx.x % kWarpSize * 4)),
        count_(count),
        whole_((number + 1) * kLength <= count) {
    if (whole_) {
#pragma unroll
      for (int row = 0; row < kRows; ++row)
        rows_[row] = *reinterpret_cast<const uint4*>(in + start(row));
    } else {
      auto at = [=](std::size_t i) { return i < count ? in[i] : 0; };
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        rows_[row] = {at(start(row)), at(start(row) + 1), at(start(row) + 2), at(start(row) + 3)};
      }
    }

    // Each warp adds up its own elements, and the warps exchange these sums through shared memory.
    // __align__ is like alignas. The compiler reads this array 16 bytes at a time. If it were not
    // aligned, those loads would also touch neighbouring variables. racecheck, the tool of
    // compute-sanitizer that finds data races in shared memory, would then report one.
    __shared__ __align__(16) unsigned warpSums[kWarps];
    unsigned own = 0;
#pragma unroll
    for (const uint4 four : rows_) own += four.x + four.y + four.z + four.w;
    own = warpScan(own);
    if (threadIdx.x % kWarpSize == kWarpSize - 1) warpSums[threadIdx.x / kWarpSize] = own;
    __syncthreads();
    for (int warp = 0; warp < kWarps; ++warp) {
      if (warp == threadIdx.x / kWarpSize) beforeWarp_ = sum;
      sum += warpSums[warp];
    }
  }

  // Scans the tile and writes it out. `beforeTile` is the sum of all the earlier tiles.
  __device__ void store(unsigned* out, unsigned beforeTile) const {
    unsigned beforeRow = beforeTile + beforeWarp_;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const uint4 four = rows_[row];
      const unsigned inRow = warpScan(four.x + four.y + four.z + four.w);
      // The scan gives the last of this lane's four outputs. The other three follow by subtracting.
      const unsigned w = beforeRow + inRow, z = w - four.w, y = z - four.z, x = y - four.y;
      const std::size_t i = start(row);
      if (whole_) {
        *reinterpret_cast<uint4*>(out + i) = {x, y, z, w};
      } else {
        if (i < count_) out[i] = x;
        if (i + 1 < count_) out[i + 1] = y;
        if (i + 2 < count_) out[i + 2] = z;
        if (i + 3 < count_) out[i + 3] = w;
      }
      beforeRow += ofLastLane(inRow);
    }
  }

  unsigned sum = 0;  // The sum of the whole tile.

 private:
  __device__ std::size_t start(int row) const { return first_ + std::size_t{kRowLength} * row; }

  std::size_t first_, count_;  // This thread's first index, and the array's length.
  bool whole_;                 // Whether the whole tile lies inside the array.
  unsigned beforeWarp_ = 0;    // The sum of the earlier warps' parts of this tile.
  uint4 rows_[kRows];
};

constexpr std::size_t tilesIn(std::size_t count) {
  return (count + Tile::kLength - 1) / Tile::kLength;
}

__global__ void oneBlockKernel(const unsigned* in, unsigned* out, std::size_t count) {
  unsigned before = 0;
  for (std::size_t number = 0; number * Tile::kLength < count; ++number) {
    const Tile tile(in, count, number);
    tile.store(out, before);
    before += tile.sum;
    __syncthreads();
  }
}

void scanInOneBlock(const unsigned* in, unsigned* out, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  checkRequirement(samples::areAlignedTo(16, in, out), "arrays that are aligned to 16 bytes");
  oneBlockKernel<<<1, kThreads, 0, stream>>>(in, out, count);
  getLastCudaError("oneBlockKernel");
}

// ---- Step 3: three launches. Add up each tile, scan those sums, and scan each tile ----

__global__ void sumTilesKernel(const unsigned* in, unsigned* sums, std::size_t count) {
  const Tile tile(in, count, blockIdx.x);
  if (threadIdx.x == 0) sums[blockIdx.x] = tile.sum;
}

__global__ void scanTilesKernel(const unsigned* in, unsigned* out, std::size_t count,
                                const unsigned* sums) {
  Tile(in, count, blockIdx.x).store(out, blockIdx.x == 0 ? 0 : sums[blockIdx.x - 1]);
}

// This method is called reduce-then-scan. It reads the input twice, so it moves 1.5 times as many
// bytes as necessary. `sums` needs one element for each tile, and no other call may use it at the
// same time.
void scanInThreeLaunches(const unsigned* in, unsigned* out, std::size_t count, unsigned* sums,
                         std::size_t sumCount, cudaStream_t stream) {
  if (count == 0) return;
  checkRequirement(samples::areAlignedTo(16, in, out, sums), "arrays that are aligned to 16 bytes");
  checkRequirement(sumCount >= tilesIn(count), "tilesIn(count) elements in sums");
  sumTilesKernel<<<tilesIn(count), kThreads, 0, stream>>>(in, sums, count);
  getLastCudaError("sumTilesKernel");
  scanInOneBlock(sums, sums, tilesIn(count), stream);
  scanTilesKernel<<<tilesIn(count), kThreads, 0, stream>>>(in, out, count, sums);
  getLastCudaError("scanTilesKernel");
}

// ---- Step 4: one pass, in which each block reads the sums that earlier blocks publish ----

// This is decoupled look-back, from Merrill and Garland, "Single-pass Parallel Prefix Scan with
// Decoupled Look-back" (2016). A block publishes its tile's own sum in global memory as soon as it
// knows it. It then goes backwards through the earlier tiles and adds up what they have published.
// It can stop at the first tile that already knows its "sum so far": the sum of everything up to
// that tile's end. The paper calls these two sums the aggregate and the inclusive prefix.

// A tile's status says what it has published: nothing, its own sum, or its sum so far. That flag is
// in the upper 32 bits, and the sum is in the lower 32. One atomic access reads or writes both, so
// no reader can see a new flag with an old sum. This is why memory_order_relaxed is enough: it
// makes an access atomic, but unlike release and acquire, it does not order any other access.
using Status = unsigned long long;
using SharedStatus = cuda::atomic_ref<Status, cuda::thread_scope_device>;
constexpr Status kNothing = 0, kOwnSum = Status{1} << 32, kSumSoFar = Status{2} << 32;

// Returns the sum of all the tiles before tile `number`. One whole warp calls this. Each lane waits
// for the status of one earlier tile, so the warp examines 32 tiles at a time, with the nearest in
// lane 0. It goes further back until it finds a sum so far. A lane that goes back beyond tile 0
// takes 0 as its sum so far.
__device__ unsigned lookBack(Status* statuses, int number, unsigned ownSum) {
  const int lane = threadIdx.x % kWarpSize;
  if (lane == 0) SharedStatus(statuses[number]).store(kOwnSum | ownSum, cuda::memory_order_relaxed);
  unsigned before = 0;
  unsigned complete = 0;  // A bit for each lane that has found a sum so far.
  for (int other = number - 1 - lane; complete == 0; other -= kWarpSize) {
    Status status = other < 0 ? kSumSoFar : kNothing;
    while (status == kNothing)
      status = SharedStatus(statuses[other]).load(cuda::memory_order_relaxed);
    // A ballot collects one bit from each lane, and gives all 32 bits to every lane. __ffs returns
    // the position of the lowest set bit, counting from 1. So the warp adds the sums of the lanes
    // up to and including the first one with a sum so far.
    complete = __ballot_sync(~0U, status >= kSumSoFar);
    const bool counts = complete == 0 || lane < __ffs(complete);
    before += ofLastLane(warpScan(counts ? static_cast<unsigned>(status) : 0));
  }
  if (lane == 0) {
    SharedStatus(statuses[number]).store(kSumSoFar | (before + ownSum), cuda::memory_order_relaxed);
  }
  return before;
}

// This is for step 5. While a block looks back, it loads no input, so memory bandwidth goes unused.
// The block therefore first prefetches a later tile: it asks the L2 cache to load that tile, and
// does not wait for it. The block that scans that tile later finds it in the cache. One prefetch
// fetches a cache line of 128 bytes.
__device__ void prefetchTile(const unsigned* in, std::size_t count, std::size_t number) {
  constexpr int kInALine = 128 / sizeof(unsigned);
  for (int i = threadIdx.x * kInALine; i < Tile::kLength; i += kThreads * kInALine) {
    const std::size_t index = number * Tile::kLength + i;
    if (index >= count) return;
    // asm inserts one instruction of PTX, the assembly language of CUDA, and volatile stops the
    // compiler from removing it. %0 stands for the operand after the colons, and "l" says that it
    // has 64 bits. __cvta_generic_to_global converts a C++ pointer to an address in global memory.
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(in + index)));
  }
}

// The 3 in __launch_bounds__ asks the compiler to limit the registers, so that three blocks fit on
// an SM. Some of them can then load while others wait.
__global__ void __launch_bounds__(kThreads, 3)
    onePassKernel(const unsigned* in, unsigned* out, std::size_t count, Status* started,
                  Status* statuses, int tilesAhead) {
  // CUDA may start blocks in any order. If blockIdx chose the tile, a block could wait forever for
  // one that has no room to start: a deadlock. So each block takes its tile's number from a counter
  // when it starts (atomicAdd returns the old count). Every earlier tile then belongs to a block
  // that has already started, and every block publishes its own sum before it waits.
  __shared__ unsigned number, before;
  if (threadIdx.x == 0) number = atomicAdd(started, 1);
  __syncthreads();

  const Tile tile(in, count, number);
  if (tilesAhead > 0) prefetchTile(in, count, number + tilesAhead);
  if (threadIdx.x < kWarpSize) {
    const unsigned sum = lookBack(statuses, number, tile.sum);
    if (threadIdx.x == 0) before = sum;
  }
  __syncthreads();
  tile.store(out, before);
}

// `scratch` needs one Status for each tile and one more for the counter, and no other call may use
// it at the same time. `tilesAhead` is how far ahead to prefetch: 0 for step 4, which does not.
void scanInOnePass(const unsigned* in, unsigned* out, std::size_t count, Status* scratch,
                   std::size_t scratchCount, int tilesAhead, cudaStream_t stream) {
  if (count == 0) return;
  checkRequirement(samples::areAlignedTo(16, in, out), "arrays that are aligned to 16 bytes");
  checkRequirement(scratchCount > tilesIn(count), "tilesIn(count) + 1 words of scratch");
  checkCudaErrors(cudaMemsetAsync(scratch, 0, (tilesIn(count) + 1) * sizeof(Status), stream));
  onePassKernel<<<tilesIn(count), kThreads, 0, stream>>>(in, out, count, scratch, scratch + 1,
                                                         tilesAhead);
  getLastCudaError("onePassKernel");
}

// ---- Step 5: the same kernel, with a prefetch into the L2 cache ----

// Pass this to scanInOnePass as `tilesAhead`. The distance is a sixth of the L2 cache's size. That
// is far enough ahead for the data to arrive in time, and near enough for it still to be in the
// cache when it is needed.
int tilesToPrefetch(int device) {
  return samples::deviceAttribute(cudaDevAttrL2CacheSize, device) / 6 /
         (Tile::kLength * sizeof(unsigned));
}

// ---- Checking and timing ----

#include <climits>
#include <cub/device/device_scan.cuh>

#include "helper_bench.h"

using namespace samples;

// The inputs are the differences of a random series, so their scan is that series, exactly.
struct Differences {
  SeededValues series;
  __host__ __device__ unsigned operator()(std::size_t i) const {
    return series.bits(i) - (i == 0 ? 0 : series.bits(i - 1));
  }
};

static void compareForms(Bench& bench, std::size_t count) {
  requireMemory(0, 2 * count * sizeof(unsigned));
  bench.section("The running sum of " + formatQuantity(count, "32-bit integer"));
  const std::size_t tiles = tilesIn(count);
  const DeviceArray<unsigned> in(count), out(count), sums(tiles);
  const DeviceArray<Status> scratch(tiles + 1);
  const Stream stream;
  const Differences inputs{{bench.options.seed, 0}};
  fillDevice(in.get(), count, inputs);

  auto problemOf = [&](std::size_t length) {
    auto expected = [inputs](std::size_t i) { return inputs.series.bits(i); };
    const Problem problem{{2 * length * sizeof(unsigned)},
                          {deviceOutput(out.get(), length, expected)}};
    return problem.in(stream).poisoning(sums.get(), tiles);
  };
  // One block uses only one SM, so its two steps get less data.
  auto onLess = [&](int number, const char* name, const char* how, std::size_t most, auto* scan) {
    const std::size_t length = std::min(count, most);
    const std::string label = how + (", on " + formatBytes(length * sizeof(unsigned)));
    auto run = [&, length, scan] { scan(in, out, length, stream); };
    return step(number, name, label, run).on(problemOf(length)).byRate().alone();
  };
  constexpr std::size_t kFew = 1 << 22, kFewer = 1'000'003;
  if (kFew < count) {
    bench.verify("one_block", problemOf(kFewer).named("_tail"),
                 [&] { scanInOneBlock(in, out, kFewer, stream); });
  }

  auto withCub = [&](void* memory, std::size_t& bytes) {
    checkCudaErrors(cub::DeviceScan::InclusiveSum(memory, bytes, in.get(), out.get(),
                                                  static_cast<int>(count), stream));
  };
  const Problem problem = problemOf(count);
  auto inThreeLaunches = [&] { scanInThreeLaunches(in, out, count, sums, tiles, stream); };
  auto inOnePass = [&](int ahead) {
    return [&, ahead] { scanInOnePass(in, out, count, scratch, tiles + 1, ahead, stream); };
  };
  bench.compare(
      problem, {onLess(1, "simple", "one block", kFewer, scanSimply),
                onLess(2, "one_block", "in registers", kFew, scanInOneBlock),
                step(3, "three_launches", "three launches: reduce, then scan", inThreeLaunches),
                step(4, "look_back", "one pass, decoupled look-back", inOnePass(0)),
                step(5, "tuned", "one pass, prefetching", inOnePass(tilesToPrefetch(bench.device))),
                cubForm("cub::DeviceScan", problem, withCub),
                copyLimit(problem, out.get(), in.get(), count, inputs, "copy the input")});
}

int main(int argc, char** argv) {
  // The limit is that of CUB in CUDA 12.2.
  Options options("scan", "How does a running sum go parallel?",
                  {"Integers", 50'000'017, std::size_t{1} << 28, INT_MAX});
  options.parseOrExit(argc, argv);

  Bench bench(options);
  compareForms(bench, options.size);
  return bench.finish();
}
