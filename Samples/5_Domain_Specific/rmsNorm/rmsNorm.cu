// What do you gain by fusing kernels?
//
// A language model keeps one row of numbers for each token, which is a word or a part of one. The
// rows pass through a series of computations, called layers. The model adds a layer's result, x, to
// the row that went into the layer, which is called the residual. Then it divides the new row by
// its root mean square (RMS), and multiplies each column by a weight. That is RMSNorm, from Zhang
// and Sennrich, "Root Mean Square Layer Normalization" (2019):
//
//   sum[i] = x[i] + residual[i]                            for each column i of a row
//   rms    = sqrt(the mean of all sum[i]^2 + epsilon)      one number for the row
//   out[i] = sum[i] / rms * weight[i]
//
// There is so little arithmetic that nearly all the time goes into reading and writing global
// memory. To fuse two kernels is to make them one, so that what the first hands to the second can
// stay on the chip:
//
//   two kernels    x, residual -> [add] -> sum -> [normalize] -> out      3 reads and 2 writes
//   fused          x, residual -> [add, normalize] -> sum, out            2 reads and 2 writes
//
// The rule: count the bytes that a chain of memory-bound kernels moves, and fuse to move fewer.
//
// Steps 1 to 3 are here. Step 4, in any_length.cuh, is the one to copy. It also takes BF16.

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <cub/block/block_reduce.cuh>

#include "any_length.cuh"
#include "batch.cuh"
#include "helper_cuda.h"

constexpr int kThreads = 512;  // In steps 1 to 3, one block of this size handles one row.

// ---- Step 1: one kernel adds, and another normalizes ----

// The squares are floats, because 256 squared is already more than FP16 can hold, 65,504.
__device__ float square(half value) { return __half2float(value) * __half2float(value); }

// Every thread of the block calls this once, with its part of the row's sum of squares. CUB's
// BlockReduce adds the parts, but only thread 0 gets the total. rsqrtf(v) is 1 / sqrt(v).
__device__ float inverseRms(float squares, int length, float epsilon) {
  using BlockReduce = cub::BlockReduce<float, kThreads>;
  __shared__ BlockReduce::TempStorage scratch;
  __shared__ float inverse;
  const float total = BlockReduce(scratch).Sum(squares);
  if (threadIdx.x == 0) inverse = rsqrtf(total / length + epsilon);
  __syncthreads();
  return inverse;
}

__device__ half normalize(half value, float inverse, half weight) {
  return __float2half(__half2float(value) * inverse * __half2float(weight));
}

__global__ void addKernel(const half* __restrict__ x, const half* __restrict__ residual,
                          half* __restrict__ sum, int length) {
  const std::size_t start = std::size_t{blockIdx.x} * length;
  for (int i = threadIdx.x; i < length; i += kThreads)
    sum[start + i] = __hadd(x[start + i], residual[start + i]);  // __hadd adds in FP16.
}

// The second loop reads the row again. Unless the row is very long, it is still in a cache.
__global__ void normalizeKernel(const half* __restrict__ sum, const half* __restrict__ weight,
                                half* __restrict__ out, int length, float epsilon) {
  const std::size_t start = std::size_t{blockIdx.x} * length;
  float squares = 0;
  for (int i = threadIdx.x; i < length; i += kThreads) squares += square(sum[start + i]);
  const float inverse = inverseRms(squares, length, epsilon);
  for (int i = threadIdx.x; i < length; i += kThreads)
    out[start + i] = normalize(sum[start + i], inverse, weight[i]);
}

void addAndNormSeparately(Batch b, cudaStream_t stream) {
  if (!checkBatch(b)) return;
  addKernel<<<b.rows, kThreads, 0, stream>>>(b.x, b.residual, b.sum, b.length);
  getLastCudaError("addKernel");
  normalizeKernel<<<b.rows, kThreads, 0, stream>>>(b.sum, b.weight, b.out, b.length, b.epsilon);
  getLastCudaError("normalizeKernel");
}

// ---- Step 2: the two kernels are fused ----

// No kernel reads `sum` any more. The second loop finds x and the residual in a cache, and adds
// them again. Each sum is still rounded to FP16, as in step 1, so fusing changes no result.
__global__ void fusedKernel(const half* __restrict__ x, const half* __restrict__ residual,
                            const half* __restrict__ weight, half* __restrict__ sum,
                            half* __restrict__ out, int length, float epsilon) {
  const std::size_t start = std::size_t{blockIdx.x} * length;
  float squares = 0;
  for (int i = threadIdx.x; i < length; i += kThreads)
    squares += square(__hadd(x[start + i], residual[start + i]));
  const float inverse = inverseRms(squares, length, epsilon);
  for (int i = threadIdx.x; i < length; i += kThreads) {
    const half value = __hadd(x[start + i], residual[start + i]);
    sum[start + i] = value;
    out[start + i] = normalize(value, inverse, weight[i]);
  }
}

void addAndNormFused(Batch b, cudaStream_t stream) {
  if (!checkBatch(b)) return;
  fusedKernel<<<b.rows, kThreads, 0, stream>>>(b.x, b.residual, b.weight, b.sum, b.out, b.length,
                                               b.epsilon);
  getLastCudaError("fusedKernel");
}

