// How do you keep the tensor cores fed on a T4, an A100 or a GeForce card? Read tensorCoreGemm.cu
// first.
//
// WMMA loads a fragment from one address and a pitch, so the tile must be in plain rows. These
// steps use instructions of PTX, CUDA's assembly language, instead. For those, it is documented
// which lane holds which element:
//
//                 step 3: through registers                 ldmatrix               mma.sync
//   global memory -------------------------> swizzled tiles --------> fragments in --------> sums
//                 step 4: by cp.async        in shared memory         registers
//
// ldmatrix loads a fragment, and takes a separate address for each piece of 16 bytes. So the pieces
// can be swizzled, which means reordered to avoid bank conflicts. mma.sync multiplies the
// fragments. Steps 3 and 5 run on a T4, and step 4 needs compute capability 8.0.
//
// The rule: start each load long before its result is needed, and give every SM a part of the work.
//
// This file has the steps. Read each header when a step first uses it, and then read hopper.cu:
//
//   step 3   swizzle.cuh     the order of the pieces in a tile
//            fragments.cuh   ldmatrix, mma.sync and the epilogue
//   step 5   split_k.cuh     divides the sums among several blocks, and adds up their parts

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>

#include "fragments.cuh"
#include "helper_cuda.h"
#include "product.h"
#include "split_k.cuh"
#include "swizzle.cuh"

extern __shared__ Stage stages[];

// ---- Step 3: ldmatrix and mma.sync on swizzled tiles ----

// This is the loop of step 2, with the next tile waiting in registers. A swizzled tile needs no
// padding, so it can be twice as deep, which halves the number of barriers.

// A thread's part of the next tile: one piece of 16 bytes from each of 8 rows, which are 16 apart.
struct StagedPieces {
  int row = threadIdx.x / 8, depth = threadIdx.x % 8 * 8;
  uint4 pieces[8] = {};

  // In place of the rows beyond the matrix's edge, its last row is loaded again. Those affect only
  // sums that are outside C.
  __device__ void load(Product p, const half* matrix, int rows, int top, int start, int end) {
    const char* first = reinterpret_cast<const char*>(matrix + std::size_t(top) * p.inputPitch());
    const int column = start + depth < end ? start + depth : 0;
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      // An offset in bytes, of 32 bits, takes the fewest instructions. It cannot overflow, because
      // the rows of one tile cover less than 2^31 bytes of the matrix.
      const unsigned offset = 2 * (min(row + 16 * i, rows - 1 - top) * p.inputPitch() + column);
      pieces[i] = *reinterpret_cast<const uint4*>(first + offset);
    }
  }

  __device__ static unsigned maskOf(int count) { return count > 1 ? ~0U : count > 0 ? 0xFFFF : 0; }

  // The elements from `end` on become 0, as in step 2, so they add nothing to the sums.
  __device__ void store(SwizzledTile<kTile>& tile, int start, int end) {
    const int inside = end - (start + depth);
    if (start + kDepth > end) {
#pragma unroll
      for (uint4& piece : pieces) {
        piece = {piece.x & maskOf(inside), piece.y & maskOf(inside - 2),
                 piece.z & maskOf(inside - 4), piece.w & maskOf(inside - 6)};
      }
    }
    half* first = &tile.at(row, depth);
#pragma unroll
    for (std::size_t i = 0; i < 8; ++i)
      reinterpret_cast<uint4&>(first[16 * i * kDepth]) = pieces[i];
  }
};

// Adds the terms from `begin` up to `end` along k to the sums. It uses one stage of 32 KiB, so two
// blocks fit in a T4's SM, and one can multiply while the other stores its next tiles.
__device__ __forceinline__ void sumThroughRegisters(WarpSums& sums, Product p, int begin, int end) {
  StagedPieces nextA, nextB;
  nextA.load(p, p.a, p.m, blockTop(), begin, end);
  nextB.load(p, p.b, p.n, blockLeft(), begin, end);
  for (int start = begin; start < end; start += kDepth) {
    nextA.store(stages[0].a, start, end);
    nextB.store(stages[0].b, start, end);
    __syncthreads();
    nextA.load(p, p.a, p.m, blockTop(), start + kDepth, end);
    nextB.load(p, p.b, p.n, blockLeft(), start + kDepth, end);
#pragma unroll
    for (int depth = 0; depth < kDepth; depth += 8) addProducts(sums, stages[0], depth);
    __syncthreads();
  }
}

__global__ void __launch_bounds__(kThreads) ldmatrixKernel(Product p) {
  WarpSums sums = {};
  sumThroughRegisters(sums, p, 0, p.k);
  writeSums(sums, stages[0], p);
}

dim3 gridOf(Product p) { return dim3((p.n + kTile - 1) / kTile, (p.m + kTile - 1) / kTile); }

