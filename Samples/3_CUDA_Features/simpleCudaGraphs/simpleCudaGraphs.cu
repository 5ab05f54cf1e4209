// What does a graph save?
//
// Each launch costs the host a few microseconds, which is called launch overhead. If the kernels
// are shorter than that, the GPU spends most of its time waiting for the next one. A graph is a
// description of many pieces of GPU work, which CUDA prepares once, and one call then launches:
//
//   launches   host   |launch 1|launch 2|launch 3|launch 4|
//              GPU             |1|      |2|      |3|      |4|
//
//   a graph    host   |  launch  |
//              GPU               |1||2||3||4|
//
// Each piece of work, such as a kernel or a copy, is a node. An edge says that one node depends on
// another, and so has to wait for it.
//
// Step 1 has no graph yet. Step 2 is the basic use of one, and you can stop there.
//
// The rule: use a graph for many short kernels that run again and again. It does not make a kernel
// faster, and it keeps the arguments that it was built with. arguments.cu shows how to change them.

#include <cuda_runtime.h>

#include <cstddef>
#include <initializer_list>

#include "helper_cuda.h"

constexpr unsigned kThreads = 256;

static unsigned blocksFor(std::size_t count) { return (count + kThreads - 1) / kThreads; }

// ---- Step 1: a launch for each kernel ----

// The work is a chain of kernels, called stages, which change one array one after another.
struct Chain {
  unsigned* data;  // In device memory.
  std::size_t count;
  unsigned stages;
  unsigned key;  // The first stage adds this amount, and each later stage adds one more.
};

// The arithmetic means nothing, but the result changes if a stage is left out, runs out of order,
// or gets the wrong amount.
__global__ void stageKernel(unsigned* data, std::size_t count, unsigned amount) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) data[i] = 3 * data[i] + amount;
}

void enqueueChain(Chain chain, cudaStream_t stream) {
  if (chain.count == 0) return;
  for (unsigned stage = 0; stage < chain.stages; ++stage) {
    const unsigned amount = chain.key + stage;
    stageKernel<<<blocksFor(chain.count), kThreads, 0, stream>>>(chain.data, chain.count, amount);
    getLastCudaError("stageKernel");
  }
}

void runByLaunches(Chain chain, cudaStream_t stream) {
  enqueueChain(chain, stream);
  checkCudaErrors(cudaStreamSynchronize(stream));
}

// ---- Step 2: the same launches, recorded as a graph by stream capture ----

// While a stream is being captured, the work that is put into it does not run. Each launch or copy
// adds a node instead, with an edge from the one before. So there is nothing to wait for, and
// synchronising the stream is an error. The default stream, also named cudaStreamLegacy, cannot
// be captured.
cudaGraph_t captureChain(Chain chain, cudaStream_t stream) {
  checkRequirement(stream != nullptr && stream != cudaStreamLegacy,
                   "a stream other than the default one");
  // Some calls, such as cudaMalloc, cannot be recorded, so a replay would not repeat them. The mode
  // "global" makes such a call fail during the capture, whichever CPU thread makes it.
  checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueueChain(chain, stream);
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamEndCapture(stream, &graph));
  return graph;
}

// A graph is only a description. Instantiating it prepares it for the GPU, and gives an executable
// graph. That takes time, so do it once, and launch the result many times. The two are then
// independent: changing or destroying the graph does not affect the executable graph. This struct
// is ours, not CUDA's, and only keeps the two together.
struct Recording {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
};

Recording createRecording(cudaGraph_t graph) {
  Recording recording{graph};
  checkCudaErrors(cudaGraphInstantiate(&recording.executable, graph, 0));  // 0 means no flags.
  return recording;
}

void destroyRecording(Recording recording) {
  checkCudaErrors(cudaGraphExecDestroy(recording.executable));
  checkCudaErrors(cudaGraphDestroy(recording.graph));
}

// Launching an executable graph is also called replaying it. Like a kernel's launch, that only puts
// the work into a stream, which need not be the one that was captured. The nodes hold the arrays'
// addresses and not their contents, so the arrays must still exist, and each replay works on what
// they hold at that time.
void replay(Recording recording, cudaStream_t stream) {
  checkCudaErrors(cudaGraphLaunch(recording.executable, stream));
  checkCudaErrors(cudaStreamSynchronize(stream));
}

// ---- Step 3: a fork and a join, built node by node ----

