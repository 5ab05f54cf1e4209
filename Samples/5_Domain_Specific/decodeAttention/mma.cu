// Steps 4 to 6: how can decoding run as fast as the cache can be read? Read decodeAttention.cu
// first, and flashAttention's mma.cu for the instruction mma.sync.
//
// Step 3 spends instructions on each element of the cache, once for each head of the group. On the
// tensor cores, the heads of a group are the rows of a product, so 8 cost no more than one:
//
//   scores (8 heads x 16 keys)  = Q       * transpose(K)
//   out    (8 heads x headSize) = weights * V
//
// Only one warp uses each element of K and V, so they go straight into its registers. mma.sync
// divides a warp into eight sets of four lanes, called quads. Quad h has the query, the scores and
// the output of head h.
//
// Step 5 balances sequences of uneven lengths, and step 6 stores the cache in pages.
// All three steps launch the same kernel.

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "decode.h"
#include "helper_cuda.h"
#include "overflow.cuh"
#include "part.cuh"
#include "shares.cuh"
#include "splits.cuh"

constexpr int kTile = 16;  // The keys that a warp takes at a time.
static_assert(kTile == kPage, "step 6 looks up one page for each tile");

// ---- A tile in registers ----

// 16 bytes of a row. Each word is a pair of elements.
struct Chunk {
  unsigned words[4];
};

// Returns zeros for a row that does not exist. Beyond a length, the cache may hold NaNs, and even a
// weight of 0 would not remove those. Keys and values are read only once, so their load leaves no
// copy in the L1 cache, and asks the L2 cache to fetch 128 bytes at a time.
__device__ inline Chunk loadChunk(const void* address, bool exists, bool isReused = false) {
  uint4 bits{};
  if (exists && isReused) {
    bits = *static_cast<const uint4*>(address);
  } else if (exists) {
    asm volatile("ld.global.L1::no_allocate.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
                 : "l"(address));
  }
  return {{bits.x, bits.y, bits.z, bits.w}};
}

// Eight rows of Q or K. Quad r has row r, and its lanes take the chunks in turn. That is not the
// order of the columns that mma.sync defines, but a dot product is the same in any order.
template <int kSize>
struct Rows {
  Chunk chunks[kSize / 32];

  template <typename T>
  __device__ void load(const T* rows, int count, bool isReused = false) {
    const int row = threadIdx.x / 4, first = row * kSize + threadIdx.x % 4 * 8;
    for (int i = 0; i < kSize / 32; ++i)
      chunks[i] = loadChunk(&(rows + first)[32 * i], row < count, isReused);
  }

  __device__ unsigned word(int i) const { return chunks[i / 4].words[i % 4]; }
};

// Eight rows of V. Lane n of each quad has the rows 2n and 2n + 1, and the quads take the chunks in
// turn.
template <int kSize>
struct Columns {
  Chunk chunks[kSize / 64][2];

  template <typename T>
  __device__ void load(const T* rows, int count) {
    const int row = threadIdx.x % 4 * 2, first = row * kSize + threadIdx.x / 4 * 8;
    for (int r = 0; r < 2; ++r) {
      for (int i = 0; i < kSize / 64; ++i)
        chunks[i][r] = loadChunk(&(rows + first)[r * kSize + 64 * i], row + r < count);
    }
  }

  // One column of chunk i, from both rows. __byte_perm picks four of the bytes of two words.
  __device__ unsigned pairOf(int i, int column) const {
    return __byte_perm(chunks[i][0].words[column / 2], chunks[i][1].words[column / 2],
                       column % 2 == 0 ? 0x5410 : 0x7632);
  }
};

// ---- The two products ----

// Multiplies two 8 x 8 matrices by a third. It adds upper * right to sums[0] and sums[1], and
// lower * right to sums[2] and sums[3]. Lane n of quad q has the elements 2n and 2n + 1 of column q
// of `right`, and of row q of all the others.
template <typename T>
__device__ void multiply(float (&sums)[4], unsigned upper, unsigned lower, unsigned right) {
  if constexpr (std::is_same_v<T, half>) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper), "r"(lower), "r"(right));
  } else {
#if __CUDA_ARCH__ >= 800  // A T4's tensor cores have no BF16, and this is never launched there.
    asm("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper), "r"(lower), "r"(right));
#endif
  }
}

