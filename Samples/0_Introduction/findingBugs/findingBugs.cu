// My kernel is wrong. How do I find the bug?
//
// A bug in a kernel seldom stops the program at the line that has it. The program may give a wrong
// answer with no error, or an error from a call that did nothing wrong, or even the right answer.
// Each step below has one common bug, and names the tool that finds it:
//
//   step   --bug=          what you see                    what finds it
//    1     bounds          usually the right answer        compute-sanitizer's memcheck
//    2     race            some wrong elements, or none    compute-sanitizer's racecheck
//    3     uninitialized   often the right answer          compute-sanitizer's initcheck
//    4     launch          no result, and no error         getLastCudaError, or memcheck
//    5     late            an error from a later call      CUDA_LAUNCH_BLOCKING=1, then memcheck
//
// compute-sanitizer comes with the toolkit. It runs your program, and checks what the kernels do
// as they run. memcheck, racecheck and initcheck are three of its tools, which its option --tool
// chooses between. Compile with -lineinfo, so that its reports can name the line in the source.
//
// EVERY FUNCTION WHOSE NAME STARTS WITH `buggy` IS WRONG ON PURPOSE. Do not copy or call those.
// Each is followed by its fixed version, which is safe to copy and uses none of them.
//
// The rule: a right answer does not show that a kernel is right. Check every launch, and run
// compute-sanitizer on every new kernel, with a size that is not a multiple of the block size.

#include <cuda_runtime.h>

#include <cstddef>

#include "helper_cuda.h"

constexpr int kThreadsPerBlock = 256;

unsigned blocksFor(std::size_t count) { return (count + kThreadsPerBlock - 1) / kThreadsPerBlock; }

// Every step reads `count` floats and writes as many, in two arrays that must not overlap. This
// checks that, and returns false if there is nothing to do.
bool checkArrays(const float* in, const float* out, std::size_t count) {
  checkRequirement(samples::areDisjoint(out, count, in, count),
                   "an output that does not overlap the input");
  return count > 0;
}

// ---- Step 1: an index past the end. The task is to double every element ----

// Like host memory, the GPU's memory is managed in pages, and the GPU itself notices only an access
// to a page that the program may not use. Its pages are large, so the float after an array's end is
// nearly always in the same page as the array. The access then succeeds, and a write damages what
// is stored there. memcheck knows the exact size of every allocation, so it reports the access.
__global__ void buggyDoubleKernel(const float* in, float* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i <= count) out[i] = 2 * in[i];  // BUG: the last element is number count - 1.
}

void buggyDoubleAll(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  buggyDoubleKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, out, count);
  getLastCudaError("buggyDoubleKernel");
}

__global__ void doubleKernel(const float* in, float* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = 2 * in[i];
}

void doubleAll(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  doubleKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, out, count);
  getLastCudaError("doubleKernel");
}

// ---- Step 2: a missing barrier. The task is to reverse each tile of 256 elements ----

// Thread 0 reads what thread 255 stores, but they are in different warps, and either warp may run
// first. This is a data race: two threads use the same memory, at least one of them writes it, and
// nothing sets their order. racecheck reports a race in shared memory even if the threads happened
// to run in the order that you wanted.
//
// A block reverses the `length` elements from `start` on. Only the last tile can be shorter.
__global__ void buggyReverseKernel(const float* in, float* out, std::size_t count) {
  __shared__ float tile[kThreadsPerBlock];
  const std::size_t start = std::size_t{blockIdx.x} * blockDim.x;
  const unsigned length = count - start < blockDim.x ? count - start : blockDim.x;
  if (threadIdx.x < length) tile[threadIdx.x] = in[start + threadIdx.x];
  // BUG: nothing makes this thread wait until the others have stored their elements.
  if (threadIdx.x < length) out[start + threadIdx.x] = tile[length - 1 - threadIdx.x];
}

void buggyReverseTiles(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  buggyReverseKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, out, count);
  getLastCudaError("buggyReverseKernel");
}

__global__ void reverseKernel(const float* in, float* out, std::size_t count) {
  __shared__ float tile[kThreadsPerBlock];
  const std::size_t start = std::size_t{blockIdx.x} * blockDim.x;
  const unsigned length = count - start < blockDim.x ? count - start : blockDim.x;
  if (threadIdx.x < length) tile[threadIdx.x] = in[start + threadIdx.x];
  __syncthreads();  // It stands outside the `if`, so that every thread of the block reaches it.
  if (threadIdx.x < length) out[start + threadIdx.x] = tile[length - 1 - threadIdx.x];
}