// Two nodes may run at the same time unless a path of edges leads from one to the other. This graph
// copies the data to a second array, `scratch`, and forks into two branches, which run a chain on
// each array. A last kernel joins them: it waits for both, and combines their results.
//
//                          +-> stage -> stage -> ... on data ----+
//   copy data to scratch --+                                     +-> joinKernel
//                          +-> stage -> stage -> ... on scratch -+
//
// CUDA does not look at which memory a node uses, so a missing edge gives a data race and no error.
// To see the edges, call cudaGraphDebugDotPrint(graph, "graph.dot", 0), and draw that file with the
// program Graphviz.
__global__ void joinKernel(unsigned* data, const unsigned* scratch, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) data[i] += 2 * scratch[i];
}

// The chain of the second branch, which has another key. `scratch` must be an array of chain.count
// elements in device memory.
Chain secondBranch(Chain chain, unsigned* scratch) {
  checkRequirement(samples::areDisjoint(scratch, chain.count, chain.data, chain.count),
                   "scratch memory that does not overlap the data");
  return {scratch, chain.count, chain.stages, chain.key + chain.stages};
}

// A kernel node needs all that a launch does: the kernel, the sizes of the grid and the block, and
// the arguments. Those are given as an array with the address of each, from which the node copies
// their values. The compiler cannot check that their number and their types match the kernel's.
static cudaKernelNodeParams describeLaunch(void* kernel, std::size_t count, void** arguments) {
  cudaKernelNodeParams launch{};
  launch.func = kernel;
  launch.gridDim = blocksFor(count);
  launch.blockDim = kThreads;
  launch.kernelParams = arguments;
  return launch;
}

// Each cudaGraphAdd call returns its new node in the first argument. After the graph, it takes an
// array of the nodes that the new one has to wait for, and that array's length.
static cudaGraphNode_t addChain(cudaGraph_t graph, cudaGraphNode_t previous, Chain chain) {
  for (unsigned stage = 0; stage < chain.stages; ++stage) {
    unsigned amount = chain.key + stage;
    void* arguments[] = {&chain.data, &chain.count, &amount};
    const auto launch =
        describeLaunch(reinterpret_cast<void*>(stageKernel), chain.count, arguments);
    cudaGraphNode_t node = nullptr;
    checkCudaErrors(cudaGraphAddKernelNode(&node, graph, &previous, 1, &launch));
    previous = node;
  }
  return previous;  // The chain's last node.
}

// The chain must have at least one stage. With none, both branches would end at the copy, and CUDA
// refuses an array that names the same node twice.
cudaGraph_t buildBranches(Chain chain, unsigned* scratch) {
  checkRequirement(chain.stages > 0, "at least one stage");
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaGraphCreate(&graph, 0));
  if (chain.count == 0) return graph;

  cudaGraphNode_t copied = nullptr, joined = nullptr;
  const std::size_t bytes = chain.count * sizeof(unsigned);
  checkCudaErrors(cudaGraphAddMemcpyNode1D(&copied, graph, nullptr, 0, scratch, chain.data, bytes,
                                           cudaMemcpyDeviceToDevice));
  const cudaGraphNode_t ends[] = {addChain(graph, copied, chain),
                                  addChain(graph, copied, secondBranch(chain, scratch))};
  void* arguments[] = {&chain.data, &scratch, &chain.count};
  const auto launch = describeLaunch(reinterpret_cast<void*>(joinKernel), chain.count, arguments);
  checkCudaErrors(cudaGraphAddKernelNode(&joined, graph, ends, 2, &launch));
  return graph;
}

// ---- Step 4: the same fork and join in two streams, and captured from there ----

struct TwoStreams {
  cudaStream_t first, second;
  cudaEvent_t forked, joined;
};

// Events can order work as well as time it. cudaEventRecord marks a place in one stream, and
// cudaStreamWaitEvent makes another stream wait until the GPU has passed that place. The host does
// not wait. The result is ready when the stream `first` has finished.
void enqueueBranches(Chain chain, unsigned* scratch, TwoStreams streams) {
  if (chain.count == 0) return;
  const Chain other = secondBranch(chain, scratch);
  checkCudaErrors(cudaMemcpyAsync(scratch, chain.data, chain.count * sizeof(unsigned),
                                  cudaMemcpyDeviceToDevice, streams.first));
  checkCudaErrors(cudaEventRecord(streams.forked, streams.first));
  checkCudaErrors(cudaStreamWaitEvent(streams.second, streams.forked));
  enqueueChain(chain, streams.first);
  enqueueChain(other, streams.second);
  checkCudaErrors(cudaEventRecord(streams.joined, streams.second));
  checkCudaErrors(cudaStreamWaitEvent(streams.first, streams.joined));
  joinKernel<<<blocksFor(chain.count), kThreads, 0, streams.first>>>(chain.data, scratch,
                                                                     chain.count);
  getLastCudaError("joinKernel");
}

