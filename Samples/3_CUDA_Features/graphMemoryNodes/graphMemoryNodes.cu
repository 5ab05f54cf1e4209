// What changes when a graph owns its allocations? Read simpleCudaGraphs first.
//
// cudaMallocAsync takes GPU memory from a pool that CUDA keeps for reuse, and cudaFreeAsync gives
// it back. They take effect in a stream's order, as a kernel does, so the host need not wait for a
// kernel before it frees that kernel's memory. This is called stream-ordered allocation.
//
// In simpleCudaGraphs, a graph's nodes were kernels and copies. Allocating and freeing can be nodes
// too, called memory nodes:
//
//   allocate a temporary -> kernel writes it -> copy it to the output -> free it
//
// The temporary's address is fixed when its node is made, so a launch makes no allocator calls.
//
// The rule: every use of an allocation must depend on the node that allocates it, and the node that
// frees it must depend on every use. An allocation that the graph does not free outlives the
// launch, and even the graph.
//
// You can stop after this file. chain.cu measures what memory nodes save, pipeline.cu builds a
// graph with branches, and survivors.cu releases an allocation that outlives its launch.

#include <cuda_runtime.h>

#include <cstddef>

#include "helper_cuda.h"

__global__ void addOneKernel(const float* input, float* output, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) output[i] = input[i] + 1;
}

// Instantiating takes time, so an application would do it once, and launch the result many times.
void launchOnceAndDestroy(cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t executable = nullptr;
  checkCudaErrors(cudaGraphInstantiate(&executable, graph, 0));  // 0 means no flags.
  checkCudaErrors(cudaGraphLaunch(executable, stream));
  checkCudaErrors(cudaStreamSynchronize(stream));
  checkCudaErrors(cudaGraphExecDestroy(executable));
  checkCudaErrors(cudaGraphDestroy(graph));
}

// ---- Step 1: allocate, kernel, free, recorded by stream capture ----

// During a capture, cudaMallocAsync adds a node and allocates nothing. It still gives an address,
// which the later nodes record. The default stream, also named cudaStreamLegacy, cannot be
// captured. `input` and `output` are in device memory.
void addOneByCapture(const float* input, float* output, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  checkRequirement(stream != nullptr && stream != cudaStreamLegacy,
                   "a stream other than the default one");
  const std::size_t bytes = count * sizeof(float);
  // In this mode, a call that is unsafe during a capture, such as cudaMalloc, fails in any thread.
  checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));

  float* temporary = nullptr;
  checkCudaErrors(cudaMallocAsync(&temporary, bytes, stream));
  addOneKernel<<<(count + 255) / 256, 256, 0, stream>>>(input, temporary, count);
  getLastCudaError("addOneKernel");
  checkCudaErrors(cudaMemcpyAsync(output, temporary, bytes, cudaMemcpyDeviceToDevice, stream));
  checkCudaErrors(cudaFreeAsync(temporary, stream));

  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamEndCapture(stream, &graph));
  launchOnceAndDestroy(graph, stream);
}

// ---- Step 2: the same graph, built node by node ----

// Each cudaGraphAdd call returns its new node in the first argument. After the graph, it takes an
// array of the nodes that the new one has to wait for, and that array's length.
void addOneByNodes(const float* input, float* output, std::size_t count, int device,
                   cudaStream_t stream) {
  if (count == 0) return;
  const std::size_t bytes = count * sizeof(float);
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t allocated = nullptr, added = nullptr, copied = nullptr, freed = nullptr;

  // "Pinned" does not mean host memory here. It means that the memory stays at the given location,
  // this GPU, whereas managed memory moves. poolProps is short for pool properties.
  cudaMemAllocNodeParams allocation{};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location = {cudaMemLocationTypeDevice, device};
  allocation.bytesize = bytes;
  checkCudaErrors(cudaGraphAddMemAllocNode(&allocated, graph, nullptr, 0, &allocation));
  // The call has stored the address in dptr (device pointer), but the memory may be used only after
  // a launch reaches that node.
  void* temporary = allocation.dptr;

  // A kernel node takes what <<<...>>> would: the grid, the block, and each argument's address.
  void* arguments[] = {&input, &temporary, &count};  // The node keeps copies of the values.
  cudaKernelNodeParams kernel{};
  kernel.func = reinterpret_cast<void*>(addOneKernel);
  kernel.gridDim = (count + 255) / 256;
  kernel.blockDim = 256;
  kernel.kernelParams = arguments;
  checkCudaErrors(cudaGraphAddKernelNode(&added, graph, &allocated, 1, &kernel));

  checkCudaErrors(cudaGraphAddMemcpyNode1D(&copied, graph, &added, 1, output, temporary, bytes,
                                           cudaMemcpyDeviceToDevice));
  checkCudaErrors(cudaGraphAddMemFreeNode(&freed, graph, &copied, 1, temporary));
  launchOnceAndDestroy(graph, stream);
}

// ---- Checking and timing ----

#include "comparisons.h"
#include "fresh_inputs.h"
#include "helper_bench.h"

using namespace samples;

static void timeBasicSteps(Bench& bench) {
  const std::size_t count = std::min<std::size_t>(bench.options.size, 4099);
  bench.section("Build a graph that adds 1 to " + formatQuantity(count, "float") +
                ", and launch it once");
  const FreshInputs data(bench.options.seed, count, 2, [](float value) { return value + 1; });
  auto byCapture = [&] { addOneByCapture(data.input, data.output, count, data.stream); };
  auto byNodes = [&] { addOneByNodes(data.input, data.output, count, bench.device, data.stream); };
  bench.time(step(1, "basic", "allocate, kernel, free: captured", byCapture).on(data.problem));
  bench.time(step(2, "basic_nodes", "the same, node by node", byNodes).on(data.problem));
}

int main(int argc, char** argv) {
  Options options("graphMemoryNodes", "What changes when a graph owns its allocations?",
                  {"Floats in the pipeline", 8'000'009, 8'000'009});
  std::string dotFile;
  options.addFile("dot", "Write the pipeline's graph to this file, for Graphviz", dotFile);
  options.parseOrExit(argc, argv);

  Bench bench(options);
  requireFeature(cudaDevAttrMemoryPoolsSupported, bench.device, "memory pools");
  requireFeature(cudaDevAttrManagedMemory, bench.device, "managed memory");
  // The pipeline has three buffers, in pinned and pageable memory, the pool and the graphs.
  requireMemory(6 * options.size * sizeof(float), 6 * options.size * sizeof(float));

  timeBasicSteps(bench);
  compareChains(bench);
  reportFootprint(bench);
  comparePipelines(bench, dotFile);
  releaseSurvivorEachWay(bench);
  return bench.finish();
}
