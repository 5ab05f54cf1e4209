// How do you give a graph new arguments? Read simpleCudaGraphs.cu first.
//
// A kernel node copies its arguments when it is created. If your variable changes later, the graph
// still runs with the old value, a stale argument, and CUDA reports no error. Here the chain's key
// is new in every run, as a simulation's time or a random seed would be. There are four ways to get
// it to the kernels. The later ways leave the host less work to do:
//
//   way   before each replay               what it can change
//    1    capture and instantiate again    anything, even the number of nodes
//    2    capture again, and update        arguments and grid sizes, but no nodes or edges
//    3    set the nodes' parameters        arguments and grid sizes, in the nodes that you choose
//    4    copy the key to device memory    only values that the kernels read, so no grid size
//
// The rule: keep what changes in device memory, if you can change the kernels. Otherwise update the
// executable graph, and instantiate again only when its nodes or edges change.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "helper_cuda.h"

// ---- The chain of the first lesson again, so that this one stands alone ----

constexpr unsigned kThreads = 256;

// A grid cannot be empty. With at least one block, a graph has the same nodes for every count.
static unsigned blocksFor(std::size_t count) {
  return std::max<std::size_t>((count + kThreads - 1) / kThreads, 1);
}

// The same as the first lesson's Chain.
struct Job {
  unsigned* data;  // In device memory.
  std::size_t count;
  unsigned stages;
  unsigned key;
};

__global__ void jobStageKernel(unsigned* data, std::size_t count, unsigned amount) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) data[i] = 3 * data[i] + amount;
}

void enqueueJob(Job job, cudaStream_t stream) {
  for (unsigned stage = 0; stage < job.stages; ++stage) {
    const unsigned amount = job.key + stage;
    jobStageKernel<<<blocksFor(job.count), kThreads, 0, stream>>>(job.data, job.count, amount);
    getLastCudaError("jobStageKernel");
  }
}

cudaGraph_t captureJob(Job job, cudaStream_t stream) {
  checkRequirement(stream != nullptr && stream != cudaStreamLegacy,
                   "a stream other than the default one");
  checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueueJob(job, stream);
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void launchAndWait(cudaGraphExec_t executable, cudaStream_t stream) {
  checkCudaErrors(cudaGraphLaunch(executable, stream));
  checkCudaErrors(cudaStreamSynchronize(stream));
}

// ---- Step 5: capture and instantiate again ----

// This makes every call that plain launches would make, and then instantiates too.
void runByInstantiating(Job job, cudaStream_t stream) {
  cudaGraph_t graph = captureJob(job, stream);
  cudaGraphExec_t executable = nullptr;
  checkCudaErrors(cudaGraphInstantiate(&executable, graph, 0));
  launchAndWait(executable, stream);
  checkCudaErrors(cudaGraphExecDestroy(executable));
  checkCudaErrors(cudaGraphDestroy(graph));
}

// ---- Step 6: capture again, and update the executable graph ----

// cudaGraphExecUpdate copies the parameters of a new graph's nodes into an executable graph, which
// costs less than instantiating. It refuses a graph whose topology differs: one with other nodes or
// edges. This function then returns false.
static bool tryToUpdate(cudaGraphExec_t executable, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo reason{};  // After a refusal, this says what differs.
  const cudaError_t status = cudaGraphExecUpdate(executable, graph, &reason);
  if (status != cudaErrorGraphExecUpdateFailure) {
    // This is checkCudaErrors for a status that we already have.
    samples::checkStatus(status, "cudaGraphExecUpdate", __FILE__, __LINE__);
    return true;
  }
  (void)cudaGetLastError();  // Clears the error, or the next launch's check would report it.
  return false;
}

// `executable` is null before the first call. After the last, pass it to cudaGraphExecDestroy. This
// way also works for a library's kernels, because it needs to know nothing about the nodes.
void runByUpdating(cudaGraphExec_t& executable, Job job, cudaStream_t stream) {
  cudaGraph_t graph = captureJob(job, stream);
  if (executable == nullptr || !tryToUpdate(executable, graph)) {
    if (executable != nullptr) checkCudaErrors(cudaGraphExecDestroy(executable));
    checkCudaErrors(cudaGraphInstantiate(&executable, graph, 0));
  }
  checkCudaErrors(cudaGraphDestroy(graph));  // The executable graph can be launched without it.
  launchAndWait(executable, stream);
}

// ---- Step 7: set each node's parameters ----

// To change a node of the executable graph, you name the node of the graph that it was made from.
// So this way keeps the graph and its nodes for as long as the executable graph.
struct NodeChain {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  std::vector<cudaGraphNode_t> nodes;  // One for each stage, in order.
};

static cudaKernelNodeParams describeStage(std::size_t count, void** arguments) {
  cudaKernelNodeParams launch{};
  launch.func = reinterpret_cast<void*>(jobStageKernel);
  launch.gridDim = blocksFor(count);
  launch.blockDim = kThreads;
  launch.kernelParams = arguments;
  return launch;
}

NodeChain createNodeChain(Job job) {
  NodeChain chain;
  checkCudaErrors(cudaGraphCreate(&chain.graph, 0));
  cudaGraphNode_t previous = nullptr;
  for (unsigned stage = 0; stage < job.stages; ++stage) {
    unsigned amount = job.key + stage;
    void* arguments[] = {&job.data, &job.count, &amount};
    const cudaKernelNodeParams launch = describeStage(job.count, arguments);
    const cudaGraphNode_t* after = stage == 0 ? nullptr : &previous;
    cudaGraphNode_t node = nullptr;
    checkCudaErrors(cudaGraphAddKernelNode(&node, chain.graph, after, after ? 1 : 0, &launch));
    chain.nodes.push_back(node);
    previous = node;
  }
  checkCudaErrors(cudaGraphInstantiate(&chain.executable, chain.graph, 0));
  return chain;
}

void destroyNodeChain(const NodeChain& chain) {
  checkCudaErrors(cudaGraphExecDestroy(chain.executable));
  checkCudaErrors(cudaGraphDestroy(chain.graph));
}

// There is no capture, only a call for each node that changes, which here is all of them. The call
// affects later launches, and none that is queued already. Note the "Exec" in its name:
// cudaGraphKernelNodeSetParams changes only the graph, and not an executable graph made from it.
void runBySettingNodes(const NodeChain& chain, Job job, cudaStream_t stream) {
  checkRequirement(job.stages == chain.nodes.size(), "as many stages as the graph has nodes");
  for (unsigned stage = 0; stage < job.stages; ++stage) {
    unsigned amount = job.key + stage;
    void* arguments[] = {&job.data, &job.count, &amount};
    const cudaKernelNodeParams launch = describeStage(job.count, arguments);
    checkCudaErrors(
        cudaGraphExecKernelNodeSetParams(chain.executable, chain.nodes[stage], &launch));
  }
  launchAndWait(chain.executable, stream);
}

// ---- Step 8: the kernels read the key from device memory ----

// The argument is now the key's address, which stays the same, so the graph never changes.
__global__ void keyInMemoryKernel(unsigned* data, std::size_t count, const unsigned* key,
                                  unsigned stage) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) data[i] = 3 * data[i] + *key + stage;
}