// The capture begins in `first` alone. When `second` waits for an event that was recorded in
// `first`, it becomes part of the same capture, and the wait becomes an edge. The capture can end
// only when the stream that began it has waited for all the others.
cudaGraph_t captureBranches(Chain chain, unsigned* scratch, TwoStreams streams) {
  for (cudaStream_t stream : {streams.first, streams.second}) {
    checkRequirement(stream != nullptr && stream != cudaStreamLegacy,
                     "streams other than the default one");
  }
  checkCudaErrors(cudaStreamBeginCapture(streams.first, cudaStreamCaptureModeGlobal));
  enqueueBranches(chain, scratch, streams);
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamEndCapture(streams.first, &graph));
  return graph;
}

// ---- Checking and timing ----

#include "arguments.h"
#include "helper_bench.h"
#include "problem.cuh"

using namespace samples;

static void compareChains(Bench& bench, std::size_t count, unsigned stages,
                          const std::string& suffix) {
  bench.section("A chain of " + formatQuantity(stages, "kernel") + " on " +
                formatQuantity(count, "integer"));
  Workload work(bench.options.seed, count, stages, afterChain);
  const Problem problem = work.problem(2 * stages).named(suffix);
  const Chain chain{work.data, count, stages, work.key};
  const Recording recording = createRecording(captureChain(chain, work.stream));
  bench.compare(problem, {step(1, "launches", "a launch for each kernel",
                               [&] { runByLaunches(chain, work.stream); }),
                          step(2, "graph", "one launch of a captured graph",
                               [&] { replay(recording, work.stream); })});
  destroyRecording(recording);
}

static void compareBranches(Bench& bench, std::size_t count, const std::string& dotFile) {
  constexpr unsigned kStages = 8;  // Few enough to draw.
  bench.section("Two branches of " + formatQuantity(kStages, "kernel") + " each, on " +
                formatQuantity(count, "integer"));
  Workload work(bench.options.seed, count, kStages, afterBranches);
  const DeviceArray<unsigned> scratch(count);
  // The copy reads one array and writes one, as each stage does. The join reads two.
  const Problem problem = work.problem(2 + 4 * kStages + 3).poisoning(scratch.get(), count);
  const Chain chain{work.data, count, kStages, work.key};
  const Stream second;
  const Event forked, joined;
  const TwoStreams streams{work.stream, second, forked, joined};

  const Recording built = createRecording(buildBranches(chain, scratch));
  const Recording captured = createRecording(captureBranches(chain, scratch, streams));
  writeDotFile(dotFile, built.graph);
  auto runInStreams = [&] {
    enqueueBranches(chain, scratch, streams);
    checkCudaErrors(cudaStreamSynchronize(streams.first));
  };
  bench.compare(
      problem,
      {step(3, "nodes", "a graph built node by node", [&] { replay(built, work.stream); }),
       alternative("streams", "two streams, with no graph", runInStreams),
       step(4, "captured", "the two streams, captured", [&] { replay(captured, work.stream); })});
  destroyRecording(captured);
  destroyRecording(built);
}

int main(int argc, char** argv) {
  Options options("simpleCudaGraphs", "What does a graph save?",
                  {"Integers in the large array", 20'000'003, 64'000'003});
  int kernels = 200;
  options.addInteger("kernels", "Kernels in a chain", kernels, 1, 1000);
  std::string dotFile;
  options.addFile("dot", "Write the graph with branches to this file, for Graphviz", dotFile);
  options.parseOrExit(argc, argv);

  Bench bench(options);
  // On so few elements, a kernel is shorter than its launch.
  const std::size_t few = std::min<std::size_t>(options.size, 4099);
  requireMemory(0, (options.size + few) * sizeof(unsigned));
  compareChains(bench, few, kernels, "");
  compareChains(bench, options.size, kernels, "_large");
  compareBranches(bench, few, dotFile);
  compareChangingArguments(bench, few, kernels);
  return bench.finish();
}
