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
// Every kernel here divides two vectors by the square root of their dot product, in two passes with
// a grid-wide sync between them. vectors.cuh has the arithmetic.
//
// The rule: a barrier has a count. When that many threads have arrived, a phase ends: the waiters
// wake and it starts over. A missing arrival hangs the block; too low a count lets it through
// early.

#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <cuda/barrier>

#include "helper_cuda.h"
#include "on_chip_cache.cuh"
#include "ring_shape.h"
#include "vectors.cuh"

using Barrier = cuda::barrier<cuda::thread_scope_block>;

// No constructor runs for a __shared__ object, and nvcc warns of that. init() does its job.
#pragma nv_diag_suppress static_var_with_dynamic_init

// ---- Step 1: __syncthreads. The block idles while one warp works out the scale ----

__global__ void normalizePlainly(Vectors vectors) {
  __shared__ float scale;
  shareSums(dotOfFloats(vectors), vectors.blockSums);
  storeScale(vectors.blockSums, scale);
  __syncthreads();
  scaleFloats(vectors, scale);
}

// ---- Step 2: arrive, load the first elements, which need no scale, and only then wait ----

__global__ void normalizeSimply(Vectors vectors) {
  __shared__ Barrier scaleReady;
  __shared__ float scale;
  if (threadIdx.x == 0) init(&scaleReady, blockDim.x);
  __syncthreads();  // Nobody may touch the barrier before it exists.

  shareSums(dotOfFloats(vectors), vectors.blockSums);
  storeScale(vectors.blockSums, scale);

  // Arriving publishes this thread's writes so far. The token names the phase that it arrived in.
  Barrier::arrival_token token = scaleReady.arrive();
  const std::size_t first = blockIdx.x * blockDim.x + threadIdx.x;
  const float a = first < vectors.count ? vectors.a[first] : 0;
  const float b = first < vectors.count ? vectors.b[first] : 0;
  scaleReady.wait(cuda::std::move(token));  // Only now is `scale` safe to read.

  if (first >= vectors.count) return;
  vectors.a[first] = a * scale;
  vectors.b[first] = b * scale;
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  if (threads < vectors.count) scaleFloats(vectors.from(threads), scale);
}

// ---- Step 3: step 1, tuned with no cuda::barrier. This is what the ring has to beat ----

// Loads are 16 bytes wide, and pass 2 runs backwards, so that it starts on what is still in the L2.
__global__ void normalizeWidely(Vectors vectors) {
  __shared__ float scale;
  float4* a = vectors.quadsOfA();
  float4* b = vectors.quadsOfB();
  const std::size_t first = blockIdx.x * blockDim.x + threadIdx.x;
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;

  double sum = dotOfFloats(vectors.leftover());
  std::size_t i = first;
  for (; i < vectors.quads(); i += threads) sum += dot(a[i], b[i]);
  shareSums(sum, vectors.blockSums);
  storeScale(vectors.blockSums, scale);
  __syncthreads();

  while (i != first) {
    i -= threads;
    const float4 fromA = a[i];
    const float4 fromB = b[i];
    a[i] = times(fromA, scale);
    b[i] = times(fromB, scale);
  }
  scaleFloats(vectors.leftover(), scale);
}

// ---- Step 4: a ring of slots in shared memory, between a producer warp and the consumers ----

// The ring knows nothing of what its slots hold, so it can be lifted out as it is. Each thread has
// a copy. For every use of a slot, the producer warp calls awaitEmpty (except for the first use),
// copy and markFull; and every consumer calls awaitFull, reads, and calls markEmpty.
// Blocks have one dimension, the producer is one whole warp, and kSlots is at most 32.
template <int kSlots>
class Ring {
 public:
  // The whole block calls this, once in a kernel.
  __device__ explicit Ring(int consumers) {
    __shared__ Barrier full[kSlots];   // The producer has arrived, and its copies have landed.
    __shared__ Barrier empty[kSlots];  // Every consumer has finished reading.
    if (threadIdx.x < kSlots) {
      init(&full[threadIdx.x], 32);  // Every thread of the producer warp arrives.
      init(&empty[threadIdx.x], consumers);
    }
    __syncthreads();
    full_ = full;
    empty_ = empty;
  }

