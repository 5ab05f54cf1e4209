// Step 4: how many threads should a row get?
//
// Step 3 gives 512 threads to every row. In a row of 128, only 16 of them have a chunk to load, so
// too few bytes are in flight. In a long row, each thread reads many chunks twice. This step gives
// each thread 2 or 4 chunks, which stay in its registers. As in step 5 of clusterSoftmax, the
// number of threads then follows from the row's length:
//
//   a short row    gets 1 to 32 lanes of a warp. A block has one row for each threadIdx.y
//   a longer one   gets a block
//   a long one     gets a cluster of gridDim.y blocks, where the GPU has clusters
//
// The function `addAndNorm`, at the end, makes that choice. Start reading there. T is `half` for
// FP16, or `__nv_bfloat16` for BF16.
#pragma once

#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "batch.cuh"
#include "helper_cuda.h"

template <typename T>
constexpr bool kIsBf16 = std::is_same_v<T, __nv_bfloat16>;

// ---- Adding up a row's squares ----

// BF16 has the range of a float, so its squares can overflow a float. A second sum, of values that
// are scaled down, is used for the rows in which they do. In FP16, that sum stays 0.
struct Squares {
  static constexpr float kScale = 0x1p-80F;
  float plain, scaled;

  template <typename T>
  __device__ void add(T element) {
    const float value = element;
    plain += value * value;
    if (kIsBf16<T>) scaled += (kScale * value) * (kScale * value);
  }
  __device__ float inverseRms(int length, float epsilon) const {
    if (isinf(plain) && scaled > 0)
      return kScale * rsqrtf(scaled / length + epsilon * kScale * kScale);
    return rsqrtf(plain / length + epsilon);
  }
};

// `lanes` is a power of two. Each group of that many neighbouring lanes gets a total of its own.
__device__ inline Squares acrossLanes(Squares own, unsigned lanes) {
  for (unsigned d = lanes / 2; d > 0; d /= 2) {
    own.plain += __shfl_xor_sync(~0U, own.plain, d);
    own.scaled += __shfl_xor_sync(~0U, own.scaled, d);
  }
  return own;
}

constexpr int kLargestCluster = 8;

// Every thread of the block calls this once, and gets the total of its row.
__device__ inline Squares acrossRow(Squares own) {
  if (blockDim.x <= 32) return acrossLanes(own, blockDim.x);
  __shared__ Squares ofWarps[32];
  const unsigned lane = threadIdx.x % 32;
  own = acrossLanes(own, 32);
  if (lane == 0) ofWarps[threadIdx.x / 32] = own;
  __syncthreads();
  own = acrossLanes(lane < blockDim.x / 32 ? ofWarps[lane] : Squares{}, 32);
#if __CUDA_ARCH__ >= 900
  if (gridDim.y > 1) {  // As in clusterSoftmax's step 5, each block writes to all the others.
    __shared__ Squares ofBlocks[kLargestCluster];
    const auto cluster = cooperative_groups::this_cluster();
    __cluster_barrier_wait();  // All have started: they arrive at the top of the kernel.
    if (threadIdx.x < gridDim.y) *cluster.map_shared_rank(ofBlocks + blockIdx.y, threadIdx.x) = own;
    cluster.sync();
    own = acrossLanes(lane < gridDim.y ? ofBlocks[lane] : Squares{}, 32);
  }
#endif
  return own;
}

// ---- One thread's part of the work ----

// A chunk of 8 elements, or a single one. It moves as one `Bits`, and so in one instruction.
template <typename T, int kCount>
struct Pack {
  static constexpr int kSize = kCount;
  using Bits = std::conditional_t<kCount == 8, uint4, T>;
  Bits bits;

