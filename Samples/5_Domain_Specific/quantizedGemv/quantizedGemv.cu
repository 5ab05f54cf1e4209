// Why is generating a token bound by memory, and what do 4-bit weights buy?
//
// A language model writes one token, a word or a part of one, at a time. For each token it
// multiplies every matrix of its weights by a vector: y = W x. Libraries call this product GEMV.
// Each weight is used once, for one multiplication and one addition, so reading W takes nearly all
// the time. To be faster, W must be smaller.
//
// To quantize a weight is to round it to one of a few values. Here each group of 128 neighbouring
// weights shares a scale, and each weight becomes a code of 4 bits, from 0 to 15:
//
//   128 halves, 256 bytes   ===>   128 codes and one scale, 66 bytes
//
//   weight = scale * (code - 8), with an error of at most scale / 2
//
// The rule: dequantize, which is to turn codes back into numbers, only in registers. And do it in
// few instructions, because the memory now delivers almost four times as many weights in a second.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "helper_cuda.h"

namespace cg = cooperative_groups;

constexpr int kWarpSize = 32;
constexpr int kWarps = 4;    // In a block.
constexpr int kGroup = 128;  // Weights that share a scale.

// W has `rows` rows of `columns` weights, and is row-major. x has `columns` halves, and y has
// `rows` halves. `columns` must be a multiple of 128, W and x must be aligned to 16 bytes, and y
// must not overlap x.
struct Product {
  const half* x;
  half* y;
  int rows, columns;
};

// Checks what every step needs of its caller. Returns false if there is nothing to do.
bool checkProduct(const void* weights, Product p) {
  checkRequirement(p.rows >= 0 && p.rows <= 1 << 30 && p.columns >= 0 && p.columns <= 1 << 30,
                   "sides from 0 to 2^30");
  if (p.rows == 0) return false;
  checkRequirement(p.columns % kGroup == 0, "a multiple of 128 columns");
  checkRequirement(samples::areAlignedTo(16, weights, p.x), "W and x aligned to 16 bytes");
  checkRequirement(samples::areDisjoint(p.y, p.rows, p.x, p.columns),
                   "a y that does not overlap x");
  return true;
}

int blocksFor(int rows, int rowsPerBlock) { return (rows - 1) / rowsPerBlock + 1; }

// ---- Step 1: FP16 weights, and one warp for each row ----

// Cooperative groups add up the 32 lanes' values, and give every lane the sum.
__device__ float sumInWarp(float own) {
  return cg::reduce(cg::tiled_partition<kWarpSize>(cg::this_thread_block()), own,
                    cg::plus<float>());
}

// threadIdx.x is the lane, and threadIdx.y is the warp. The lanes read neighbouring pairs of
// weights, so the reads are coalesced. Every warp reads all of x, which stays in the caches.
__global__ void halfKernel(const half* weights, Product p) {
  const int row = blockIdx.x * kWarps + threadIdx.y;
  if (row >= p.rows) return;  // The whole warp leaves, so sumInWarp never lacks a lane.
  const auto* pairs = reinterpret_cast<const half2*>(weights + std::size_t(row) * p.columns);
  const auto* x = reinterpret_cast<const half2*>(p.x);
  float sum = 0;
  for (int i = threadIdx.x; i < p.columns / 2; i += kWarpSize) {
    const float2 weight = __half22float2(pairs[i]), value = __half22float2(x[i]);
    sum += weight.x * value.x + weight.y * value.y;
  }
  sum = sumInWarp(sum);
  if (threadIdx.x == 0) p.y[row] = __float2half(sum);
}

void multiplyHalves(const half* weights, Product p, cudaStream_t stream) {
  if (!checkProduct(weights, p)) return;
  halfKernel<<<blocksFor(p.rows, kWarps), dim3(kWarpSize, kWarps), 0, stream>>>(weights, p);
  getLastCudaError("halfKernel");
}

// ---- Step 2: 4-bit weights ----

// Both arrays are row-major. A 32-bit word has the codes of 8 neighbouring weights.
struct Quantized {
  const unsigned* words;  // rows x columns / 8
  const half* scales;     // rows x columns / 128
};

// Returns the bit at which code i starts in its word. Step 4 shows why the codes are in this order:
//
//   bit 31  | 7 | 5 | 3 | 1 | 6 | 4 | 2 | 0 |  bit 0
__host__ __device__ constexpr int placeOf(int i) { return i / 2 * 4 + i % 2 * 16; }

