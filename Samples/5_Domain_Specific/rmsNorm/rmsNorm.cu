// What does fusing kernels buy?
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

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <cub/block/block_reduce.cuh>

#include "helper_cuda.h"

constexpr int kThreads = 512;  // In every step, one block of this size handles one row.

// `weight` is one row. The other arrays have `rows` rows of `length` halves, with no gaps between
// them. `sum` is an output too, because it is the residual of the next layer.
struct Batch {
  const half *x, *residual, *weight;
  half *sum, *out;
  int rows, length;
  float epsilon;  // A small number, such as 1e-5, so that a row of zeros is not divided by zero.
};

// Checks what every step needs of its caller. Returns false if there is nothing to do.
bool checkBatch(Batch b) {
  checkRequirement(b.rows >= 0 && b.length >= 0 && b.length <= 1 << 30,
                   "0 or more rows, of 0 to 2^30 halves");
  checkRequirement(b.epsilon >= 0, "an epsilon of 0 or more");
  const std::size_t count = std::size_t(b.rows) * b.length;
  if (count == 0) return false;
  auto outputsAvoid = [&](const half* input, std::size_t size) {
    return samples::areDisjoint(b.sum, count, input, size) &&
           samples::areDisjoint(b.out, count, input, size);
  };
  checkRequirement(outputsAvoid(b.x, count) && outputsAvoid(b.residual, count) &&
                       outputsAvoid(b.weight, b.length) &&
                       samples::areDisjoint(b.sum, count, b.out, count),
                   "outputs that overlap neither an input nor each other");
  return true;
}

// ---- Step 1: one kernel adds, and another normalizes ----

// The squares are floats, because 256 squared is already more than the largest half, 65,504.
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
    sum[start + i] = __hadd(x[start + i], residual[start + i]);  // __hadd adds two halves.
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
// them again. Each sum is still rounded to a half, as in step 1, so fusing changes no result.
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

// A chunk is 8 halves. It is moved as a uint4, which takes one instruction. A half2 is a pair of
// halves. A struct of four of them would be easier to read, but the compiler may copy such a struct
// in four pieces.
constexpr int kChunk = 8;

__device__ half2* pairsOf(uint4& chunk) { return reinterpret_cast<half2*>(&chunk); }

// __hadd2 adds two pairs of halves in one instruction.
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

// ---- Step 4: the row stays in registers, and is read only once ----

// Each thread keeps kChunks chunks of the row. An array can stay in registers only if the compiler
// knows every index into it, so kChunks is a template parameter, and the loops are unrolled.
template <int kChunks>
__global__ void __launch_bounds__(kThreads) registerKernel(Batch b) {
  const Row row = rowOfBlock(b);
  uint4 values[kChunks] = {}, residuals[kChunks] = {}, weights[kChunks] = {};
  // All the loads of the row come before the first use of any, so they are in flight together.
#pragma unroll
  for (int k = 0; k < kChunks; ++k) {
    const int i = k * kThreads + threadIdx.x;
    if (i < row.chunks) values[k] = row.x[i];
    if (i < row.chunks) residuals[k] = row.residual[i];
  }
  float squares = 0;
#pragma unroll
  for (int k = 0; k < kChunks; ++k) {
    const int i = k * kThreads + threadIdx.x;
    values[k] = addChunks(values[k], residuals[k]);
    squares += squaresOf(values[k]);  // Beyond the end of the row, the values are zeros.
    if (i < row.chunks) row.sum[i] = values[k];
    if (i < row.chunks) weights[k] = row.weight[i];  // It arrives while the block adds its squares.
  }
  const float inverse = inverseRms(squares, b.length, b.epsilon);
#pragma unroll
  for (int k = 0; k < kChunks; ++k) {
    const int i = k * kThreads + threadIdx.x;
    if (i < row.chunks) row.out[i] = normalizeChunk(values[k], inverse, weights[k]);
  }
}

// This is the function to call. It takes any length and any alignment, because it calls step 3 for
// rows that are too long for the registers, or not in whole chunks. It launches the smallest kernel
// that holds the row, because fewer registers for each thread let more blocks be resident.
void addAndNorm(Batch b, cudaStream_t stream) {
  if (!checkBatch(b)) return;
  const int each = (b.length - 1) / (kThreads * kChunk) + 1;  // Chunks for each thread.
  if (each > 4 || !isInWholeChunks(b)) return addAndNormWidely(b, stream);
  auto kernel = registerKernel<1>;
  if (each > 1) kernel = registerKernel<2>;
  if (each > 2) kernel = registerKernel<4>;
  kernel<<<b.rows, kThreads, 0, stream>>>(b);
  getLastCudaError("registerKernel");
}

// ---- Checking and timing ----

#include "helper_bench.h"

using namespace samples;

// After this many, the rows repeat, which keeps the CPU's reference short. It is a prime.
constexpr std::size_t kDistinctRows = 257;
constexpr float kEpsilon = 1e-5F;

