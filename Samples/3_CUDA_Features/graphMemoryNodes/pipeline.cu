// Step 4: work with branches, in three ways: in streams, as a captured graph, and node by node.
// Read graphMemoryNodes.cu first.
//
// The job is to copy numbers to the GPU, square them, negate the squares, and copy both results
// back. It is cut into chunks, so that one chunk is copied out while the next is copied in. Each
// chunk is one branch of the graph. Ways 1 and 2 run a branch's work in order, in one stream. Way 3
// gives it these edges:
//
//   allocate input -> copy in -+-> square -+-> free input -> allocate negatives -> negate -+
//   allocate squares ----------+           +-> copy squares out ---------------------------+
//                                                    free both <- copy negatives out <-----+
//
// The rule: CUDA knows the order of two nodes only from the edges. It can reuse an address only
// where the edges put the new allocation after the old one's free.

#include <cuda_runtime.h>

#include <cstddef>
#include <vector>

#include "chunks.h"
#include "helper_cuda.h"

constexpr unsigned kThreads = 256;

static unsigned blocksFor(std::size_t count) { return (count + kThreads - 1) / kThreads; }

__global__ void square(const float* input, float* output, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) output[i] = input[i] * input[i];
}

__global__ void negate(const float* input, float* output, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) output[i] = -input[i];
}

// ---- Way 1: in streams, with no graph ----

// A stream for each chunk. Two events are enough for all the chunks, because an event can be
// recorded again as soon as the wait for its last recording has been queued.
struct ChunkStreams {
  std::vector<cudaStream_t> streams;
  cudaEvent_t copiedIn;
  cudaEvent_t finished;
};

