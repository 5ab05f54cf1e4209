// What changes when a graph owns its allocations?
//
// Allocating and freeing become nodes. An address is fixed when its node is made, so a launch makes
// no allocator calls; and CUDA can see every lifetime, so it can give one address to two buffers.
// The pipeline here is cut into chunks. Built node by node, each chunk is this branch:
//
//   allocate input -> copy in -+-> square -+-> free input -> allocate negatives -> negate -+
//   allocate squares ----------+           +-> copy squares out ---------------------------+
//                                                    free both <- copy negatives out <-----+
//
// The rule: every use of an allocation must depend on its node, and its free on every use. An
// allocation that the graph does not free outlives the launch, and even the graph.
//
// Read on in chain.cu for where this pays, and in survivors.cu for allocations that outlive.

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "alternatives.h"
#include "chain.h"
#include "helper_cuda.h"
#include "helper_grid.cuh"
#include "helper_memory.h"
#include "helper_options.h"
#include "helper_owners.h"
#include "helper_report.h"
#include "helper_timing.h"
#include "pipeline.h"
#include "survivors.h"

using namespace samples;

__global__ void square(const float* input, float* output, std::size_t count) {
  const std::size_t i = threadInGrid();
  if (i < count) output[i] = input[i] * input[i];
}

__global__ void negate(const float* input, float* output, std::size_t count) {
  const std::size_t i = threadInGrid();
  if (i < count) output[i] = -input[i];
}