void multiplyWithLdmatrix(Product p, cudaStream_t stream) {
  if (!checkProduct(p)) return;
  if (p.k == 0) return clearResult(p, stream);  // The loads need an address inside each input.
  ldmatrixKernel<<<gridOf(p), kThreads, sizeof(Stage), stream>>>(p);
  getLastCudaError("ldmatrixKernel");
}

// ---- Step 4: a software pipeline with cp.async ----

// cp.async copies from global to shared memory, without a register and without waiting. So the
// loads can run further ahead. While a warp multiplies, its next fragments are on their way to
// registers, and the tiles for the next two stages are on their way to shared memory. This is
// called software pipelining. The GPUs that have cp.async also have an mma.sync for 16 along k.

constexpr int kStages = 3;
static_assert(kStages * sizeof(Stage) <= 99 << 10, "a GeForce card gives a block at most 99 KiB");

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800

// Starts writing a piece of 16 bytes. The first `bytes` of them are copied, and the rest become 0.
// .cg makes the copy bypass the L1 cache.
__device__ void startCopyingPiece(half& to, const char* from, int bytes) {
  const unsigned address = __cvta_generic_to_shared(&to);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(bytes)
               : "memory");
}

// Makes one group of the copies that this thread has started since the previous call.
__device__ void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until this thread's groups of copies have arrived, except for the newest kPending groups.
template <int kPending>
__device__ void awaitCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

// Starts copying 32 rows, which is a quarter of a tile. Eight neighbouring threads copy one row.
// The edges are treated as in step 3.
__device__ void startCopyingRows(SwizzledTile<kTile>& tile, Product p, const half* matrix, int rows,
                                 int top, int start, int end, int quarter) {
  const int depth = threadIdx.x % 8 * 8, inside = min(max(end - (start + depth), 0), 8);
  const half* first = matrix + std::size_t(top) * p.inputPitch() + (inside > 0 ? start + depth : 0);
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const int row = 32 * quarter + 16 * i + threadIdx.x / 8;
    const unsigned offset = min(row, rows - 1 - top) * p.inputPitch() * int{sizeof(half)};
    startCopyingPiece(tile.at(row, depth), reinterpret_cast<const char*>(first) + offset,
                      2 * inside);
  }
}

// A turn is one iteration of the loop along k. It covers kDepth elements, and uses stage number
// turn % kStages. Its copies are one group. The copies run kStages - 1 turns ahead, even beyond
// `end`, where they only write zeros. So the same number of groups is always pending, and the last
// turns need no code of their own.
__device__ __forceinline__ void sumInPipeline(WarpSums& sums, Product p, int begin, int end) {
  // A turn's copies are started in two batches, so that they are spread among the products.
  auto startCopying = [&](unsigned turn, int batch) {
    Stage& stage = stages[turn % kStages];
    const int start = begin + turn * kDepth;
#pragma unroll
    for (int quarter = 2 * batch; quarter < 2 * batch + 2; ++quarter) {
      startCopyingRows(stage.a, p, p.a, p.m, blockTop(), start, end, quarter);
      startCopyingRows(stage.b, p, p.b, p.n, blockLeft(), start, end, quarter);
    }
    if (batch == 1) commitCopies();
  };
  auto awaitOldestStage = [] {
    awaitCopies<kStages - 2>();
    __syncthreads();  // A thread can wait only for its own copies, but it reads those of others.
  };

#pragma unroll
  for (int i = 0; i < 2 * (kStages - 1); ++i) startCopying(i / 2, i % 2);
  awaitOldestStage();
  Fragments next = loadFragments(stages[0], 0);

  for (unsigned turn = 0; begin + turn * kDepth < unsigned(end); ++turn) {
#pragma unroll
    for (int depth = 0; depth < kDepth; depth += 16) {
      const Fragments current = next;
      const bool isLast = depth + 16 == kDepth;
      if (!isLast) next = loadFragments(stages[turn % kStages], depth + 16);
      // This refills the previous turn's stage. Every warp read its last fragments from there
      // before the previous turn's barrier, so one barrier in each turn is enough.
      if (depth < 32) startCopying(turn + kStages - 1, depth / 16);
      if (isLast) {
        awaitOldestStage();
        next = loadFragments(stages[(turn + 1) % kStages], 0);
      }
      addProducts(sums, current);
    }
  }
  // The stages can hold the results once no copy is writing to them, and no warp is reading them.
  awaitCopies<0>();
  __syncthreads();
}

#else  // A build for an older GPU has no cp.async, and never launches a kernel that calls this.
__device__ void sumInPipeline(WarpSums&, Product, int, int) {}
#endif