void enqueuePipeline(const std::vector<Chunk>& chunks, const ChunkStreams& perChunk) {
  checkRequirement(perChunk.streams.size() >= chunks.size(), "a stream for each chunk");
  for (std::size_t c = 0; c < chunks.size(); ++c) {
    const Chunk& chunk = chunks[c];
    checkRequirement(chunk.count > 0, "chunks that are not empty, as cutIntoChunks makes them");
    const std::size_t bytes = chunk.bytes();
    cudaStream_t stream = perChunk.streams[c];
    float* input = nullptr;
    float* squares = nullptr;
    float* negatives = nullptr;

    // Copy the chunks in one after another. If they all ran at once, they would share the link, and
    // no chunk would arrive early. During a capture, this wait also makes `stream` part of the same
    // capture.
    if (c > 0) checkCudaErrors(cudaStreamWaitEvent(stream, perChunk.copiedIn));
    checkCudaErrors(cudaMallocAsync(&input, bytes, stream));
    checkCudaErrors(cudaMemcpyAsync(input, chunk.input, bytes, cudaMemcpyHostToDevice, stream));
    checkCudaErrors(cudaEventRecord(perChunk.copiedIn, stream));

    checkCudaErrors(cudaMallocAsync(&squares, bytes, stream));
    square<<<blocksFor(chunk.count), kThreads, 0, stream>>>(input, squares, chunk.count);
    getLastCudaError("square");
    checkCudaErrors(cudaFreeAsync(input, stream));

    checkCudaErrors(cudaMallocAsync(&negatives, bytes, stream));
    negate<<<blocksFor(chunk.count), kThreads, 0, stream>>>(squares, negatives, chunk.count);
    getLastCudaError("negate");

    checkCudaErrors(cudaMemcpyAsync(chunk.squares, squares, bytes, cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(
        cudaMemcpyAsync(chunk.negatives, negatives, bytes, cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(cudaFreeAsync(squares, stream));
    checkCudaErrors(cudaFreeAsync(negatives, stream));
  }
  // Make the first stream wait for all the others, which is called joining them. A capture can end
  // only when every stream that took part has been joined to the stream that began it.
  for (std::size_t c = 1; c < chunks.size(); ++c) {
    checkCudaErrors(cudaEventRecord(perChunk.finished, perChunk.streams[c]));
    checkCudaErrors(cudaStreamWaitEvent(perChunk.streams[0], perChunk.finished));
  }
}

// ---- Way 2: by capture. The waits on events become the edges between the branches ----

cudaGraph_t capturePipeline(const std::vector<Chunk>& chunks, const ChunkStreams& perChunk) {
  checkRequirement(!perChunk.streams.empty(), "at least one stream");
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamBeginCapture(perChunk.streams[0], cudaStreamCaptureModeGlobal));
  enqueuePipeline(chunks, perChunk);
  checkCudaErrors(cudaStreamEndCapture(perChunk.streams[0], &graph));
  return graph;
}

// ---- Way 3: node by node ----

// Each method adds one node that runs after the nodes in `after`.
struct GraphBuilder {
  using Node = cudaGraphNode_t;
  using Nodes = std::vector<Node>;

  cudaGraph_t graph;
  int device;

  // The address is known at once, but the memory may be used only after a launch reaches this node.
  Node allocate(float*& address, std::size_t bytes, const Nodes& after) const {
    cudaMemAllocNodeParams parameters{};
    parameters.poolProps.allocType = cudaMemAllocationTypePinned;  // It stays on the GPU.
    parameters.poolProps.location = {cudaMemLocationTypeDevice, device};
    parameters.bytesize = bytes;
    Node node = nullptr;
    checkCudaErrors(
        cudaGraphAddMemAllocNode(&node, graph, after.data(), after.size(), &parameters));
    address = static_cast<float*>(parameters.dptr);
    return node;
  }

  Node free(float* address, const Nodes& after) const {
    Node node = nullptr;
    checkCudaErrors(cudaGraphAddMemFreeNode(&node, graph, after.data(), after.size(), address));
    return node;
  }

  Node copy(float* to, const float* from, std::size_t bytes, const Nodes& after) const {
    Node node = nullptr;
    checkCudaErrors(cudaGraphAddMemcpyNode1D(&node, graph, after.data(), after.size(), to, from,
                                             bytes, cudaMemcpyDefault));
    return node;
  }

  Node launch(decltype(square)* kernel, const float* input, float* output, std::size_t count,
              const Nodes& after) const {
    void* arguments[] = {&input, &output, &count};  // The node keeps copies of the values.
    cudaKernelNodeParams parameters{};
    parameters.func = reinterpret_cast<void*>(kernel);
    parameters.gridDim = blocksFor(count);
    parameters.blockDim = kThreads;
    parameters.kernelParams = arguments;
    Node node = nullptr;
    checkCudaErrors(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters));
    return node;
  }
};

// Adds 1 to `reused` for each chunk whose negatives got the same address as its freed input.
cudaGraph_t buildNodeByNode(const std::vector<Chunk>& chunks, int device, int& reused) {
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaGraphCreate(&graph, 0));
  const GraphBuilder add{graph, device};
  GraphBuilder::Nodes previousCopyIn;
  for (const Chunk& chunk : chunks) {
    checkRequirement(chunk.count > 0, "chunks that are not empty, as cutIntoChunks makes them");
    const std::size_t bytes = chunk.bytes();
    float* input = nullptr;
    float* squares = nullptr;
    float* negatives = nullptr;

    const auto hasInput = add.allocate(input, bytes, previousCopyIn);
    const auto copiedIn = add.copy(input, chunk.input, bytes, {hasInput});
    const auto hasSquares = add.allocate(squares, bytes, {});
    const auto squared = add.launch(square, input, squares, chunk.count, {copiedIn, hasSquares});
    const auto inputFreed = add.free(input, {squared});
    // This edge lets CUDA reuse the input's address. Without it, both might be in use at once.
    const auto hasNegatives = add.allocate(negatives, bytes, {inputFreed});
    const auto negated = add.launch(negate, squares, negatives, chunk.count, {hasNegatives});
    const auto squaresOut = add.copy(chunk.squares, squares, bytes, {squared});
    const auto negativesOut = add.copy(chunk.negatives, negatives, bytes, {negated, squaresOut});
    add.free(squares, {negativesOut});  // negativesOut comes after both readers of `squares`.
    add.free(negatives, {negativesOut});

    previousCopyIn.assign(1, copiedIn);  // GCC 12 warns, wrongly, of `= {copiedIn}`.
    if (negatives == input) ++reused;
  }
  return graph;
}

// ---- Checking and timing ----

#include "comparisons.h"
#include "device_pools.h"
#include "helper_bench.h"

using namespace samples;

namespace {

Problem problemOn(const Chunk& whole, std::uint64_t seed) {
  // One multiplication rounds alike on the CPU and the GPU, so the match is exact.
  auto squares = [whole](std::size_t i) { return whole.input[i] * whole.input[i]; };
  auto negatives = [squares](std::size_t i) { return -squares(i); };
  // A graph's memory cannot be poisoned from outside, and may hold the last launch's results. So
  // every run gets inputs of its own.
  auto reset = [whole, seed] {
    static std::uint32_t series = 0;
    // On one thread. Written by many, the input stays in their cores' caches, and on some hosts a
    // copy fetches it from there at half the speed.
    const SeededValues values(seed, ++series);
    for (std::size_t i = 0; i < whole.count; ++i) whole.input[i] = values(i);
  };
  return {{2 * whole.bytes()},
          {hostOutput(whole.squares, whole.count, squares),
           hostOutput(whole.negatives, whole.count, negatives)},
          reset};
}

// The form gets its `run` here: one launch of the graph.
Timed timeAndDestroy(Bench& bench, Form form, cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t executable = nullptr;
  checkCudaErrors(cudaGraphInstantiate(&executable, graph, 0));
  form.run = [&] {
    checkCudaErrors(cudaGraphLaunch(executable, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  const Timed timed = bench.time(form);
  checkCudaErrors(cudaGraphExecDestroy(executable));
  checkCudaErrors(cudaGraphDestroy(graph));
  return timed;
}

// The limit. The CPU has worked out the results that it copies.
Timed timeOutboundCopies(Bench& bench, const Chunk& host, Problem problem, cudaStream_t stream) {
  const DeviceArray<float> squares(host.count), negatives(host.count);
  problem.reset();
  fillHost(host.squares, host.count, [&](std::size_t i) { return host.input[i] * host.input[i]; });
  fillHost(host.negatives, host.count, [&](std::size_t i) { return -host.squares[i]; });
  checkCudaErrors(cudaMemcpy(squares, host.squares, host.bytes(), cudaMemcpyHostToDevice));
  checkCudaErrors(cudaMemcpy(negatives, host.negatives, host.bytes(), cudaMemcpyHostToDevice));
  problem.reset = {};
  auto copyOut = [&] {
    checkCudaErrors(
        cudaMemcpyAsync(host.squares, squares, host.bytes(), cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(
        cudaMemcpyAsync(host.negatives, negatives, host.bytes(), cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  return bench.time(limit("link", "the outbound copies alone", copyOut).on(problem));
}

}  // namespace

void comparePipelines(Bench& bench, const std::string& dotFile) {
  const std::size_t count = bench.options.size;
  bench.section("Copy in, square, negate, copy both out: " + formatQuantity(count, "float") +
                " (GB/s counts outputs)");
  const PinnedArray<float> input(count), squares(count), negatives(count);
  const Chunk whole{input, squares, negatives, count};
  const std::vector<Chunk> chunks = cutIntoChunks(whole);
  const Problem problem = problemOn(whole, bench.options.seed);
  const std::vector<Stream> streams(kMostChunks);
  const Event copiedIn, finished;
  const ChunkStreams perChunk{{streams.begin(), streams.end()}, copiedIn, finished};
  cudaStream_t stream = streams[0];

  cudaMemPool_t pool = warmPool(bench.device);
  auto runInStreams = [&] {
    enqueuePipeline(chunks, perChunk);
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  const auto inStreams =
      bench.time("streams", "chunks in streams, warm pool", problem, runInStreams);
  coolPool(pool);
  timeAndDestroy(bench, step(4, "captured", "the streams, captured as a graph", {}).on(problem),
                 capturePipeline(chunks, perChunk), stream);
  int reused = 0;
  cudaGraph_t graph = buildNodeByNode(chunks, bench.device, reused);
  writeDotFile(dotFile, graph);
  const auto built = timeAndDestroy(
      bench, step(4, "pipeline", "the graph built node by node", {}).on(problem), graph, stream);

  std::vector<float> ordinary(3 * count);
  const Chunk unpinned{&ordinary[0], &ordinary[count], &ordinary[2 * count], count};
  const auto pageable = timeAndDestroy(
      bench, {"pageable", "one chunk, pageable memory", problemOn(unpinned, bench.options.seed)},
      capturePipeline({unpinned}, perChunk), stream);
  const auto unchunked = timeAndDestroy(bench, {"unchunked", "one chunk, pinned memory", problem},
                                        capturePipeline({whole}, perChunk), stream);
  const auto link = timeOutboundCopies(bench, whole, problem, stream);
  bench.ratios(built, {inStreams, pageable, unchunked, link});
  // CUDA may reuse addresses but does not promise to, so this is reported and not checked.
  bench.observe("chunks_reusing_an_address", reused,
                "The negatives got the freed input's address in " + std::to_string(reused) +
                    " of " + std::to_string(chunks.size()) + " chunks.");
}