  __device__ T& operator[](int k) { return reinterpret_cast<T*>(&bits)[k]; }
  __device__ void load(const T* from) { bits = *reinterpret_cast<const Bits*>(from); }
  __device__ void store(T* to) const { *reinterpret_cast<Bits*>(to) = bits; }
  __device__ void loadUnaligned(const T* from) {
    for (int k = 0; k < kCount; ++k) (*this)[k] = from[k];
  }
  __device__ void add(Pack other) {
    for (int k = 0; k < kCount; ++k) (*this)[k] = __hadd((*this)[k], other[k]);
  }
  __device__ void loadSum(const T* x, const T* residual) {
    Pack other;
    load(x);
    other.load(residual);
    add(other);
  }
  __device__ void normalize(float inverse, Pack weight) {
    for (int k = 0; k < kCount; ++k) (*this)[k] = T(float((*this)[k]) * inverse * float(weight[k]));
  }
};

// `threads` threads share `count` elements, from `start` on. Wherever these begin, they consist of
// aligned chunks, with a few loose elements before and after them. If the arrays themselves are not
// aligned to 16 bytes, all elements are loose. Each thread keeps its first kChunks chunks.
template <typename T, int kChunks>
struct Part {
  std::size_t start;
  int count, thread, threads;
  int head, chunks;  // The loose elements before the first chunk, and the chunks of all threads.
  Pack<T, 8> sums[kChunks];

  __device__ Part(std::size_t first, int elements, bool isAligned, int rank, int size)
      : start(first), count(elements), thread(rank), threads(size) {
    head = isAligned ? min(count, int(-start % 8)) : count;
    chunks = (count - head) / 8;
  }

  // Calls work(i, k) for the thread's chunk number k, which is i elements from the start.
  template <typename Work>
  __device__ void forEachKept(Work work) const {
#pragma unroll
    for (int k = 0; k < kChunks; ++k)
      if (k * threads + thread < chunks) work(head + 8 * (k * threads + thread), k);
  }

  // Calls work(i, an empty Pack) for its loose elements, and for the chunks that it cannot keep.
  template <typename Work>
  __device__ void forEachOther(Work work) const {
#pragma unroll 1
    for (int i = thread; i < count - 8 * chunks; i += threads)
      work(i < head ? i : i + 8 * chunks, Pack<T, 1>{});
#pragma unroll 1
    for (int i = kChunks * threads + thread; i < chunks; i += threads)
      work(head + 8 * i, Pack<T, 8>{});
  }

  // Writes b.sum, and calls use(i, pack) for each Pack of it. The kept chunks are loaded first and
  // used last, so that their loads are in flight while the thread works on the rest.
  template <typename Use>
  __device__ void add(const BatchOf<T>& b, Use use) {
    Pack<T, 8> residuals[kChunks];
    forEachKept([&](int i, int k) {
      sums[k].load(b.x + start + i);
      residuals[k].load(b.residual + start + i);
    });
    forEachOther([&](int i, auto pack) {
      pack.loadSum(b.x + start + i, b.residual + start + i);
      pack.store(b.sum + start + i);
      use(i, pack);
    });
    forEachKept([&](int i, int k) {
      sums[k].add(residuals[k]);
      use(i, sums[k]);
      sums[k].store(b.sum + start + i);
    });
  }
};

// ---- Lanes, a block or a cluster for each row ----

constexpr int kLargestBlock = 1024;