// All that a lane keeps from the earlier tiles, for its quad's head.
template <int kSize>
struct RunningSums {
  float maximum = kNoMaximum;
  float sum = 0;  // Of this lane's keys only. The quad adds its sums up once, at the end.
  float out[kSize / 64][16] = {};  // Lane n has the columns from 16n on, of each 64.
};

// A tile's weights as the left operands of the second product, and what the older sums must be
// multiplied by.
struct Weights {
  unsigned pairs[2];
  float factor;
};

// The first product, and the online softmax. Lane n has the keys 2n and 2n + 1 of each eight.
template <typename T, int kSize>
__device__ Weights weigh(const Rows<kSize>& queries, const Rows<kSize> (&keys)[2], int count,
                         RunningSums<kSize>& running) {
  float scores[2][2], maximum = running.maximum;
  for (int eight = 0; eight < 2; ++eight) {
    // Both instructions get two words of Q. The sums in which Q's word is not K's are not used.
    float even[4] = {}, odd[4] = {};
    for (int i = 0; i < kSize / 8; i += 2) {
      multiply<T>(even, queries.word(i), queries.word(i + 1), keys[eight].word(i));
      multiply<T>(odd, queries.word(i), queries.word(i + 1), keys[eight].word(i + 1));
    }
    for (int i = 0; i < 2; ++i) {
      const int key = 8 * eight + threadIdx.x % 4 * 2 + i;
      const float dot = markOverflow<T>(even[i] + odd[2 + i]);
      scores[eight][i] = key < count ? __fmul_rn(dot, 1 / sqrtf(kSize)) : -INFINITY;
      maximum = fmaxf(maximum, scores[eight][i]);
    }
  }
  maximum = fmaxf(maximum, __shfl_xor_sync(~0U, maximum, 1));
  maximum = fmaxf(maximum, __shfl_xor_sync(~0U, maximum, 2));
  Weights weights{{}, __expf(running.maximum - maximum)};
  running.maximum = maximum;
  running.sum *= weights.factor;

  // The sum is that of the rounded weights, so no output can exceed the values.
  for (int eight = 0; eight < 2; ++eight) {
    T pair[2];
    for (int i = 0; i < 2; ++i) pair[i] = T(weightOf(scores[eight][i], maximum));
    running.sum += float(pair[0]) + float(pair[1]);
    memcpy(&weights.pairs[eight], pair, sizeof pair);
  }
  return weights;
}

// The second product. Each instruction takes the same column of every quad's chunk, so lane n gets
// the sums of that column of the chunks 2n and 2n + 1.
template <typename T, int kSize>
__device__ void addValues(Weights weights, const Columns<kSize> (&values)[2],
                          RunningSums<kSize>& running) {
#pragma unroll
  for (int i = 0; i < kSize / 64; ++i) {
#pragma unroll
    for (int column = 0; column < 8; ++column) {
      float sums[4] = {};
      for (int eight = 0; eight < 2; ++eight)
        multiply<T>(sums, weights.pairs[eight], 0, values[eight].pairOf(i, column));
      float* out = &running.out[i][column];
      out[0] = out[0] * weights.factor + sums[0];
      out[8] = out[8] * weights.factor + sums[1];
    }
  }
}

// ---- The kernel ----

// One warp attends to its tiles of a job.
template <int kSize, typename T>
__device__ RunningSums<kSize> attendToTiles(Decode<T> d, Job job, int kvHead) {
  const int stride = kTile * blockDim.y;
  const bool isPaged = d.pages.table != nullptr;
  auto pageOf = [&](int key) -> unsigned {
    return isPaged && key < job.end ? d.pageOf(job.sequence, key) : 0;
  };
  int key = job.begin + kTile * threadIdx.y;
  unsigned page = pageOf(key);
  Rows<kSize> queries, keys[2];
  Columns<kSize> values[2];
  RunningSums<kSize> running;
  queries.load(d.q + d.startOfHead(job.sequence, kvHead * d.group), d.group, /*isReused=*/true);
#pragma unroll 1
  for (; key < job.end; key += stride) {
    std::size_t start = d.startOfKey(job.sequence, kvHead, key);
    if (isPaged) {
      if (page >= d.pages.count) page = 0, running.sum = NAN;
      start = d.startOfPage(page, kvHead);
    }
    for (int i = 0; i < 2; ++i) keys[i].load(d.k + start + 8 * i * kSize, job.end - key - 8 * i);
    for (int i = 0; i < 2; ++i) values[i].load(d.v + start + 8 * i * kSize, job.end - key - 8 * i);
    page = pageOf(key + stride);  // One tile early, so that the next loads need not wait for it.
    __syncwarp();  // The compiler moves no load past this, so all of them are in flight together.
    const Weights weights = weigh<T>(queries, keys, job.end - key, running);
    addValues<T>(weights, values, running);
  }
  return running;
}