// A model is quantized only once, so this runs on the CPU, and takes host memory. The weights must
// be finite, and in whole groups. The scale is chosen so that the group's weight of the largest
// magnitude is 7 or -7 times the scale.
void quantize(const half* weights, std::size_t count, unsigned* words, half* scales) {
  checkRequirement(count % kGroup == 0, "a multiple of 128 weights");
  std::fill_n(words, count / 8, 0);
  for (std::size_t first = 0; first < count; first += kGroup) {
    float largest = 0;
    for (int i = 0; i < kGroup; ++i) {
      const float size = std::fabs(__half2float(weights[first + i]));
      checkRequirement(std::isfinite(size), "finite weights");
      largest = std::max(largest, size);
    }
    scales[first / kGroup] = __float2half(largest / 7);
    const float scale = __half2float(scales[first / kGroup]);  // Rounded, as the kernels see it.
    for (int i = 0; i < kGroup; ++i) {
      const float steps = scale == 0 ? 0 : std::rint(__half2float(weights[first + i]) / scale);
      const auto code = static_cast<unsigned>(std::clamp(steps, -8.0F, 7.0F) + 8);
      words[(first + i) / 8] |= code << placeOf(i % 8);
    }
  }
}

// A uint4 holds the 8 halves of x that belong to one word.
__device__ half2 pairOf(const uint4& x, int i) { return reinterpret_cast<const half2*>(&x)[i]; }

// The sum of (code - 8) * x over one word. All 8 codes have the same scale, so the caller
// multiplies by it only once, afterwards.
__device__ float dotOfWord(unsigned word, uint4 x) {
  auto steps = [word](int i) { return static_cast<int>(word >> placeOf(i) & 15) - 8; };
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float2 value = __half22float2(pairOf(x, i));
    sum += steps(2 * i) * value.x;
    sum += steps(2 * i + 1) * value.y;
  }
  return sum;
}

// As in step 1, a lane loads 4 bytes of W at a time. They are now 8 weights instead of 2.
__global__ void wordKernel(Quantized w, Product p) {
  const int row = blockIdx.x * kWarps + threadIdx.y;
  if (row >= p.rows) return;
  const unsigned* words = w.words + std::size_t(row) * (p.columns / 8);
  const half* scales = w.scales + std::size_t(row) * (p.columns / kGroup);
  const auto* x = reinterpret_cast<const uint4*>(p.x);
  float sum = 0;
  for (int i = threadIdx.x; i < p.columns / 8; i += kWarpSize)
    sum += __half2float(scales[i / (kGroup / 8)]) * dotOfWord(words[i], x[i]);
  sum = sumInWarp(sum);
  if (threadIdx.x == 0) p.y[row] = __float2half(sum);
}

void multiplyQuantized(Quantized w, Product p, cudaStream_t stream) {
  if (!checkProduct(w.words, p)) return;
  wordKernel<<<blocksFor(p.rows, kWarps), dim3(kWarpSize, kWarps), 0, stream>>>(w, p);
  getLastCudaError("wordKernel");
}

// ---- Step 3: thread coarsening, with 16-byte loads from four rows ----

// A chunk is 4 words, or 32 weights, which one instruction loads. The 32 values of x that belong to
// it take 64 bytes, four times as many as the chunk. So loading x is slow, even from the L1 cache,
// unless each load serves several rows. A thread therefore uses its values of x for four rows. And
// two neighbouring threads take the same columns of different rows, so that one access to x serves
// both. A block computes eight rows:
//
//              chunk   0    1    2  ...   63   64  ...
//   rows 0-3   thread  0    2    4  ...  126    0  ...
//   rows 4-7           1    3    5  ...  127    1  ...
constexpr int kChunk = 32;
constexpr int kThreads = kWarps * kWarpSize, kRowsPerThread = 4, kRowsPerBlock = 2 * kRowsPerThread;

// The second argument of __launch_bounds__ says how many blocks should fit on an SM. With 7 blocks,
// a thread may use up to 72 registers, which is enough to have the loads of all four rows in flight
// at once.
constexpr int kResidentBlocks = 7;

struct DotInFloats {
  __device__ float operator()(uint4 chunk, const uint4 (&x)[4]) const {
    return dotOfWord(chunk.x, x[0]) + dotOfWord(chunk.y, x[1]) + dotOfWord(chunk.z, x[2]) +
           dotOfWord(chunk.w, x[3]);
  }
};

