// What does splitting arrive from wait buy?
//
// __syncthreads() says "I am done" and "I need the others" at once. A cuda::barrier says them
// apart: a thread can work between the two, or arrive and never wait, or wait and never arrive.
// That lets one warp load while the others compute:
//
//                     waits on empty[s], copies, arrives on full[s]
//   producer warp  ------------------------------------------------->  +--------+--------+---
//                                                                      | slot 0 | slot 1 | ...
//   consumer warps <-------------------------------------------------  +--------+--------+---
//                     wait on full[s], compute, arrive on empty[s]
//
// Both kernels here divide two vectors by the square root of their dot product, in two passes with
// a grid-wide sync between them.
//
// The rule: a barrier has a count. When that many threads have arrived, a phase ends: the waiters
// wake and it starts over. A missing arrival hangs the block; too low a count lets it through
// early.

#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <cuda/barrier>
#include <string>

#include "helper_cuda.h"
#include "helper_grid.cuh"
#include "helper_options.h"
#include "helper_report.h"
#include "on_chip_cache.cuh"
#include "plain_kernel.cuh"
#include "problem.cuh"
#include "reduction.cuh"
#include "ring_shape.h"

using namespace samples;
namespace cg = cooperative_groups;

using Barrier = cuda::barrier<cuda::thread_scope_block>;

// No constructor runs for a __shared__ object, and nvcc warns of that. init() does its job.
#pragma nv_diag_suppress static_var_with_dynamic_init

// The simple form. After the grid sync, one warp works out the scale for its block. The others
// spend that time loading their first elements, which do not depend on it.
__global__ void normalizeSimply(Vectors vectors) {
  __shared__ Barrier scaleReady;
  __shared__ float scale;
  if (threadIdx.x == 0) init(&scaleReady, blockDim.x);
  __syncthreads();  // Nobody may touch the barrier before it exists.

  publishBlockSum(gridStrideDot(vectors), vectors.blockSums);
  cg::this_grid().sync();
  if (threadIdx.x < kWarpSize) {
    const float warpResult = scaleFromBlockSums(vectors.blockSums);
    if (threadIdx.x == 0) scale = warpResult;
  }

  // Arriving publishes this thread's writes so far. The token names the phase that it arrived in.
  Barrier::arrival_token token = scaleReady.arrive();
  const std::size_t first = threadInGrid();
  const float a = first < vectors.count ? vectors.a[first] : 0;
  const float b = first < vectors.count ? vectors.b[first] : 0;
  scaleReady.wait(cuda::std::move(token));  // Only now is `scale` safe to read.

  if (first >= vectors.count) return;
  vectors.a[first] = a * scale;
  vectors.b[first] = b * scale;
  gridStrideScale(vectors, first + threadsInGrid(), scale);
}

// The tuned form. A tile is a run of float4s ("quads") from both vectors. Tiles are dealt to the
// blocks in turn, and a block's tile t passes through slot t % slots of its ring.
constexpr int kRingThreads = kConsumers + kWarpSize;  // The last warp is the producer.

struct Tile {
  int slot;
  int quads;         // Only the last tile of the vectors can be short.
  bool staysInRing;  // Between the passes: in pass 1, no later tile needs its slot.
  float4 *globalA, *globalB, *sharedA, *sharedB;
};

// One thread's view of its block's ring.
struct Ring {
  Vectors vectors;
  RingShape shape;
  float4* storage;
  Barrier* full;   // Completes when the producer has arrived and its copies have landed.
  Barrier* empty;  // Completes when every consumer has finished reading the slot.
  int tiles = tileCount();
  unsigned parities = 0;

  __device__ int tileCount() const {
    const std::size_t inGrid = divideRoundingUp(vectors.count / 4, shape.tileQuads);
    return (inGrid + gridDim.x - 1 - blockIdx.x) / gridDim.x;
  }

