// How do copies and kernels overlap?
//
// A stream is a queue of GPU work. Work in one stream runs in order, and work in different streams
// may run at the same time. Most GPUs have a copy engine for each direction, so they can copy data
// in, run a kernel and copy data out all at once. To use that, divide the array into pieces, called
// chunks, and give the chunks to several streams in turn. Time runs to the right here:
//
//   one piece   |-------- in --------|------ kernel ------|-------- out -------|
//
//   stream 0    |  in  |kernel| out  |
//   stream 1           |  in  |kernel| out  |
//   stream 2                  |  in  |kernel| out  |
//
// The rule: to get this overlap, use pinned host memory, and put every copy and launch into a
// stream that you created. If you lose the overlap, CUDA reports no error: the result is the same,
// but it takes longer.

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "helper_cuda.h"

constexpr int kThreads = 256;
// With this many rounds, the kernel takes about as long as a copy, on an H100.
constexpr int kRounds = 1024;

// The arithmetic means nothing. It stands for any work that treats each element independently.
__global__ void scramble(unsigned* data, std::size_t count, unsigned multiplier) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  unsigned value = data[i];
  for (int round = 0; round < kRounds; ++round) value = value * multiplier + 1;
  data[i] = value;
}

// An array to copy to the GPU, process there, and copy back.
struct Job {
  const unsigned* input;  // On the host.
  unsigned* output;       // On the host.
  unsigned* data;         // On the device.
  std::size_t count;
  unsigned multiplier;

  // The part of this job that starts at element `first`. It has `length` elements, or fewer if the
  // job ends sooner.
  Job chunk(std::size_t first, std::size_t length) const {
    return {input + first, output + first, data + first, std::min(length, count - first),
            multiplier};
  }
};

// Puts a job's copy in, its kernel and its copy out into one stream, which runs them in that order.
// With pinned memory, all three calls return at once, without waiting for the GPU.
void enqueue(Job job, cudaStream_t stream) {
  if (job.count == 0) return;
  const std::size_t bytes = job.count * sizeof(unsigned);
  checkCudaErrors(cudaMemcpyAsync(job.data, job.input, bytes, cudaMemcpyHostToDevice, stream));
  // A launch can take two more arguments. The third is a number of bytes of extra shared memory to
  // give each block, and this kernel needs none. The fourth is the stream.
  scramble<<<(job.count + kThreads - 1) / kThreads, kThreads, 0, stream>>>(job.data, job.count,
                                                                           job.multiplier);
  getLastCudaError("scramble");
  checkCudaErrors(cudaMemcpyAsync(job.output, job.data, bytes, cudaMemcpyDeviceToHost, stream));
}

// ---- Step 1: the whole array in one piece, from pageable memory ----

// Any stream works here, even the default one. Step 3 shows how to create a stream.
void runInOnePiece(Job job, cudaStream_t stream) {
  enqueue(job, stream);
  checkCudaErrors(cudaStreamSynchronize(stream));
}

// ---- Step 2: the same function, called with pinned memory ----

// cudaMallocHost allocates pinned memory, as bandwidthTest's cudaHostAlloc does with its default
// flags. The GPU can copy such memory without the CPU's help.
unsigned* allocatePinned(std::size_t count) {
  unsigned* memory = nullptr;
  checkCudaErrors(cudaMallocHost(&memory, count * sizeof(unsigned)));
  return memory;
}

void freePinned(unsigned* memory) { checkCudaErrors(cudaFreeHost(memory)); }

// ---- Step 3: chunks in several streams. Step 4 is the same code with too many chunks ----

// One stream for each thing that can happen at once: a copy in, a kernel, and a copy out.
using Streams = std::array<cudaStream_t, 3>;

Streams createStreams() {
  Streams streams{};
  for (cudaStream_t& stream : streams) checkCudaErrors(cudaStreamCreate(&stream));
  return streams;
}

void destroyStreams(const Streams& streams) {
  for (cudaStream_t stream : streams) checkCudaErrors(cudaStreamDestroy(stream));
}

// The number of elements in each chunk. `chunks` must be at least 1. The length is rounded up to
// whole 4 KiB pages, because copies of whole pages are fastest. The rounding can leave fewer chunks
// than were asked for.
std::size_t chunkLength(std::size_t count, std::size_t chunks) {
  checkRequirement(chunks >= 1, "at least one chunk");
  constexpr std::size_t kPage = 4096 / sizeof(unsigned);
  return ((std::max<std::size_t>(count, 1) - 1) / kPage / chunks + 1) * kPage;
}

// The first chunk's copy in and the last chunk's copy out cannot overlap with anything, and smaller
// chunks make those two copies shorter. But every copy and launch has a fixed cost of some
// microseconds, so with too many chunks those costs take more time than the overlap saves.
void runInChunks(Job job, std::size_t chunks, const Streams& streams) {
  const std::size_t length = chunkLength(job.count, chunks);
  for (std::size_t c = 0; c * length < job.count; ++c) {
    enqueue(job.chunk(c * length, length), streams[c % streams.size()]);
  }
  for (cudaStream_t stream : streams) checkCudaErrors(cudaStreamSynchronize(stream));
}

// ---- Step 5: a mistake, with the kernel in the default stream. Do not copy this one ----