struct KeyedChain {
  cudaGraphExec_t executable = nullptr;
  unsigned* key = nullptr;  // In device memory.
};

KeyedChain createKeyedChain(unsigned* data, std::size_t count, unsigned stages,
                            cudaStream_t stream) {
  checkRequirement(stream != nullptr && stream != cudaStreamLegacy,
                   "a stream other than the default one");
  KeyedChain chain;
  checkCudaErrors(cudaMalloc(&chain.key, sizeof(unsigned)));  // It would fail during the capture.
  checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (unsigned stage = 0; stage < stages; ++stage) {
    keyInMemoryKernel<<<blocksFor(count), kThreads, 0, stream>>>(data, count, chain.key, stage);
    getLastCudaError("keyInMemoryKernel");
  }
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamEndCapture(stream, &graph));
  checkCudaErrors(cudaGraphInstantiate(&chain.executable, graph, 0));
  checkCudaErrors(cudaGraphDestroy(graph));
  return chain;
}

void destroyKeyedChain(KeyedChain chain) {
  checkCudaErrors(cudaGraphExecDestroy(chain.executable));
  checkCudaErrors(cudaFree(chain.key));
}

// The copy and the graph are in one stream, so the key arrives before the first kernel reads it.
void runWithKey(KeyedChain chain, unsigned key, cudaStream_t stream) {
  checkCudaErrors(cudaMemcpyAsync(chain.key, &key, sizeof key, cudaMemcpyHostToDevice, stream));
  launchAndWait(chain.executable, stream);
}

// ---- Checking and timing ----

#include "arguments.h"
#include "helper_bench.h"
#include "problem.cuh"

using namespace samples;

void compareChangingArguments(Bench& bench, std::size_t count, unsigned stages) {
  bench.section("A chain of " + formatQuantity(stages, "kernel") + " on " +
                formatQuantity(count, "integer") + ", with a new key in every run");
  Workload work(bench.options.seed, count, stages, afterChain);
  work.keyChanges = true;
  const Problem problem = work.problem(2 * stages);
  cudaStream_t stream = work.stream;
  auto job = [&] { return Job{work.data, count, stages, work.key}; };

  cudaGraphExec_t updated = nullptr;
  const NodeChain nodes = createNodeChain(job());
  const KeyedChain keyed = createKeyedChain(work.data, count, stages, stream);
  auto direct = [&] {
    enqueueJob(job(), stream);
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  auto update = [&] { runByUpdating(updated, job(), stream); };
  // The first call only instantiates. After this one, an update is checked before any is timed.
  bench.verify("update", problem.named("_first"), update);
  const Timings timed = bench.timeAllInTurn(
      problem, {alternative("direct", "a launch for each kernel, no graph", direct),
                step(5, "instantiate", "capture and instantiate again",
                     [&] { runByInstantiating(job(), stream); }),
                step(6, "update", "capture again, and update", update),
                step(7, "set_nodes", "set each node's parameters",
                     [&] { runBySettingNodes(nodes, job(), stream); }),
                step(8, "in_memory", "copy the key to device memory",
                     [&] { runWithKey(keyed, work.key, stream); })});
  bench.ratio(timed["instantiate"], timed["direct"]);
  bench.usualRatios(timed);

  destroyKeyedChain(keyed);
  destroyNodeChain(nodes);
  if (updated != nullptr) checkCudaErrors(cudaGraphExecDestroy(updated));
}