  __device__ void awaitEmpty(int slot) { await(empty_, slot); }

  // From global to shared memory. Both addresses and the size must be multiples of 16.
  __device__ void copy(int slot, void* to, const void* from, unsigned bytes) {
    const auto warp =
        cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
    // From sm_90, one thread can have the hardware copy a whole tile: a bulk copy. expect_tx tells
    // the barrier how many bytes to wait for. The #else branch says the same in one call.
    //
    // It is spelled out so that it addresses this block's own shared memory. Before
    // CCCL 3.2, memcpy_async addresses a cluster's, and on sm_120 that is a call into the driver.
    if (warp.thread_rank() != 0) return;
    auto shared = [](void* pointer) { return unsigned(__cvta_generic_to_shared(pointer)); };
    cuda::device::barrier_expect_tx(full_[slot], bytes);
    asm volatile(
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        :
        : "r"(shared(to)), "l"(__cvta_generic_to_global(from)), "r"(bytes),
          "r"(shared(cuda::device::barrier_native_handle(full_[slot])))
        : "memory");
#else
    cuda::memcpy_async(warp, to, from, cuda::aligned_size_t<16>(bytes), full_[slot]);
#endif
  }

  // The copies hold the phase open until they land, but they do not arrive.
  __device__ void markFull(int slot) { (void)full_[slot].arrive(); }

  __device__ void awaitFull(int slot) { await(full_, slot); }

  __device__ void markEmpty(int slot) {
#if __CUDA_ARCH__ >= 900
    // A bulk copy reaches shared memory by another path, the async proxy. The barrier alone would
    // not keep the next one behind this thread's reads.
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
    (void)empty_[slot].arrive();
  }

 private:
  // A thread that waits without arriving has no token, so it names the phase by its parity, which
  // flips with each use of the slot. It waits on `full` or on `empty`, never both: one bit a slot.
  __device__ void await(Barrier* barriers, int slot) {
    barriers[slot].wait_parity((parities_ >> slot & 1) != 0);
    parities_ ^= 1U << slot;
  }

  Barrier* full_;
  Barrier* empty_;
  unsigned parities_ = 0;
};

// A tile is a run of quads from both vectors. Tiles are dealt to the blocks in turn, and a block's
// tile t passes through slot t % slots.
struct Tile {
  int slot;
  int quads;         // Only the last tile of the vectors can be short.
  bool staysInRing;  // Between the passes: in pass 1, no later tile needs its slot.
  float4 *globalA, *globalB, *sharedA, *sharedB;
};

// Shared memory whose size the launch gives.
extern __shared__ __align__(128) float4 dynamicShared[];  // Bulk copies are fastest so aligned.

constexpr int kRingThreads = kConsumers + kWarpSize;  // The last warp is the producer.

struct Passes {
  Vectors vectors;
  RingShape shape;
  Ring<kMostSlots> ring{kConsumers};
  int tiles =
      ((vectors.quads() + shape.tileQuads - 1) / shape.tileQuads + gridDim.x - 1 - blockIdx.x) /
      gridDim.x;

  __device__ Tile tile(int t) const {
    const std::size_t first = (std::size_t{gridDim.x} * t + blockIdx.x) * shape.tileQuads;
    const int slot = t % shape.slots;
    float4* shared = dynamicShared + std::size_t{2} * slot * shape.tileQuads;
    return {slot,
            static_cast<int>(min(vectors.quads() - first, std::size_t(shape.tileQuads))),
            t + shape.slots >= tiles,
            vectors.quadsOfA() + first,
            vectors.quadsOfB() + first,
            shared,
            shared + shape.tileQuads};
  }

  __device__ void fill(Tile tile, bool slotInUse) {
    if (slotInUse) ring.awaitEmpty(tile.slot);
    ring.copy(tile.slot, tile.sharedA, tile.globalA, tile.quads * sizeof(float4));
    ring.copy(tile.slot, tile.sharedB, tile.globalB, tile.quads * sizeof(float4));
    ring.markFull(tile.slot);
  }