// Adds up the sums of all the even threads, and those of all the odd threads, and stores them.
__device__ void storeRows(const float (&sums)[kRowsPerThread], Product p) {
  __shared__ float ofWarps[kWarps][kRowsPerBlock];
  const int warp = threadIdx.x / kWarpSize, lane = threadIdx.x % kWarpSize;
#pragma unroll
  for (int r = 0; r < kRowsPerThread; ++r) {
    float sum = sums[r];
    // This stops before the distance 1, so lane 0 gets the even lanes' sum, and lane 1 the odd's.
    for (int apart = kWarpSize / 2; apart > 1; apart /= 2) sum += __shfl_down_sync(~0U, sum, apart);
    if (lane < 2) ofWarps[warp][lane * kRowsPerThread + r] = sum;
  }
  __syncthreads();
  const int row = blockIdx.x * kRowsPerBlock + threadIdx.x;
  if (threadIdx.x >= kRowsPerBlock || row >= p.rows) return;
  float sum = 0;
  for (int other = 0; other < kWarps; ++other) sum += ofWarps[other][threadIdx.x];
  p.y[row] = __float2half(sum);
}

template <typename Dot>
__global__ void __launch_bounds__(kThreads, kResidentBlocks)
    chunkKernel(Quantized w, Product p, Dot dot) {
  const int firstRow = blockIdx.x * kRowsPerBlock + threadIdx.x % 2 * kRowsPerThread;
  const unsigned chunksInRow = p.columns / kChunk;
  float sums[kRowsPerThread] = {};
  for (unsigned i = threadIdx.x / 2; i < chunksInRow; i += kThreads / 2) {
    uint4 chunks[kRowsPerThread], x[4];
    half scales[kRowsPerThread];
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      // A row beyond the end reads the last row again, which needs no branch. It is not stored.
      const std::size_t at = std::size_t(min(firstRow + r, p.rows - 1)) * chunksInRow + i;
      // __ldcs is a load that tells the caches that the data will not be needed again.
      chunks[r] = __ldcs(reinterpret_cast<const uint4*>(w.words) + at);
      scales[r] = w.scales[at / (kGroup / kChunk)];
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) x[k] = reinterpret_cast<const uint4*>(p.x)[std::size_t{i} * 4 + k];
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) sums[r] += __half2float(scales[r]) * dot(chunks[r], x);
  }
  storeRows(sums, p);
}

void multiplyInChunks(Quantized w, Product p, cudaStream_t stream) {
  if (!checkProduct(w.words, p)) return;
  chunkKernel<<<blocksFor(p.rows, kRowsPerBlock), kThreads, 0, stream>>>(w, p, DotInFloats{});
  getLastCudaError("chunkKernel");
}

// ---- Step 4: two codes at a time become a half2, with no conversion ----

// The 10 lowest bits of a half are its mantissa. The half 8.0 has the bits 0x4800, and adding 1 to
// its mantissa adds 1/128 to its value. So the bits 0x4800 | code are the half 8 + code / 128, and
// one exact subtraction leaves (code - 8) / 128. The result is 128 times too small, which
// DotInHalves corrects.
//
// This function unpacks codes 2i and 2i + 1. They are 16 bits apart, like the two elements of a
// half2, so each instruction serves both. For an odd i, it saves a shift by leaving the codes 4
// bits higher in the mantissa. The half is then 8 + code / 8, so it is first multiplied by 1/16,
// which costs nothing more: __hfma2(a, b, c) is a * b + c, in one instruction.
__device__ half2 unpackPair(unsigned word, int i) {
  const unsigned shifted = i < 2 ? word : word >> 8, mask = i % 2 == 0 ? 0x000F000F : 0x00F000F0;
  // This is (shifted & mask) | 0x48004800, which would take two instructions if written so. PTX's
  // lop3 computes any bitwise function of three words, and 0xEA is the truth table of this one.
  unsigned bits;
  asm("lop3.b32 %0, %1, %2, 0x48004800, 0xEA;" : "=r"(bits) : "r"(shifted), "r"(mask));
  const float factor = i % 2 == 0 ? 1 : 1.0F / 16;
  return __hfma2(reinterpret_cast<const half2&>(bits), __float2half2_rn(factor),
                 __float2half2_rn(-8 * factor - 8.0F / 128));
}

// A half has only 11 bits of precision, so each of the two sums in a half2 collects only 16
// products, and is then converted to a float. The sums cannot overflow, because no factor from
// unpackPair is larger than 1/16. But such small factors have a price: the products lose precision
// if all elements of x are smaller than about 0.001.
struct DotInHalves {
  __device__ float operator()(uint4 chunk, const uint4 (&x)[4]) const {
    const unsigned words[4] = {chunk.x, chunk.y, chunk.z, chunk.w};
    half2 sums = __float2half2_rn(0);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
#pragma unroll
      for (int i = 0; i < 4; ++i) sums = __hfma2(unpackPair(words[k], i), pairOf(x[k], i), sums);
    }
    return 128 * (__low2float(sums) + __high2float(sums));
  }
};