// A launch that names no stream goes to the default stream. cudaStreamLegacy is that stream's
// explicit name, which is written here to make the mistake visible. Work in the default stream
// waits for all earlier work in the streams from cudaStreamCreate, and their later work waits for
// it. So no copy can run at the same time as a kernel.
void runWithStrayKernel(Job job, std::size_t chunks, const Streams& streams) {
  const std::size_t length = chunkLength(job.count, chunks);
  for (std::size_t c = 0; c * length < job.count; ++c) {
    const Job part = job.chunk(c * length, length);
    const std::size_t bytes = part.count * sizeof(unsigned);
    cudaStream_t stream = streams[c % streams.size()];
    checkCudaErrors(cudaMemcpyAsync(part.data, part.input, bytes, cudaMemcpyHostToDevice, stream));
    scramble<<<(part.count + kThreads - 1) / kThreads, kThreads, 0, cudaStreamLegacy>>>(
        part.data, part.count, part.multiplier);
    getLastCudaError("scramble");
    checkCudaErrors(cudaMemcpyAsync(part.output, part.data, bytes, cudaMemcpyDeviceToHost, stream));
  }
  for (cudaStream_t stream : streams) checkCudaErrors(cudaStreamSynchronize(stream));
}

// ---- Checking and timing ----

#include "helper_bench.h"

using namespace samples;

namespace {

Problem problemOf(unsigned* input, Job job, SeededBits words) {
  // One thread writes the input. On some hosts, data that is spread over the caches of many CPU
  // cores is copied at half the speed.
  for (std::size_t i = 0; i < job.count; ++i) input[i] = words(i);
  // All the rounds together are one multiplication and one addition, exactly.
  unsigned factor = 1, offset = 0;
  for (int round = 0; round < kRounds; ++round) {
    factor *= job.multiplier;
    offset = offset * job.multiplier + 1;
  }
  auto expected = [=](std::size_t i) { return words(i) * factor + offset; };
  const Problem problem{{2 * job.count * sizeof(unsigned)},
                        {hostOutput(job.output, job.count, expected)}};
  return problem.poisoning(job.data, job.count);
}

void compareForms(Bench& bench, std::size_t count, int chunks) {
  constexpr unsigned kMultiplier = 0x9E3779B5;
  constexpr int kTooMany = 2048;
  const std::size_t bytes = count * sizeof(unsigned);
  requireMemory(4 * bytes, 2 * bytes);
  bench.section("Copy " + formatBytes(bytes) +
                " in, run a kernel, copy it out (GB/s counts both ways)");
  const SeededBits words(bench.options.seed, 0), others(bench.options.seed, 1);
  const DeviceArray<unsigned> data(count), outgoing(count);
  const Streams streams = createStreams();

  std::vector<unsigned> ordinaryIn(count), ordinaryOut(count);
  const Job ordinary{ordinaryIn.data(), ordinaryOut.data(), data, count, kMultiplier};
  auto inOnePiece = [&](Job job) { return [&, job] { runInOnePiece(job, streams[0]); }; };
  const Form pageable = step(1, "pageable", "one piece, ordinary memory", inOnePiece(ordinary));

  unsigned* input = allocatePinned(count);
  const Job job{input, allocatePinned(count), data, count, kMultiplier};
  const Problem problem = problemOf(input, job, words);
  fillDevice(outgoing.get(), count, others);
  const Problem bothCopies{
      problem.work, {deviceOutput(job.data, count, words), hostOutput(job.output, count, others)}};
  auto copyBothWays = [&] {
    checkCudaErrors(cudaMemcpyAsync(data, input, bytes, cudaMemcpyHostToDevice, streams[0]));
    checkCudaErrors(
        cudaMemcpyAsync(job.output, outgoing, bytes, cudaMemcpyDeviceToHost, streams[1]));
    checkCudaErrors(cudaDeviceSynchronize());
  };
  auto inChunks = [&](int number, const char* name, int wanted) {
    const std::size_t made = divideRoundingUp(count, chunkLength(count, wanted));
    return step(number, name, formatQuantity(made, "chunk") + " in 3 streams",
                [&, wanted] { runInChunks(job, wanted, streams); });
  };
  auto withStrayKernel = [&] { runWithStrayKernel(job, chunks, streams); };
  const Timings timed = bench.timeAllInTurn(
      problem, {pageable.on(problemOf(ordinaryIn.data(), ordinary, words)).alone(),
                step(2, "pinned", "one piece, pinned memory", inOnePiece(job)),
                inChunks(3, "tuned", chunks), inChunks(4, "too_many", kTooMany),
                step(5, "stray", "chunks, kernel in default stream", withStrayKernel),
                limit("copies", "both copies alone, at once", copyBothWays).on(bothCopies)});
  // Steps 4 and 5 are mistakes, so step 3 is the one to compare with the rest.
  bench.ladder({timed["pageable"], timed["pinned"], timed["tuned"]});
  bench.ratios(timed["tuned"], {timed["too_many"], timed["stray"], timed["copies"]});
  freePinned(input);
  freePinned(job.output);
  destroyStreams(streams);
}

}  // namespace

int main(int argc, char** argv) {
  Options options(
      "simpleStreams", "How do copies and kernels overlap?",
      {"32-bit words each way", 16'000'003, std::size_t{1} << 26, std::size_t{1} << 38});
  int chunks = 32;
  options.addInteger("chunks", "Chunks of the tuned form", chunks, 1, 100'000);
  options.parseOrExit(argc, argv);

  Bench bench(options);
  if (deviceAttribute(cudaDevAttrAsyncEngineCount, bench.device) < 2) {
    bench.note("This device cannot copy both ways at once, so there is less to gain.");
  }
  compareForms(bench, options.size, chunks);
  return bench.finish();
}