  __device__ Tile tile(int t) const {
    const std::size_t first = (std::size_t{gridDim.x} * t + blockIdx.x) * shape.tileQuads;
    const int slot = t % shape.slots;
    float4* shared = storage + std::size_t{2} * slot * shape.tileQuads;
    return {slot,
            static_cast<int>(min(vectors.count / 4 - first, std::size_t(shape.tileQuads))),
            t + shape.slots >= tiles,
            reinterpret_cast<float4*>(vectors.a) + first,
            reinterpret_cast<float4*>(vectors.b) + first,
            shared,
            shared + shape.tileQuads};
  }

  // A thread that waits without arriving has no token, so it names the phase by its parity, which
  // flips with each use of the slot. A thread waits on `full` or on `empty`, never both, so it
  // needs one bit a slot.
  __device__ void await(Barrier* barriers, int slot) {
    barriers[slot].wait_parity((parities >> slot & 1) != 0);
    parities ^= 1U << slot;
  }
};

// The whole producer warp calls this, with the same arguments.
__device__ void fill(Ring& ring, int t, bool slotInUse) {
  const auto warp = cg::tiled_partition<kWarpSize>(cg::this_thread_block());
  const Tile tile = ring.tile(t);
  if (slotInUse) ring.await(ring.empty, tile.slot);
  // This type promises that both addresses and the size are multiples of 16. It is what selects
  // the bulk copy on sm_90; a plain size would compile to a slower path.
  const cuda::aligned_size_t<16> bytes(tile.quads * sizeof(float4));
  cuda::memcpy_async(warp, tile.sharedA, tile.globalA, bytes, ring.full[tile.slot]);
  cuda::memcpy_async(warp, tile.sharedB, tile.globalB, bytes, ring.full[tile.slot]);
  (void)ring.full[tile.slot].arrive();  // The copies hold the phase open, but do not arrive.
}

// Pass 1, forwards. The last `slots` tiles are not released: they stay on chip for pass 2.
__device__ double consumeForDot(Ring& ring) {
  double sum = 0;
  for (int t = 0; t < ring.tiles; ++t) {
    const Tile tile = ring.tile(t);
    ring.await(ring.full, tile.slot);
    for (int i = threadIdx.x; i < tile.quads; i += kConsumers) {
      sum += dot(tile.sharedA[i], tile.sharedB[i]);
    }
    if (!tile.staysInRing) (void)ring.empty[tile.slot].arrive();
  }
  return sum;
}

// Pass 2, backwards: first the tiles still in the ring, then those most likely to be in the L2.
__device__ void consumeForScaling(Ring& ring, float scale) {
  for (int t = ring.tiles - 1; t >= 0; --t) {
    const Tile tile = ring.tile(t);
    if (!tile.staysInRing) ring.await(ring.full, tile.slot);
    for (int i = threadIdx.x; i < tile.quads; i += kConsumers) {
      tile.globalA[i] = times(tile.sharedA[i], scale);
      tile.globalB[i] = times(tile.sharedB[i], scale);
    }
    // The producer refills this slot with tile t - slots, if there is one.
    if (t >= ring.shape.slots) (void)ring.empty[tile.slot].arrive();
  }
}

__global__ void __launch_bounds__(kRingThreads, 1)
    normalizeWithRing(Vectors vectors, RingShape shape) {
  extern __shared__ __align__(128) float4 storage[];  // Bulk copies are fastest so aligned.
  __shared__ Barrier full[RingShape::kMostSlots];
  __shared__ Barrier empty[RingShape::kMostSlots];
  if (threadIdx.x < shape.slots) {
    init(&full[threadIdx.x], kWarpSize);    // Every thread of the producer warp arrives.
    init(&empty[threadIdx.x], kConsumers);  // Every consumer arrives.
  }
  __syncthreads();

  OnChipCache cache(vectors, shape, storage);  // Optional tuning: takes the start of the vectors.
  Ring ring{cache.rest(), shape, storage, full, empty};
  const bool isProducer = threadIdx.x >= kConsumers;
  // Up to three floats are left over, too few for an aligned copy. One thread takes each.
  const std::size_t leftover = vectors.count / 4 * 4 + threadInGrid();

  double sum = leftover < vectors.count ? vectors.a[leftover] * vectors.b[leftover] : 0;
  if (isProducer) {
    for (int t = 0; t < ring.tiles; ++t) fill(ring, t, t >= shape.slots);
  } else {
    sum += cache.loadForDot();
    sum += consumeForDot(ring);
  }
  publishBlockSum(sum, vectors.blockSums);
  cg::this_grid().sync();

  if (isProducer) {
    for (int t = ring.tiles - shape.slots - 1; t >= 0; --t) fill(ring, t, true);
  } else {
    const float scale = scaleFromBlockSums(vectors.blockSums);
    consumeForScaling(ring, scale);
    cache.storeScaled(scale);
    gridStrideScale(vectors, leftover, scale);  // Just those three floats.
  }
}