// All of x, and then all of the residual. Each row has a size of its own. In the smallest rows,
// epsilon changes the result by several percent, and in the largest, squares overflow a half.
//
// Among thousands of similar values, one lost square would change the result by less than its
// rounding does. So every 257th value of x is an outlier, 64 times as large, and each column has
// one in some row. In a row of 20,000, losing one changes the result by ten times the tolerance.
struct Inputs {
  SignedValues values;
  std::size_t length, count;

  __host__ __device__ half operator()(std::size_t i) const {
    const bool isResidual = i >= count;
    const std::size_t row = (isResidual ? i - count : i) / length % kDistinctRows;
    const std::size_t column = i % length;
    const bool isOutlier = !isResidual && column % kDistinctRows == row;
    const float size = static_cast<float>(1 << row % 13) / 512;
    return __float2half(size * (isOutlier ? 64 : values(2 * (row * length + column) + isResidual)));
  }
};

// `sum` is rounded once, so it must be exact. `out` is rounded to a half's 11 bits, which changes
// it by up to 2^-11 of itself, or by 2^-25 if it is below 2^-14. Before that come floats, which
// each operation changes by up to 2^-24: a thread's own additions, and fewer than 64 others.
static Tolerance toleranceOfOut(int length) {
  return {0x1p-11 + (static_cast<double>(length) / kThreads + 64) * 0x1p-24, 0x1p-25};
}

static void compareForms(Bench& bench, int rows, int length, bool timed) {
  const std::size_t count = std::size_t(rows) * length;
  const std::size_t distinct = std::min(count, kDistinctRows * length);
  requireMemory(2 * distinct * sizeof(float), (4 * count + length) * sizeof(half));
  const DeviceArray<half> in(2 * count), weight(length), results(2 * count);
  const Batch batch{in, in + count, weight, results, results + count, rows, length, kEpsilon};
  const Stream stream;
  const Inputs inputs{{bench.options.seed, 0}, std::size_t(length), count};
  const SeededValues weights(bench.options.seed, 1);
  fillDevice(in.get(), 2 * count, inputs);
  fillDevice(weight.get(), length, weights);

  std::vector<float> sums(distinct), outs(distinct);
  forEachRow(distinct / length, length, [&](std::size_t row) {
    const std::size_t start = row * length;
    double squares = 0;
    for (std::size_t i = start; i < start + length; ++i) {
      sums[i] = __float2half(__half2float(inputs(i)) + __half2float(inputs(count + i)));
      squares += double{sums[i]} * sums[i];
    }
    const double rms = std::sqrt(squares / length + kEpsilon);
    for (int i = 0; i < length; ++i)
      outs[start + i] = sums[start + i] / rms * toDouble(__float2half(weights(i)));
  });
  auto sum = [&](std::size_t i) { return sums[i % distinct]; };
  auto out = [&](std::size_t i) { return outs[i % distinct]; };
  // Every form's rate counts the two reads and two writes that none of them can avoid.
  const auto problem = Problem{{4 * count * sizeof(half)},
                               {deviceOutput(batch.sum, count, sum),
                                deviceOutput(batch.out, count, out, toleranceOfOut(length))}}
                           .in(stream);
  auto calling = [&](auto* function) { return [&, function] { function(batch, stream); }; };
  std::vector<Form> forms{step(1, "separate", "two kernels", calling(addAndNormSeparately)),
                          step(2, "fused", "one kernel", calling(addAndNormFused)),
                          step(3, "wide", "16-byte loads and stores", calling(addAndNormWidely)),
                          step(4, "tuned", "the row in registers", calling(addAndNorm))};
  if (!timed) return bench.verifyAll(forms, problem.named("_" + std::to_string(length)));

  bench.section("Add and normalize " + formatQuantity(rows, "row") + " of length " +
                formatCount(length));
  forms.push_back(
      copyLimit(problem, results.get(), in.get(), 2 * count, inputs, "copy both inputs"));
  bench.compare(problem, forms);
  if (!isInWholeChunks(batch))
    bench.note("The length is not a multiple of 8, so wide and tuned run the kernel of fused.");
}

int main(int argc, char** argv) {
  Options options("rmsNorm", "What does fusing kernels buy?",
                  {"Halves in a row", 4000, 4096, 1 << 30});
  int rows = 0;
  options.addInteger("rows", "Rows, or 0 for 10,007 (32,768 with --benchmark)", rows, 0, 1 << 24);
  options.parseOrExit(argc, argv);
  if (rows == 0) rows = options.benchmark ? 32'768 : 10'007;

  Bench bench(options);
  compareForms(bench, rows, static_cast<int>(options.size), true);
  // Step 4's other paths: an odd length, 2 and 4 chunks a thread, and a row that it cannot keep.
  for (const int length : {1003, 5000, 13'000, 20'008})
    compareForms(bench, kDistinctRows, length, false);
  return bench.finish();
}