// Each block of a cluster takes `piece` elements of the row, which is a multiple of 8.
template <typename T, int kChunks>
__global__ void __launch_bounds__(kLargestBlock)
    rowKernel(BatchOf<T> b, int piece, bool isAligned) {
#if __CUDA_ARCH__ >= 900
  if (gridDim.y > 1) __cluster_barrier_arrive_relaxed();
#endif
  const unsigned row = blockIdx.x * blockDim.y + threadIdx.y;
  const int column = blockIdx.y * piece;
  const std::size_t start = std::size_t{row} * b.length + column;
  const int count = row < unsigned(b.rows) ? min(piece, b.length - column) : 0;
  Part<T, kChunks> part(start, count, isAligned, threadIdx.x, blockDim.x);
  const T* weight = b.weight + column;
  Pack<T, 8> weights[kChunks];
  auto loadWeights = [&] {  // They are aligned only if the row is.
    if (part.head == 0) {
      part.forEachKept([&](int i, int k) { weights[k].load(weight + i); });
    } else {
      part.forEachKept([&](int i, int k) { weights[k].loadUnaligned(weight + i); });
    }
  };

  // Loading the weights together with the row saves one wait for memory. With 4 chunks there are
  // too few registers for that, so the weights arrive while the threads combine their squares.
  if (kChunks == 2) loadWeights();
  Squares own{};
  part.add(b, [&](int, auto pack) {
    for (int k = 0; k < pack.kSize; ++k) own.add(pack[k]);
  });
  if (kChunks != 2) loadWeights();
  const float inverse = acrossRow(own).inverseRms(b.length, b.epsilon);

  part.forEachKept([&](int i, int k) {
    part.sums[k].normalize(inverse, weights[k]);
    part.sums[k].store(b.out + start + i);
  });
  // The rest is read again. A loose element's inputs are still in the L1 cache.
  part.forEachOther([&](int i, auto pack) {
    auto ofColumns = pack;
    pack.kSize == 1 ? pack.loadSum(b.x + start + i, b.residual + start + i)
                    : pack.load(b.sum + start + i);
    part.head == 0 ? ofColumns.load(weight + i) : ofColumns.loadUnaligned(weight + i);
    pack.normalize(inverse, ofColumns);
    pack.store(b.out + start + i);
  });
}

// ---- Short rows that are not whole chunks ----

// Much of such a row would be loose elements. So a block treats all the rows that fit into a tile
// as one array, and puts their sums into shared memory. Each row's lanes add up its squares there.
constexpr int kSmallBlock = 128, kTile = 16 * kSmallBlock;

template <typename T>
__global__ void __launch_bounds__(kSmallBlock)
    stagedKernel(BatchOf<T> b, int rowsPerBlock, bool isAligned) {
  __shared__ uint4 chunks[kTile / 8 + 1];
  __shared__ float inverses[kTile];
  const int firstRow = blockIdx.x * rowsPerBlock, rows = min(rowsPerBlock, b.rows - firstRow);
  const std::size_t start = std::size_t(firstRow) * b.length;
  T* tile = reinterpret_cast<T*>(chunks) + start % 8;  // It is aligned where the arrays are.
  Part<T, 2> part(start, rows * b.length, isAligned, threadIdx.y * blockDim.x + threadIdx.x,
                  kSmallBlock);
  part.add(b, [&](int i, auto pack) { pack.store(tile + i); });
  __syncthreads();

  for (int first = 0; first < rows; first += blockDim.y) {
    const int row = first + threadIdx.y, length = row < rows ? b.length : 0;
    Squares own{};
#pragma unroll 4
    for (int i = threadIdx.x; i < length; i += blockDim.x) own.add(tile[row * length + i]);
    own = acrossLanes(own, blockDim.x);
    if (threadIdx.x == 0 && row < rows) inverses[row] = own.inverseRms(b.length, b.epsilon);
  }
  __syncthreads();

  auto finish = [&](int i, auto pack) {  // A chunk can have elements of several rows.
    pack.load(tile + i);
    int row = unsigned(i) / b.length, column = i - row * b.length;
    for (int k = 0; k < pack.kSize; ++k) {
      pack[k] = T(float(pack[k]) * inverses[row] * float(__ldg(b.weight + column)));
      if (++column == b.length) column = 0, ++row;
    }
    pack.store(b.out + start + i);
  };
  part.forEachKept([&](int i, int) { finish(i, Pack<T, 8>{}); });
  part.forEachOther(finish);
}

// ---- Choosing by the length ----