// A grid sync works only if all blocks are resident together. A cooperative launch guarantees it,
// and refuses a grid that is larger than the occupancy calls allow.
void runAtFullOccupancy(Problem& problem, void (*kernel)(Vectors), const std::string& name,
                        const std::string& label) {
  int blocks = 0;
  int threads = 0;
  checkCudaErrors(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel));
  void* arguments[] = {&problem.vectors};
  problem.measureVariant(name, label, [&](cudaStream_t stream) {
    // The cast is for CUDA 12.2, which warns without it.
    checkCudaErrors(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), blocks, threads,
                                                arguments, 0, stream));
  });
}

// One block on each multiprocessor, so that it can have all of the shared memory.
void runRing(Problem& problem, RingShape shape, const std::string& name, const std::string& label) {
  const std::size_t sharedBytes = shape.bytes();
  // More than 48 KiB has to be asked for.
  checkCudaErrors(cudaFuncSetAttribute(normalizeWithRing,
                                       cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes));
  int residentBlocks = 0;
  checkCudaErrors(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&residentBlocks, normalizeWithRing,
                                                                kRingThreads, sharedBytes));
  if (residentBlocks == 0) fail("the ring kernel does not fit on a multiprocessor");

  const int blocks = deviceAttribute(cudaDevAttrMultiProcessorCount, problem.device);
  void* arguments[] = {&problem.vectors, &shape};
  problem.measureVariant(name, label, [&](cudaStream_t stream) {
    checkCudaErrors(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(normalizeWithRing), blocks,
                                                kRingThreads, arguments, sharedBytes, stream));
  });
}

RingShape chooseRing(Report& report, int device) {
  cudaFuncAttributes kernel{};
  checkCudaErrors(cudaFuncGetAttributes(&kernel, normalizeWithRing));
  const std::size_t limit = deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  const RingShape shape = largestRing(limit - kernel.sharedSizeBytes);
  // The copy is chosen when compiling, so ask which code was loaded, not which GPU this is.
  report.note(describeRing(shape, kernel.ptxVersion, CUDART_VERSION));
  return shape;
}

void compareForms(Report& report, RingShape shape, std::size_t count) {
  Problem problem(report, count);
  runRing(problem, shape, "ring", "producer warp and a full ring");
  runRing(problem, {1, shape.tileQuads, shape.cacheRows}, "one_slot",
          "the same with a ring of one slot");
  runAtFullOccupancy(problem, normalizeSimply, "simple", "work between arrive and wait");
  runAtFullOccupancy(problem, normalizePlainly, "plain", "__syncthreads only");
  problem.measureCopy();

  problem.addRatio("simple", "plain");
  problem.addRatio("ring", "plain");     // The overlap, wide loads and data kept on chip.
  problem.addRatio("ring", "one_slot");  // What the other slots add.
  problem.addRatio("ring", "copy");
}

int main(int argc, char** argv) {
  Options options("simpleAWBarrier", "What does splitting arrive from wait buy?", kSizeOption);
  options.parseOrExit(argc, argv);

  Report report(options);
  const int device = report.openDevice();
  requireFeature(cudaDevAttrCooperativeLaunch, device, "cooperative launch");
  if (deviceAttribute(cudaDevAttrComputeCapabilityMajor, device) < 7) {
    waive("this device does not support cuda::barrier, which needs compute capability 7.0");
  }

  const RingShape shape = chooseRing(report, device);
  for (const std::size_t count : sizesToRun(options)) compareForms(report, shape, count);
  return report.finish();
}