  // Pass 1, forwards. The last tiles are not released: they stay in the ring for pass 2.
  __device__ void produceForDot() {
    for (int t = 0; t < tiles; ++t) fill(tile(t), t >= shape.slots);
  }

  __device__ double consumeForDot() {
    double sum = dotOfFloats(vectors.leftover());
    for (int t = 0; t < tiles; ++t) {
      const Tile next = tile(t);
      ring.awaitFull(next.slot);
      for (int i = threadIdx.x; i < next.quads; i += kConsumers) {
        sum += dot(next.sharedA[i], next.sharedB[i]);
      }
      if (!next.staysInRing) ring.markEmpty(next.slot);
    }
    return sum;
  }

  // Pass 2, backwards: first the tiles still in the ring, then those most likely to be in the L2.
  __device__ void produceForScaling() {
    for (int t = tiles - shape.slots - 1; t >= 0; --t) fill(tile(t), true);
  }

  __device__ void consumeForScaling(float scale) {
    for (int t = tiles - 1; t >= 0; --t) {
      const Tile next = tile(t);
      if (!next.staysInRing) ring.awaitFull(next.slot);
      for (int i = threadIdx.x; i < next.quads; i += kConsumers) {
        next.globalA[i] = times(next.sharedA[i], scale);
        next.globalB[i] = times(next.sharedB[i], scale);
      }
      if (t >= shape.slots) ring.markEmpty(next.slot);  // For tile t - slots, if there is one.
    }
    scaleFloats(vectors.leftover(), scale);
  }
};

__global__ void __launch_bounds__(kRingThreads, 1)
    normalizeWithRing(Vectors vectors, RingShape shape) {
  Passes passes{vectors, shape};
  const bool isProducer = threadIdx.x >= kConsumers;
  if (isProducer) passes.produceForDot();
  shareSums(isProducer ? 0 : passes.consumeForDot(), vectors.blockSums);
  if (isProducer) {
    passes.produceForScaling();
  } else {
    passes.consumeForScaling(scaleFromSums(vectors.blockSums));
  }
}

// ---- Step 5: keep the start of the vectors on chip between the passes (on_chip_cache.cuh) ----

__global__ void __launch_bounds__(kRingThreads, 1)
    normalizeWithRingAndCache(Vectors vectors, RingShape shape) {
  OnChipCache cache(vectors, shape, dynamicShared);
  Passes passes{cache.rest(), shape};
  const bool isProducer = threadIdx.x >= kConsumers;
  double sum = 0;
  if (isProducer) {
    passes.produceForDot();
  } else {
    sum += cache.loadForDot();
    sum += passes.consumeForDot();
  }
  shareSums(sum, vectors.blockSums);
  if (isProducer) {
    passes.produceForScaling();
  } else {
    const float scale = scaleFromSums(vectors.blockSums);
    passes.consumeForScaling(scale);
    cache.storeScaled(scale);
  }
}

// ---- Launching ----

// A grid sync works only if all blocks are resident together. A cooperative launch guarantees it,
// and refuses a grid that is larger than the occupancy calls allow. Plan once, and launch often.
struct Plan {
  void* kernel;
  int blocks = 0;
  int threads = 0;
  RingShape shape = {};  // No slots, for a kernel without a ring.
};

Plan planFullOccupancy(void (*kernel)(Vectors)) {
  Plan plan{reinterpret_cast<void*>(kernel)};
  checkCudaErrors(cudaOccupancyMaxPotentialBlockSize(&plan.blocks, &plan.threads, kernel));
  return plan;
}