// Each warp writes its parts to shared memory, and the block merges them.
template <typename T, int kSize>
__device__ void mergeWarps(RunningSums<kSize> running, Decode<T> d, Job job, int kvHead,
                           Part* parts) {
  constexpr int kFours = kSize / 4;
  extern __shared__ Part ofWarps[];  // [warp][head of the group][four]
  const int quad = threadIdx.x / 4, perWarp = d.group * kFours;
  running.sum += __shfl_xor_sync(~0U, running.sum, 1);
  running.sum += __shfl_xor_sync(~0U, running.sum, 2);
  Part* own = &ofWarps[threadIdx.y * perWarp + quad * kFours + threadIdx.x % 4 * 4];
#pragma unroll
  for (int i = 0; i < kSize / 16 && quad < d.group; ++i) {
    const float* out = &running.out[i / 4][i % 4 * 4];
    own[i / 4 * 16 + i % 4] = {running.maximum, running.sum, {out[0], out[1], out[2], out[3]}};
  }
  __syncthreads();
  for (int i = 32 * threadIdx.y + threadIdx.x; i < perWarp; i += 32 * blockDim.y) {
    Part part = ofWarps[i];
#pragma unroll 4
    for (int warp = 1; warp < blockDim.y; ++warp) part = merged(part, ofWarps[warp * perWarp + i]);
    storePart(d, job, kvHead * d.group + i / kFours, i % kFours, part, parts);
  }
  __syncthreads();  // The block's next job overwrites the shared memory.
}

// The warps that an SM has registers for.
__host__ __device__ constexpr int warpsPerSm(int headSize) { return headSize == 64 ? 16 : 12; }

// A block has one KV head. threadIdx.x is the lane, and threadIdx.y is the warp. The warps take
// each job's tiles in turn.
template <typename T, int kSize, typename Plan>
__global__ void __launch_bounds__(32 * warpsPerSm(kSize), 1)
    mmaKernel(Decode<T> d, Plan plan, Part* parts) {
  const int kvHead = blockIdx.x % d.kvHeads;
  plan.forEachJob(d, blockIdx.x / d.kvHeads, [&](Job job) {
    mergeWarps(attendToTiles<kSize>(d, job, kvHead), d, job, kvHead, parts);
  });
}

// ---- Launching it ----

// FP16 needs compute capability 7.5, like the whole sample. BF16 needs 8.0.
template <typename T>
bool hasTensorCoresFor() {
  return std::is_same_v<T, half> || architectureOf(mmaKernel<T, 64, EqualSplits>) >= 80;
}

template <typename T>
int sharedBytesPerWarp(Decode<T> d) {
  return d.group * d.foursPerRow() * sizeof(Part);
}

// The most warps that a block can have, if this many blocks are to share an SM. A block stays
// within the 48 KiB of shared memory that every GPU allows.
template <typename T>
int warpsPerBlock(Decode<T> d, int blocksPerSm) {
  return std::min(warpsPerSm(d.headSize) / blocksPerSm, 48 * 1024 / sharedBytesPerWarp(d));
}

template <typename T, typename Plan>
void launch(Decode<T> d, Plan plan, int warps, Scratch scratch, cudaStream_t stream) {
  checkRequirement(hasTensorCoresFor<T>(),
                   "a GPU and a build for compute capability 8.0, for BF16");
  Part* parts = checkScratch(d, scratch);
  const auto kernel = d.headSize == 64 ? mmaKernel<T, 64, Plan> : mmaKernel<T, 128, Plan>;
  const int bytes = warps * sharedBytesPerWarp(d);
  kernel<<<plan.blocks() * d.kvHeads, dim3(32, warps), bytes, stream>>>(d, plan, parts);
  getLastCudaError("mmaKernel");
  mergeSplits(d, plan, parts, stream);
}

// ---- Step 4: tensor cores ----

// How many blocks the busiest SM gets, if each KV head has this many.
template <typename T>
int blocksOfBusiestSm(Decode<T> d, int blocks) {
  return (blocks * d.kvHeads - 1) / samples::deviceAttribute(cudaDevAttrMultiProcessorCount) + 1;
}