// ---- Step 3: vectorized loads and stores, of 16 bytes each ----

// A chunk is 8 elements. It is moved as a uint4, which takes one instruction. A half2 is a pair of
// elements. A struct of four of them would be easier to read, but the compiler may copy such a
// struct in four pieces.
constexpr int kChunk = 8;

__device__ half2* pairsOf(uint4& chunk) { return reinterpret_cast<half2*>(&chunk); }

// __hadd2 adds two pairs in one instruction.
__device__ uint4 addChunks(uint4 a, uint4 b) {
#pragma unroll
  for (int i = 0; i < kChunk / 2; ++i) pairsOf(a)[i] = __hadd2(pairsOf(a)[i], pairsOf(b)[i]);
  return a;
}

__device__ float squaresOf(uint4 chunk) {
  const half2* pairs = pairsOf(chunk);
  float squares = 0;
#pragma unroll
  for (int i = 0; i < kChunk / 2; ++i) squares += square(pairs[i].x) + square(pairs[i].y);
  return squares;
}

__device__ uint4 normalizeChunk(uint4 values, float inverse, uint4 weights) {
#pragma unroll
  for (int i = 0; i < kChunk / 2; ++i) {
    const float2 value = __half22float2(pairsOf(values)[i]);
    const float2 weight = __half22float2(pairsOf(weights)[i]);
    pairsOf(values)[i] =
        __floats2half2_rn(value.x * inverse * weight.x, value.y * inverse * weight.y);
  }
  return values;
}

// This block's row of each array, in chunks.
struct Row {
  const uint4 *x, *residual, *weight;
  uint4 *sum, *out;
  int chunks;
};

__device__ Row rowOfBlock(Batch b) {
  const std::size_t start = std::size_t{blockIdx.x} * b.length;
  auto input = [](const half* array) { return reinterpret_cast<const uint4*>(array); };
  auto output = [](half* array) { return reinterpret_cast<uint4*>(array); };
  return {input(b.x + start),    input(b.residual + start), input(b.weight),
          output(b.sum + start), output(b.out + start),     b.length / kChunk};
}

// A uint4 must start at a multiple of 16 bytes, so every row must start at one too.
bool isInWholeChunks(Batch b) {
  return b.length % kChunk == 0 &&
         samples::areAlignedTo(16, b.x, b.residual, b.weight, b.sum, b.out);
}

__global__ void wideKernel(Batch b) {
  const Row row = rowOfBlock(b);
  float squares = 0;
  for (int i = threadIdx.x; i < row.chunks; i += kThreads)
    squares += squaresOf(addChunks(row.x[i], row.residual[i]));
  const float inverse = inverseRms(squares, b.length, b.epsilon);
  for (int i = threadIdx.x; i < row.chunks; i += kThreads) {
    const uint4 values = addChunks(row.x[i], row.residual[i]), weights = row.weight[i];
    row.sum[i] = values;
    row.out[i] = normalizeChunk(values, inverse, weights);
  }
}

// It takes any length and any alignment. Rows that are not in whole chunks use step 2.
void addAndNormWidely(Batch b, cudaStream_t stream) {
  if (!checkBatch(b)) return;
  if (!isInWholeChunks(b)) return addAndNormFused(b, stream);
  wideKernel<<<b.rows, kThreads, 0, stream>>>(b);
  getLastCudaError("wideKernel");
}

// ---- Checking and timing ----

#include "helper_bench.h"

using namespace samples;

// After this many, the rows repeat, which keeps the CPU's reference short. It is a prime.
constexpr std::size_t kDistinctRows = 257;
constexpr float kEpsilon = 1e-5F;

// All of x, and then all of the residual. Each row has a size of its own. In the smallest rows,
// epsilon changes the result by several percent, and in the largest, squares overflow FP16. In
// BF16, every fourth row is 2^100 times as large again, so that its squares overflow a float.
//
// Among thousands of similar values, one lost square would change the result by less than its
// rounding does. So every 257th value of x is an outlier, 64 times as large, and each column has
// one in some row. In a row of 20,000, losing one changes the result by ten times the tolerance.
template <typename T>
struct Inputs {
  SignedValues values;
  std::size_t length, count;

  __host__ __device__ T operator()(std::size_t i) const {
    const bool isResidual = i >= count;
    const std::size_t row = (isResidual ? i - count : i) / length % kDistinctRows;
    const std::size_t column = i % length;
    const bool isOutlier = !isResidual && column % kDistinctRows == row;
    const float size =
        static_cast<float>(1 << row % 13) * (kIsBf16<T> && row % 4 == 1 ? 0x1p91F : 0x1p-9F);
    return T(size * (isOutlier ? 64 : values(2 * (row * length + column) + isResidual)));
  }
};