// One block on each multiprocessor, so that it can have all of the shared memory.
Plan planRing(void (*kernel)(Vectors, RingShape), RingShape (*shapeFor)(std::size_t), int device) {
  cudaFuncAttributes attributes{};
  checkCudaErrors(cudaFuncGetAttributes(&attributes, kernel));
  const int limit = samples::deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  const RingShape shape = shapeFor(limit - attributes.sharedSizeBytes);
  // More than 48 KiB has to be asked for.
  checkCudaErrors(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.bytes()));
  int resident = 0;
  checkCudaErrors(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kRingThreads,
                                                                shape.bytes()));
  if (resident == 0) samples::fail("the ring kernel does not fit on a multiprocessor");
  const int blocks = samples::deviceAttribute(cudaDevAttrMultiProcessorCount, device);
  return {reinterpret_cast<void*>(kernel), blocks, kRingThreads, shape};
}

void normalize(Plan plan, Vectors vectors, cudaStream_t stream) {
  void* arguments[] = {&vectors, &plan.shape};  // A kernel takes as many as it has parameters.
  checkCudaErrors(cudaLaunchCooperativeKernel(plan.kernel, plan.blocks, plan.threads, arguments,
                                              plan.shape.bytes(), stream));
}

// ---- Checking and timing ----

#include "helper_bench.h"
#include "problem.cuh"

using namespace samples;

namespace {

void describeRing(Bench& bench, const Plan& plan) {
  // The copy is chosen when compiling, so ask which code was loaded, not which GPU this is.
  cudaFuncAttributes code{};
  checkCudaErrors(cudaFuncGetAttributes(&code, plan.kernel));
  bench.note("Beside the cache, the ring has " + formatQuantity(plan.shape.slots, "slot") + " of " +
             formatBytes(plan.shape.slotBytes()) + ". Code for compute_" +
             std::to_string(code.ptxVersion) + " fills it with " +
             kindOfCopy(code.ptxVersion, CUDART_VERSION) + ".");
}

void compareForms(Bench& bench, const Plan& cached, std::size_t count) {
  const Normalization data(bench, count);
  const Problem problem = data.problem();
  auto run = [&](Plan plan) {
    return [&data, plan] { normalize(plan, data.vectors, data.stream); };
  };
  Plan singleSlot = cached;
  singleSlot.shape.slots = 1;

  const auto [plain, simple, wide, bare, ring, oneSlot, copy] = bench.timeInTurn({
      {"plain", "__syncthreads only", problem, run(planFullOccupancy(normalizePlainly))},
      {"simple", "work between arrive and wait", problem, run(planFullOccupancy(normalizeSimply))},
      {"wide", "__syncthreads, float4, backwards", problem,
       run(planFullOccupancy(normalizeWidely))},
      {"bare_ring", "producer warp and a ring", problem,
       run(planRing(normalizeWithRing, largestRing, bench.device))},
      {"ring", "the ring and an on-chip cache", problem, run(cached)},
      {"one_slot", "one slot and the on-chip cache", problem, run(singleSlot)},
      {"copy", "limit: copy one vector", data.copyProblem(), [&] { data.copy(); }},
  });
  bench.ratio(ring, wide);
  bench.ratio(bare, wide);  // What the ring is worth.
  bench.ratio(ring, bare);  // What the cache is worth.
  bench.ratio(simple, plain);
  bench.ratio(ring, plain);
  bench.ratio(ring, oneSlot);
  bench.rateRatio(ring, copy);  // The copy moves a third of the bytes.
}

}  // namespace

int main(int argc, char** argv) {
  Options options("simpleAWBarrier", "What does splitting arrive from wait buy?", kSizeOption);
  options.parseOrExit(argc, argv);

  Bench bench(options);
  requireFeature(cudaDevAttrCooperativeLaunch, bench.device, "cooperative launch");
  if (deviceAttribute(cudaDevAttrComputeCapabilityMajor, bench.device) < 7) {
    waive("this device does not support cuda::barrier, which needs compute capability 7.0");
  }
  requireMemory(0, 2 * options.size * sizeof(float));

  const Plan cached = planRing(normalizeWithRingAndCache, ringAndCache, bench.device);
  describeRing(bench, cached);
  for (const std::size_t count : sizesToRun(options)) compareForms(bench, cached, count);
  return bench.finish();
}