// Splitting costs a second kernel, the merge. That is not worth it for a short cache, or if the
// blocks fill two thirds of the GPU without it.
template <typename T>
EqualSplits chooseSplits(Decode<T> d) {
  const bool isShort = d.capacity <= 256 + 8 * d.sequences * d.kvHeads;
  const bool fills = 3 * d.sequences >= 2 * blocksThatFill(d, blocksOfBusiestSm(d, d.sequences));
  return isShort || fills ? EqualSplits{d.sequences, 1} : equalSplits(d, /*blocksPerSm=*/3);
}

// An SM runs up to three blocks at once, or four as two pairs. The fewer it has, the more warps
// each gets, so that as many loads are in flight. No block gets more warps than it has tiles.
template <typename T>
void launchInSplits(Decode<T> d, EqualSplits plan, Scratch scratch, cudaStream_t stream) {
  const int blocks = blocksOfBusiestSm(d, plan.blocks());
  const int warps = warpsPerBlock(d, blocks == 4 ? 2 : std::min(blocks, 3));
  const int tiles = (d.capacity / plan.splits + kTile - 1) / kTile;
  launch(d, plan, std::clamp(tiles, 1, warps), scratch, stream);
}

// Steps 4 to 6 need hasTensorCoresFor<T>(). splits.cuh says what `scratch` must be.
template <typename T>
void attendOnTensorCores(Decode<T> d, Scratch scratch, cudaStream_t stream) {
  if (checkDecode(d)) launchInSplits(d, chooseSplits(d), scratch, stream);
}

// ---- Step 5: every block gets the same number of keys ----

// shares.cuh has the plan for this.
//
// Equal shares always need the search and the merge. So they are used only where a block of step 4
// could get so many keys that it keeps the GPU waiting for much longer than those take.
template <typename T>
void launchBalanced(Decode<T> d, Scratch scratch, cudaStream_t stream) {
  const EqualSplits splits = chooseSplits(d);
  if (d.capacity / splits.splits > 1280 && d.sequences > 1 && d.sequences <= kMostBalanced) {
    // These warps keep 64 KiB of loads in flight on each SM. At head size 128 there is room for
    // more warps, but on an H100 those are slower.
    const int warps = std::min(warpsPerBlock(d, 1), d.headSize == 64 ? 16 : 8);
    const EqualShares shares{std::max(1, blocksThatFill(d, 1)), warps * kTile};
    launch(d, shares, warps, scratch, stream);
  } else {
    launchInSplits(d, splits, scratch, stream);
  }
}

template <typename T>
void attendBalanced(Decode<T> d, Scratch scratch, cudaStream_t stream) {
  if (checkDecode(d)) launchBalanced(d, scratch, stream);
}

// ---- Step 6: a paged cache ----

// A cache with room for every sequence's longest text is mostly empty. Here, k and v are pools of
// `d.pages.count` pages, each [KV head][16 keys][headSize], and a sequence takes one more page
// whenever it needs one. `d.pages.table` is in device memory, and is [sequence][capacity / 16]. It
// has the number of the page for each 16 keys. Sequences may share pages. The capacity must be a
// multiple of 16, and the table must not overlap the output or the scratch memory.
//
// Entries beyond a length are not read. Any other that is not in the pool gives an output of NaN.
template <typename T>
void attendPaged(Decode<T> d, Scratch scratch, cudaStream_t stream) {
  if (checkDecode(d, /*isPaged=*/true)) launchBalanced(d, scratch, stream);
}

// ---- Checking and timing ----

#include "later_steps.h"

template <typename T>
std::vector<samples::Form> laterSteps(Decode<T> d, Decode<T> paged, Scratch scratch,
                                      cudaStream_t stream) {
  using samples::step;
  std::vector<samples::Form> steps{
      step(4, "mma", "tensor cores", [=] { attendOnTensorCores(d, scratch, stream); }),
      step(5, "balanced", "equal shares of all keys", [=] { attendBalanced(d, scratch, stream); }),
      step(6, "tuned", "pages of 16 keys", [=] { attendPaged(paged, scratch, stream); })};
  for (samples::Form& form : steps) {
    form = form.needing(hasTensorCoresFor<T>(),
                        "a GPU and a build for compute capability 8.0 or newer, for BF16");
  }
  return steps;
}

template decltype(laterSteps<half>) laterSteps<half>;
template decltype(laterSteps<nv_bfloat16>) laterSteps<nv_bfloat16>;