__global__ void __launch_bounds__(kThreads) mmaKernel(Product p) {
  WarpSums sums = {};
  sumInPipeline(sums, p, 0, p.k);
  writeSums(sums, stages[0], p);
}

// A newer GPU may be running code that was built for an older one. ptxVersion tells which.
bool hasMmaStep() {
  if (samples::deviceAttribute(cudaDevAttrComputeCapabilityMajor) < 8) return false;
  cudaFuncAttributes code{};
  checkCudaErrors(cudaFuncGetAttributes(&code, mmaKernel));
  return code.ptxVersion >= 80;
}

// It needs hasMmaStep().
void multiplyWithMma(Product p, cudaStream_t stream) {
  if (!checkProduct(p)) return;
  checkRequirement(hasMmaStep(), "a GPU and a build for compute capability 8.0 or newer");
  if (p.k == 0) return clearResult(p, stream);
  // A block gets more than 48 KiB of shared memory only if its kernel has asked for that.
  constexpr int kBytes = kStages * sizeof(Stage);
  checkCudaErrors(
      cudaFuncSetAttribute(mmaKernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes));
  mmaKernel<<<gridOf(p), kThreads, kBytes, stream>>>(p);
  getLastCudaError("mmaKernel");
}

// ---- Step 5: split-K ----

// Block (x, y, z) computes part z of tile (x, y), with the loop of step 4 or of step 3.
template <bool kPipelined>
__global__ void __launch_bounds__(kThreads) splitKernel(Product p, Split split) {
  const int turns = (p.k + kDepth - 1) / kDepth, part = blockIdx.z;
  const int begin = turns * part / split.parts * kDepth;
  const int end = min(turns * (part + 1) / split.parts * kDepth, p.k);
  WarpSums sums = {};
  if constexpr (kPipelined) {
    sumInPipeline(sums, p, begin, end);
  } else {
    sumThroughRegisters(sums, p, begin, end);
  }
  const int row = blockTop() + warpTop() + threadIdx.x % 32 / 4;
  const int column = blockLeft() + warpLeft() + threadIdx.x % 4 * 2;
#pragma unroll
  for (int i = 0; i < 64; ++i)
    split.write(p, part, row + i / 8 * 8, column + i % 8 * 8, pairOf(sums, i / 8, i % 8));
}

// The best step for a GPU without wgmma, at any shape. `scratch` needs scratchFloats() elements,
// and no other call may use it at the same time.
void multiplyWithSplitK(Product p, float* scratch, std::size_t scratchCount, cudaStream_t stream) {
  if (!checkProduct(p)) return;
  checkScratch(p, scratch, scratchCount);
  const bool pipelined = hasMmaStep();
  const int sms = samples::deviceAttribute(cudaDevAttrMultiProcessorCount);
  dim3 grid = gridOf(p);
  // Writing the parts and adding them takes about as long as 768 terms do. So split only if the
  // idle SMs can take at least that many terms away from each tile.
  const int smsPerTile = sms / (std::size_t{grid.x} * grid.y);
  if (smsPerTile < 2 || p.k - p.k / smsPerTile < 768)
    return pipelined ? multiplyWithMma(p, stream) : multiplyWithLdmatrix(p, stream);
  const auto kernel = pipelined ? splitKernel<true> : splitKernel<false>;
  const int bytes = (pipelined ? kStages : 1) * int{sizeof(Stage)};
  checkCudaErrors(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));

  // Make as many parts as can run at the same time. The scratch memory has room for 2 tiles per SM.
  int perSm = 0;
  checkCudaErrors(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perSm, kernel, kThreads, bytes));
  const int atOnce = std::clamp(perSm, 1, 2) * sms;
  // A part of under 256 terms would take less time to compute than to write out and read back.
  const Split split{scratch, std::min<int>(atOnce / (grid.x * grid.y), p.k / 256)};
  grid.z = split.parts;
  kernel<<<grid, kThreads, bytes, stream>>>(p, split);
  getLastCudaError("splitKernel");
  addParts</*kStartsEarly=*/false>(p, split, stream);
}

// ---- Checking and timing ----

#include "later_steps.h"

std::vector<samples::Form> mmaSteps(const Call& call) {
  using samples::step;
  const int major = samples::deviceAttribute(cudaDevAttrComputeCapabilityMajor);
  return {step(3, "ldmatrix", "ldmatrix, mma.sync and a swizzle", call.of(multiplyWithLdmatrix)),
          step(4, "mma", "a pipeline with cp.async", call.of(multiplyWithMma))
              .needing(major >= 8, "a GPU of compute capability 8.0 or newer")
              .needing(hasMmaStep(), "a build for sm_80 or newer"),
          step(5, "split_k", "split-K, if SMs would be idle", call.of(multiplyWithSplitK))};
}