// `sum` is rounded once, so it must be exact. `out` is rounded to FP16's 11 bits, which changes it
// by up to 2^-11 of itself, or by 2^-25 if it is below 2^-14. BF16 has 8 bits. Before that come
// floats, which each operation changes by up to 2^-24: a thread's own additions, and under 128
// more.
template <typename T>
static Tolerance toleranceOfOut(int length) {
  const double ofFloats = (static_cast<double>(length) / kThreads + 128) * 0x1p-24;
  return kIsBf16<T> ? Tolerance{0x1p-8 + ofFloats} : Tolerance{0x1p-11 + ofFloats, 0x1p-25};
}

template <typename T>
static void compareForms(Bench& bench, int rows, int length, const std::string& suffix,
                         bool timed) {
  const std::size_t count = std::size_t(rows) * length;
  const std::size_t distinct = std::min(count, kDistinctRows * length);
  // Two arrays share an allocation, so that the limit is one copy. The second starts at a multiple
  // of 16 bytes, as one from cudaMalloc would. Only the untimed checks in BF16 leave it unaligned.
  const std::size_t room = kIsBf16<T> && !timed ? count : (count + 7) / 8 * 8;
  requireMemory(2 * distinct * sizeof(float), (4 * room + length) * sizeof(T));
  const DeviceArray<T> in(2 * room), weight(length), results(2 * room);
  const BatchOf<T> batch{in, in + room, weight, results, results + room, rows, length, kEpsilon};
  const Stream stream;
  const Inputs<T> inputs{{bench.options.seed, 0}, std::size_t(length), room};
  const SeededValues weights(bench.options.seed, 1);
  fillDevice(in.get(), 2 * room, inputs);
  fillDevice(weight.get(), length, weights);

  std::vector<float> sums(distinct), outs(distinct);
  forEachRow(distinct / length, length, [&](std::size_t row) {
    const std::size_t start = row * length;
    double squares = 0;
    for (std::size_t i = start; i < start + length; ++i) {
      sums[i] = T(float(inputs(i)) + float(inputs(room + i)));
      squares += double{sums[i]} * sums[i];
    }
    const double rms = std::sqrt(squares / length + kEpsilon);
    for (int i = 0; i < length; ++i) outs[start + i] = sums[start + i] / rms * float(T(weights(i)));
  });
  auto sum = [&](std::size_t i) { return sums[i % distinct]; };
  auto out = [&](std::size_t i) { return outs[i % distinct]; };
  // Every form's rate counts the two reads and two writes that none of them can avoid.
  const auto problem = Problem{{4 * count * sizeof(T)},
                               {deviceOutput(batch.sum, count, sum),
                                deviceOutput(batch.out, count, out, toleranceOfOut<T>(length))}}
                           .in(stream)
                           .named(suffix);
  auto calling = [&](auto* function) { return [&, function] { function(batch, stream); }; };
  std::vector<Form> forms;
  if constexpr (!kIsBf16<T>) {
    forms = {step(1, "separate", "two kernels", calling(addAndNormSeparately)),
             step(2, "fused", "one kernel", calling(addAndNormFused)),
             step(3, "wide", "16-byte loads and stores", calling(addAndNormWidely))};
  }
  forms.push_back(step(4, "tuned", "threads per row chosen by length", calling(addAndNorm<T>)));
  if (!timed) return bench.verifyAll(forms, problem);

  bench.section("Add and normalize " + formatQuantity(rows, "row") + " of length " +
                formatCount(length) + (kIsBf16<T> ? ", in BF16" : ", in FP16"));
  forms.push_back(
      copyLimit(problem, results.get(), in.get(), 2 * room, inputs, "copy both inputs"));
  bench.compare(problem, forms);
  if (!kIsBf16<T> && length % kChunk != 0)
    bench.note("The length is not a multiple of 8, so step 3 runs step 2's kernel.");
}

int main(int argc, char** argv) {
  constexpr int kShort = 128;
  Options options("rmsNorm", "What do you gain by fusing kernels?",
                  {"Elements in a row", 4000, 4096, 1 << 30});
  int rows = 0;
  bool bf16 = false;
  options.addInteger(
      "rows",
      "Rows, or 0 for 10,007 (32,768 with --benchmark). If given, the short rows are not timed",
      rows, 0, 1 << 28);
  options.addFlag("bf16", "Time BF16 in place of FP16. Only step 4 takes it", bf16);
  options.parseOrExit(argc, argv);
  if (rows == 0) rows = options.benchmark ? 32'768 : 10'007;

  Bench bench(options);
  const auto compare = bf16 ? compareForms<__nv_bfloat16> : compareForms<half>;
  compare(bench, rows, static_cast<int>(options.size), "", true);
  const int shortRows = std::min<std::size_t>(rows * options.size, 1 << 24) / kShort;
  if (options.size > kShort && !options.given("rows"))
    compare(bench, shortRows, kShort, "_short", true);
  // Step 4's other paths, in both types. The last rows are too long for a cluster's registers.
  const int shapes[][2] = {{257, 21}, {257, 72}, {257, 1027}, {3, 270'001}};
  for (const auto& [count, length] : shapes) {
    const std::string suffix = "_" + std::to_string(length);
    compareForms<half>(bench, count, length, suffix, false);
    compareForms<__nv_bfloat16>(bench, count, length, suffix + "_bf16", false);
  }
  return bench.finish();
}