// Form 1: in streams. Each chunk has a stream, so one chunk goes out while the next comes in.
void enqueuePipeline(const std::vector<Chunk>& chunks, const ChunkStreams& perChunk) {
  for (std::size_t c = 0; c < chunks.size(); ++c) {
    const Chunk& chunk = chunks[c];
    const std::size_t bytes = chunk.bytes();
    cudaStream_t stream = perChunk.streams[c];
    float* input = nullptr;
    float* squares = nullptr;
    float* negatives = nullptr;

    // The chunks come in one after another. Side by side, all would arrive at the very end.
    // During a capture, this wait is also what brings the stream into the graph.
    if (c > 0) checkCudaErrors(cudaStreamWaitEvent(stream, perChunk.copiedIn));
    checkCudaErrors(cudaMallocAsync(&input, bytes, stream));
    checkCudaErrors(cudaMemcpyAsync(input, chunk.input, bytes, cudaMemcpyHostToDevice, stream));
    checkCudaErrors(cudaEventRecord(perChunk.copiedIn, stream));

    checkCudaErrors(cudaMallocAsync(&squares, bytes, stream));
    square<<<blocksFor(chunk.count), kThreadsPerBlock, 0, stream>>>(input, squares, chunk.count);
    getLastCudaError("square");
    checkCudaErrors(cudaFreeAsync(input, stream));

    checkCudaErrors(cudaMallocAsync(&negatives, bytes, stream));
    negate<<<blocksFor(chunk.count), kThreadsPerBlock, 0, stream>>>(squares, negatives,
                                                                    chunk.count);
    getLastCudaError("negate");

    checkCudaErrors(cudaMemcpyAsync(chunk.squares, squares, bytes, cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(
        cudaMemcpyAsync(chunk.negatives, negatives, bytes, cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(cudaFreeAsync(squares, stream));
    checkCudaErrors(cudaFreeAsync(negatives, stream));
  }
  // Join the first stream. A capture cannot end while a stream that it drew in is loose.
  for (std::size_t c = 1; c < chunks.size(); ++c) {
    checkCudaErrors(cudaEventRecord(perChunk.finished, perChunk.streams[c]));
    checkCudaErrors(cudaStreamWaitEvent(perChunk.streams[0], perChunk.finished));
  }
}

// Form 2: by capture. The same calls now run nothing and allocate nothing: each adds a node.
cudaGraph_t capture(cudaStream_t stream, const std::function<void()>& enqueue) {
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue();
  checkCudaErrors(cudaStreamEndCapture(stream, &graph));
  return graph;
}

namespace {

// Form 3: node by node. Each method adds one node that runs after the nodes in `after`.
struct GraphBuilder {
  using Node = cudaGraphNode_t;
  using Nodes = std::vector<Node>;

  cudaGraph_t graph;
  int device;

  // The address is known at once, but leads nowhere until a launch has reached this node.
  Node allocate(float*& address, std::size_t bytes, const Nodes& after) const {
    cudaMemAllocNodeParams parameters{};
    parameters.poolProps.allocType =
        cudaMemAllocationTypePinned;  // GPU memory that never migrates.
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
    parameters.blockDim = kThreadsPerBlock;
    parameters.kernelParams = arguments;
    Node node = nullptr;
    checkCudaErrors(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters));
    return node;
  }
};

// Counts in `reused` the chunks whose negatives got the address of their freed input.
cudaGraph_t buildNodeByNode(const std::vector<Chunk>& chunks, int device, int& reused) {
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaGraphCreate(&graph, 0));
  const GraphBuilder add{graph, device};
  GraphBuilder::Nodes previousCopyIn;
  for (const Chunk& chunk : chunks) {
    const std::size_t bytes = chunk.bytes();
    float* input = nullptr;
    float* squares = nullptr;
    float* negatives = nullptr;

    const auto hasInput = add.allocate(input, bytes, previousCopyIn);
    const auto copiedIn = add.copy(input, chunk.input, bytes, {hasInput});
    const auto hasSquares = add.allocate(squares, bytes, {});
    const auto squared = add.launch(square, input, squares, chunk.count, {copiedIn, hasSquares});
    const auto inputFreed = add.free(input, {squared});
    // This edge is what lets CUDA reuse the input's address. Without it, both could be live.
    const auto hasNegatives = add.allocate(negatives, bytes, {inputFreed});
    const auto negated = add.launch(negate, squares, negatives, chunk.count, {hasNegatives});
    const auto squaresOut = add.copy(chunk.squares, squares, bytes, {squared});
    const auto negativesOut = add.copy(chunk.negatives, negatives, bytes, {negated, squaresOut});
    add.free(squares, {negativesOut});  // It has two readers, and that node follows both.
    add.free(negatives, {negativesOut});

    previousCopyIn.assign(1, copiedIn);  // GCC 12 warns, wrongly, of `= {copiedIn}`.
    if (negatives == input) ++reused;
  }
  return graph;
}

}  // namespace

// A graph with memory nodes can have only one executable at a time.
void measureAndDestroy(Report& report, Variant variant, cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t executable = nullptr;
  checkCudaErrors(cudaGraphInstantiate(&executable, graph, 0));
  variant.run = [&] {
    // The first launch maps physical memory. Later ones in the same stream find it still mapped.
    checkCudaErrors(cudaGraphLaunch(executable, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  measure(report, variant);
  checkCudaErrors(cudaGraphExecDestroy(executable));
  checkCudaErrors(cudaGraphDestroy(graph));
}

namespace {

void comparePipelines(Report& report, int device, const std::string& dotFile) {
  const Pipeline pipeline(report);
  ChunkStreams perChunk;
  cudaStream_t stream = perChunk.streams[0];
  auto enqueue = [&] { enqueuePipeline(pipeline.chunks, perChunk); };

  Variant inStreams = pipeline.variant("streams", "chunks in streams, warm pool");
  inStreams.run = [&] {
    enqueue();
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  withWarmPool(device, [&] { measure(report, inStreams); });

  measureAndDestroy(report, pipeline.variant("captured", "the same, captured as a graph"),
                    capture(stream, enqueue), stream);

  int reused = 0;
  cudaGraph_t graph = buildNodeByNode(pipeline.chunks, device, reused);
  if (!dotFile.empty()) {
    const cudaError_t status = cudaGraphDebugDotPrint(graph, dotFile.c_str(), 0);
    checkStatus(status, ("cudaGraphDebugDotPrint to " + dotFile).c_str(), __FILE__, __LINE__);
  }
  measureAndDestroy(report, pipeline.variant("pipeline", "the graph built node by node"), graph,
                    stream);

  compareWithAlternatives(report, pipeline, perChunk);
  // CUDA may reuse addresses but does not promise to, so this is reported and not checked.
  report.observe("chunks_reusing_an_address", reused,
                 "The negatives got the freed input's address in " + std::to_string(reused) +
                     " of " + std::to_string(pipeline.chunks.size()) + " chunks.");
}

}  // namespace

int main(int argc, char** argv) {
  Options options("graphMemoryNodes", "What changes when a graph owns its allocations?",
                  {"Floats in the pipeline", 8'000'009, 8'000'009});
  std::string dotFile;
  options.addFile("dot", "Write the pipeline's graph to this file, for Graphviz", dotFile);
  options.parseOrExit(argc, argv);

  Report report(options);
  const int device = report.openDevice();
  requireFeature(cudaDevAttrMemoryPoolsSupported, device, "memory pools");
  requireFeature(cudaDevAttrManagedMemory, device, "managed memory");
  requireDeviceMemory(Pipeline::deviceBytes(options.size));
  requireHostMemory(Pipeline::hostBytes(options.size));

  compareChains(report, device);  // chain.cu. It says why it has to be first.
  comparePipelines(report, device, dotFile);
  releaseSurvivorEachWay(report);  // survivors.cu
  return report.finish();
}