// groupsOf is count / size, rounded up. powerOfTwoFrom rounds up to a power of two.
inline int groupsOf(int size, int count) { return (count - 1) / size + 1; }
inline int powerOfTwoFrom(int n) { return n <= 1 ? 1 : 2 * powerOfTwoFrom(groupsOf(2, n)); }

// The block for rows that need this many threads each: several rows, or whole warps for one.
inline dim3 blockFor(int threads) {
  if (threads > 32) return std::min(32 * groupsOf(32, threads), kLargestBlock);
  return dim3(powerOfTwoFrom(threads), kSmallBlock / powerOfTwoFrom(threads));
}

// Returns 1 on a GPU without clusters, and in code that was built for such a GPU.
template <typename Kernel>
int mostBlocksInCluster(Kernel kernel, cudaStream_t stream) {
  cudaFuncAttributes code{};
  checkCudaErrors(cudaFuncGetAttributes(&code, kernel));
  if (!samples::deviceAttribute(cudaDevAttrClusterLaunch) || code.ptxVersion < 90) return 1;
  const cudaLaunchConfig_t launch{kLargestCluster, kLargestBlock, 0, stream, nullptr, 0};
  int blocks = 0;
  checkCudaErrors(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &launch));
  return std::clamp(blocks, 1, kLargestCluster);
}

// This is the function to call. It takes any length and any alignment, on any GPU, but is much
// faster if every array starts at a multiple of 16 bytes. In BF16, the smallest squares underflow a
// float. With an epsilon of at least 1e-30, that changes no result.
template <typename T = half>
void addAndNorm(BatchOf<T> b, cudaStream_t stream) {
  static_assert(std::is_same_v<T, half> || kIsBf16<T>, "T must be half or __nv_bfloat16");
  if (!checkBatch(b)) return;
  checkRequirement(!kIsBf16<T> || b.epsilon >= 1e-30F, "an epsilon of at least 1e-30 in BF16");
  const bool isAligned = samples::areAlignedTo(16, b.x, b.residual, b.weight, b.sum, b.out);
  if (b.length <= kTile / 2 && (b.length % 8 != 0 || !isAligned)) {
    const int rows = kTile / b.length;
    const dim3 block = blockFor(std::min(groupsOf(16, b.length), 32));
    stagedKernel<<<groupsOf(rows, b.rows), block, 0, stream>>>(b, rows, isAligned);
    return getLastCudaError("stagedKernel");
  }

  // A cluster is used if one block could not keep half of the row. The more SMs a block per row
  // would leave idle, the shorter the rows for which a cluster repays its barrier. Each of its
  // blocks has more than 32 threads, which acrossRow relies on.
  const int sms = samples::deviceAttribute(cudaDevAttrMultiProcessorCount);
  const bool inCluster = b.length > std::max(12'288, 65'536 * std::min(b.rows, sms) / sms);
  // Chunks per thread. If there are too few rows to fill the GPU, each gets more threads.
  const int chunks = b.length <= (inCluster ? 16'384 : b.rows < sms ? 8192 : 4096) ? 2 : 4;
  const auto kernel = chunks == 2 ? rowKernel<T, 2> : rowKernel<T, 4>;
  const int blocks = inCluster ? mostBlocksInCluster(kernel, stream) : 1;
  const int inPiece = groupsOf(8 * blocks, b.length);  // The chunks that one block takes of a row.
  // With fewer than 4 lanes, a row's loads and stores would cover only parts of sectors.
  const dim3 block = blockFor(std::max(groupsOf(chunks, inPiece), std::min(inPiece, 4)));
  const dim3 grid(groupsOf(block.y, b.rows), blocks);
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {1, grid.y, 1};
  const cudaLaunchConfig_t launch{grid, block, 0, stream, &cluster, blocks > 1 ? 1U : 0U};
  checkCudaErrors(cudaLaunchKernelEx(&launch, kernel, b, 8 * inPiece, isAligned));
}