void reverseTiles(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  reverseKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, out, count);
  getLastCudaError("reverseKernel");
}

// ---- Step 3: a read of uninitialized memory. The task is to add up three neighbours ----

// out[i] must become in[i] + in[i + 1] + in[i + 2], without the terms that are past the end.
//
// cudaMalloc does not clear the memory that it returns. In a short program that memory often holds
// zeros, so this kernel passes its test. In a longer one, it holds what an earlier array left.
// initcheck remembers which bytes of global memory have been written, and reports a read of others.
__global__ void buggyMovingSumKernel(const float* in, float* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  // BUG: += reads out[i] before anything has written it.
  for (std::size_t j = i; j < i + 3 && j < count; ++j) out[i] += in[j];
}

void buggyMovingSum(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  buggyMovingSumKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, out, count);
  getLastCudaError("buggyMovingSumKernel");
}

__global__ void movingSumKernel(const float* in, float* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float sum = 0;
  for (std::size_t j = i; j < i + 3 && j < count; ++j) sum += in[j];
  out[i] = sum;
}

void movingSum(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  movingSumKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, out, count);
  getLastCudaError("movingSumKernel");
}

// ---- Step 4: a launch that is refused, and not checked. The task is to negate every element ----

// This kernel is right. The bug is in its launch.
__global__ void negateKernel(const float* in, float* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = -in[i];
}

// This launch asks for 256 blocks of blocksFor(count) threads. That is the right number of threads
// in all, so it works while a block has at most 1,024, which is up to 1,024 * 256 elements. Beyond
// that, CUDA refuses it, and the kernel never enters the stream. Nothing in the stream has failed,
// so the wait succeeds. Only cudaGetLastError, which our getLastCudaError calls, returns the error.
void buggyNegateAll(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  // BUG: the number of blocks and the number of threads are swapped.
  negateKernel<<<kThreadsPerBlock, blocksFor(count), 0, stream>>>(in, out, count);
  checkCudaErrors(cudaStreamSynchronize(stream));  // BUG: this does not check the launch.
}

void negateAll(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  negateKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, out, count);
  getLastCudaError("negateKernel");
}

// ---- Step 5: an error that a later call reports. The task is to multiply by a factor ----

// `factor` points to one float in device memory, outside `out`. The factor is optional: if the
// pointer is null, the elements must be copied unchanged.
//
// The GPU notices a read through a null pointer, and stops the kernel. But the launch has returned
// by then, and its check has passed, so a later call gets the error. That error is sticky: CUDA
// cannot be used again in this process, and the calls after that one fail too.
__global__ void buggyScaleKernel(const float* in, const float* factor, float* out,
                                 std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = *factor * in[i];  // BUG: `factor` may be null.
}

// With CUDA_LAUNCH_BLOCKING=1 in the environment, a launch returns only when its kernel has ended.
// The check here then gets the error, and names the kernel that caused it.
void buggyScaleAll(const float* in, const float* factor, float* out, std::size_t count,
                   cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  buggyScaleKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, factor, out, count);
  getLastCudaError("buggyScaleKernel");
}

__global__ void scaleKernel(const float* in, const float* factor, float* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = factor == nullptr ? in[i] : *factor * in[i];
}

void scaleAll(const float* in, const float* factor, float* out, std::size_t count,
              cudaStream_t stream) {
  if (!checkArrays(in, out, count)) return;
  checkRequirement(factor == nullptr || factor < out || factor >= out + count,
                   "a factor that is outside the output");
  scaleKernel<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(in, factor, out, count);
  getLastCudaError("scaleKernel");
}

// ---- Checking and timing ----

#include "helper_bench.h"

using namespace samples;

// The input, and element i of each step's answer. The CPU does the same operations in the same
// order as the GPU, and none is a multiply-add that could be fused, so every match is exact.
struct Reference {
  SeededValues in;
  std::size_t count;

  float doubled(std::size_t i) const { return 2 * in(i); }
  float reversed(std::size_t i) const {
    const std::size_t start = i - i % kThreadsPerBlock;
    return in(std::min(start + kThreadsPerBlock, count) - 1 - (i - start));
  }
  float summed(std::size_t i) const { return in(i) + inOrZero(i + 1) + inOrZero(i + 2); }
  float negated(std::size_t i) const { return -in(i); }
  float unscaled(std::size_t i) const { return in(i); }
  float inOrZero(std::size_t i) const { return i < count ? in(i) : 0; }
};