void multiplyInPairs(Quantized w, Product p, cudaStream_t stream) {
  if (!checkProduct(w.words, p)) return;
  chunkKernel<<<blocksFor(p.rows, kRowsPerBlock), kThreads, 0, stream>>>(w, p, DotInHalves{});
  getLastCudaError("chunkKernel");
}

// ---- Checking and timing ----

#include "baselines.cuh"
#include "helper_bench.h"
#include "helper_cublas.h"
#include "problem.h"

using namespace samples;

static void compareForms(Bench& bench, int rows, int columns, Values values) {
  const std::size_t count = std::size_t(rows) * columns;
  const std::size_t vectorBytes = (std::size_t(rows) + columns) * sizeof(half);
  const std::size_t halfBytes = count * sizeof(half) + vectorBytes;
  const std::size_t packedBytes = count / 2 + count / kGroup * sizeof(half) + vectorBytes;
  requireMemory(halfBytes + packedBytes + rows * sizeof(RowSums), halfBytes + packedBytes);

  const Inputs inputs(bench.options.seed, rows, columns, kGroup, values);
  std::vector<unsigned> words(count / 8);
  std::vector<half> scales(count / kGroup);
  forEachRow(rows, columns, [&](std::size_t row) {
    const std::size_t first = row * columns;
    quantize(&inputs.weights[first], columns, &words[first / 8], &scales[first / kGroup]);
  });
  const Reference reference(inputs, scales);

  const auto weights = DeviceArray<half>::copyOf(inputs.weights);
  const auto x = DeviceArray<half>::copyOf(inputs.x);
  const auto deviceScales = DeviceArray<half>::copyOf(scales);
  const auto deviceWords = DeviceArray<unsigned>::copyOf(words);
  const DeviceArray<half> y(rows);
  const Stream stream;
  const Product product{x, y, rows, columns};
  const Quantized quantized{deviceWords, deviceScales};
  auto problemOf = [&](std::size_t bytes, double RowSums::* sum) {
    const Problem problem{{bytes}, {reference.output(y, sum)}};
    return problem.in(stream).named(values == Values::kWhole ? "_exact" : "");
  };
  const Problem original = problemOf(halfBytes, &RowSums::original);
  const Problem dequantized = problemOf(packedBytes, &RowSums::dequantized);
  auto calling = [&](auto* multiply) {
    return [&, multiply] { multiply(quantized, product, stream); };
  };
  std::vector<Form> forms{
      step(1, "fp16", "FP16 weights", [&] { multiplyHalves(weights, product, stream); })
          .on(original),
      step(2, "int4", "4-bit weights", calling(multiplyQuantized)),
      step(3, "wide", "16-byte loads, four rows a thread", calling(multiplyInChunks)),
      step(4, "tuned", "unpacked in half2", calling(multiplyInPairs))};
  // Whole numbers lose nothing in quantizing, so all the forms have the same answer.
  if (values == Values::kWhole) return bench.verifyAll(forms, dequantized);

  bench.section("Multiply " + formatShape(rows, columns) + " weights by a vector");
  const Cublas handle(stream);
  auto withCublas = [&] { multiplyWithCublas(handle, weights, x, y, rows, columns); };
  forms.push_back(library("cublas", "cublasGemmEx, FP16", withCublas).on(original));
  forms.push_back(readLimit(deviceWords, words, stream));
  bench.compare(dequantized, forms);
  const double error = reference.quantizationError();
  bench.observe("quantization_error", error,
                "Quantizing the weights changes y by " + formatFigure(100 * error) +
                    "%, as a root mean square.");
}

int main(int argc, char** argv) {
  Options options("quantizedGemv",
                  "Why is generating a token bound by memory, and what do 4-bit weights buy?",
                  {"Rows", 10'007, 28'672, 1 << 30});
  int columns = 0;
  options.addInteger("columns", "A multiple of 128, or 0 for 8,320 (8,192 with --benchmark)",
                     columns, 0, 1 << 20);
  options.parseOrExit(argc, argv);
  if (columns % kGroup != 0) options.refuse("--columns must be a multiple of 128");
  if (columns == 0) columns = options.benchmark ? 8192 : 8320;

  Bench bench(options);
  compareForms(bench, static_cast<int>(options.size), columns, Values::kRealistic);
  compareForms(bench, 131, columns, Values::kWhole);
  return bench.finish();
}