template <decltype(scaleAll)* scale>
static void withNoFactor(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  scale(in, nullptr, out, count, stream);
}

struct Step {
  using Function = void (*)(const float*, float*, std::size_t, cudaStream_t);

  const char *bug, *form;
  Function buggy, fixed;
  float (Reference::*expected)(std::size_t) const;
};

constexpr Step kSteps[] = {
    {"bounds", "doubled", buggyDoubleAll, doubleAll, &Reference::doubled},
    {"race", "reversed", buggyReverseTiles, reverseTiles, &Reference::reversed},
    {"uninitialized", "summed", buggyMovingSum, movingSum, &Reference::summed},
    {"launch", "negated", buggyNegateAll, negateAll, &Reference::negated},
    {"late", "unscaled", withNoFactor<buggyScaleAll>, withNoFactor<scaleAll>, &Reference::unscaled},
};

static Output outputOf(const Step& step, const Reference& reference, float* out) {
  auto expected = [=](std::size_t i) { return (reference.*step.expected)(i); };
  return deviceOutput(out, reference.count, expected);
}

static void checkFixed(Bench& bench, const Reference& reference, const float* in, float* out) {
  const std::size_t count = reference.count;
  bench.section("The fixed kernels, on " + formatQuantity(count, "float"));
  const Stream stream;
  auto verify = [&](const char* name, const Output& output, const std::function<void()>& run) {
    return bench.verify(name, Problem{{}, {output}}.in(stream), run);
  };
  for (const Step& step : kSteps) {
    auto run = [&] { step.fixed(in, out, count, stream); };
    if (verify(step.form, outputOf(step, reference, out), run)) {
      bench.note(std::string("Right: ") + step.form + ", without the bug '" + step.bug + "'.");
    }
  }
  // Step 5 once more, with the first input as its factor.
  auto scaled = [=](std::size_t i) { return reference.in(0) * reference.in(i); };
  verify("scaled", deviceOutput(out, count, scaled), [&] { scaleAll(in, in, out, count, stream); });
}

// This does not go through bench.verify, which would hide two of the bugs: it writes every output
// before the run, and it looks for a refused launch afterwards.
static void runBug(Bench& bench, const Step& step, const Reference& reference, const float* in,
                   float* out) {
  bench.section(std::string("The bug '") + step.bug + "', on " +
                formatQuantity(reference.count, "float"));
  // NaNs show which elements a kernel leaves out. But step 3 is about memory that nothing wrote.
  if (step.buggy != buggyMovingSum) poisonDevice(out, reference.count);
  step.buggy(in, out, reference.count, cudaStreamLegacy);
  checkCudaErrors(cudaDeviceSynchronize());
  const Comparison result = outputOf(step, reference, out).compare();
  const char* luck = result.passed() ? "the answer is right, but only by luck" : "";
  bench.checkForm(step.bug, "", result, luck);
}

static void runSteps(Bench& bench, const Step* bug) {
  const std::size_t count = bench.options.size;
  requireMemory(0, 2 * count * sizeof(float));
  const DeviceArray<float> in(count), out(count);
  const Reference reference{SeededValues(bench.options.seed, 0), count};
  fillDevice(in.get(), count, reference.in);
  if (bug != nullptr) return runBug(bench, *bug, reference, in, out);
  checkFixed(bench, reference, in, out);
}

int main(int argc, char** argv) {
  Options options("findingBugs", "How do you find the bug in a kernel?",
                  {"Floats", 1'000'003, std::size_t{1} << 28, std::size_t{1} << 38});
  std::vector<std::string> names;
  for (const Step& step : kSteps) names.emplace_back(step.bug);
  const std::string choices = "one of " + joinWithCommas(names);
  const Step* bug = nullptr;
  options.add("bug", "NAME", "Run a bug once, and fail: " + choices, [&](const std::string& name) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) throw UsageError("--bug takes " + choices + ", not '" + name + "'");
    bug = &kSteps[found - names.begin()];
  });
  options.parseOrExit(argc, argv);
  for (const std::string other : {"form", "repeats", "benchmark", "at-least"}) {
    if (bug != nullptr && options.given(other)) options.refuse("--bug cannot go with --" + other);
  }

  Bench bench(options);
  runSteps(bench, bug);
  return bench.finish();
}
