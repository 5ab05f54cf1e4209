// Step 3: a graph with many temporary buffers. Read graphMemoryNodes.cu first.
//
// CUDA sees the lifetime of every allocation in a graph, from its allocation node to its free node.
// So it can give the same memory to buffers whose lifetimes do not overlap. Here, each stage of a
// chain reads the temporary buffer that the stage before it wrote:
//
//   allocate 1 -> stage 1 -> allocate 2 -> stage 2 -> free 1 -> allocate 3 -> stage 3 -> free 2 ...
//
// At most two temporaries exist at any time, so two buffers' worth of memory is enough. In practice
// CUDA does reuse the memory in this way, though it does not promise to.

#include <cuda_runtime.h>

#include <cstddef>

#include "helper_cuda.h"

constexpr int kStages = 32;

// The first stage reads `input` and the last writes `output`. The rest use temporaries.
struct Chain {
  float* input;
  float* output;
  std::size_t count;
};

// Each stage adds a different amount, so none can be dropped or run twice unnoticed.
__global__ void addStage(const float* from, float* to, std::size_t count, int stage) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i] + static_cast<float>(stage);
}

void enqueueStage(const float* from, float* to, std::size_t count, int stage, cudaStream_t stream) {
  if (count == 0) return;
  addStage<<<(count + 255) / 256, 256, 0, stream>>>(from, to, count, stage);
  getLastCudaError("addStage");
}

// Allocating and freeing happen in the stream's order, so we can queue a free directly after the
// last kernel that uses the memory.
void enqueueChain(Chain chain, cudaStream_t stream) {
  if (chain.count == 0) return;
  float* from = chain.input;
  for (int stage = 1; stage <= kStages; ++stage) {
    float* to = chain.output;
    if (stage < kStages) checkCudaErrors(cudaMallocAsync(&to, chain.count * sizeof(float), stream));
    enqueueStage(from, to, chain.count, stage, stream);
    if (stage > 1) checkCudaErrors(cudaFreeAsync(from, stream));
    from = to;
  }
}

// A graph, and the executable graph that was instantiated from it.
struct Recording {
  cudaGraph_t graph = nullptr;           // The nodes and their edges.
  cudaGraphExec_t executable = nullptr;  // A graph with memory nodes allows only one at a time.
};

// During a capture, the same calls run nothing and allocate nothing: each adds a node.
Recording recordChain(Chain chain, cudaStream_t stream) {
  Recording recording;
  checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueueChain(chain, stream);
  checkCudaErrors(cudaStreamEndCapture(stream, &recording.graph));
  checkCudaErrors(cudaGraphInstantiate(&recording.executable, recording.graph, 0));
  return recording;
}

// The addresses are fixed already, but the first launch has to assign real GPU memory (physical
// memory) to them, which is called mapping it. Later launches in the same stream usually find it
// still mapped.
void replay(Recording recording, cudaStream_t stream) {
  checkCudaErrors(cudaGraphLaunch(recording.executable, stream));
  checkCudaErrors(cudaStreamSynchronize(stream));
}

// CUDA keeps the physical memory for the next graph. To give it back to the system, which is called
// trimming, call cudaDeviceGraphMemTrim.
void destroyRecording(Recording recording) {
  checkCudaErrors(cudaGraphExecDestroy(recording.executable));
  checkCudaErrors(cudaGraphDestroy(recording.graph));
}

// ---- The alternatives ----

// Reusing memory by hand: the caller allocates two buffers, which the stages use alternately.
void enqueueOnTwoBuffers(Chain chain, float* odd, float* even, cudaStream_t stream) {
  float* from = chain.input;
  for (int stage = 1; stage <= kStages; ++stage) {
    float* to = stage == kStages ? chain.output : stage % 2 == 1 ? odd : even;
    enqueueStage(from, to, chain.count, stage, stream);
    from = to;
  }
}

Recording recordOnTwoBuffers(Chain chain, float* odd, float* even, cudaStream_t stream) {
  Recording recording;
  checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueueOnTwoBuffers(chain, odd, even, stream);
  checkCudaErrors(cudaStreamEndCapture(stream, &recording.graph));
  checkCudaErrors(cudaGraphInstantiate(&recording.executable, recording.graph, 0));
  return recording;
}

// cudaFree does not follow a stream's order. It may wait for the GPU, but does not promise to, so
// the host has to wait for each stage before it frees that stage's input.
void runWithMalloc(Chain chain, cudaStream_t stream) {
  float* from = chain.input;
  for (int stage = 1; stage <= kStages; ++stage) {
    float* to = chain.output;
    if (stage < kStages) checkCudaErrors(cudaMalloc(&to, chain.count * sizeof(float)));
    enqueueStage(from, to, chain.count, stage, stream);
    checkCudaErrors(cudaStreamSynchronize(stream));
    if (stage > 1) checkCudaErrors(cudaFree(from));
    from = to;
  }
}

// ---- Checking and timing ----

#include "comparisons.h"
#include "device_pools.h"
#include "fresh_inputs.h"
#include "helper_bench.h"

using namespace samples;

namespace {

struct ChainData : FreshInputs {
  // Additions round alike on the CPU, so the match is exact.
  static float afterAllStages(float value) {
    for (int stage = 1; stage <= kStages; ++stage) value += static_cast<float>(stage);
    return value;
  }

  ChainData(std::uint64_t seed, std::size_t count)
      : FreshInputs(seed, count, kStages, afterAllStages), chain{input, output, count} {}

  Chain chain;
};

}  // namespace

void compareChains(Bench& bench) {
  // The arrays are so short that nearly all the time goes into allocating and launching.
  const ChainData data(bench.options.seed, std::min<std::size_t>(bench.options.size, 4096));
  const Chain chain = data.chain;
  cudaStream_t stream = data.stream;
  const DeviceArray<float> odd(chain.count), even(chain.count);
  auto timeGraphs = [&](const std::string& suffix, const char* nodesLabel, const char* handLabel) {
    const Recording nodes = recordChain(chain, stream);
    const Recording byHand = recordOnTwoBuffers(chain, odd, even, stream);
    const auto timed = bench.timeInTurn(
        {step(3, "chain" + suffix, nodesLabel, [&] { replay(nodes, stream); }).on(data.problem),
         {"preallocated" + suffix, handLabel, data.problem, [&] { replay(byHand, stream); }}});
    destroyRecording(nodes);
    destroyRecording(byHand);
    return timed;
  };

  // After many kernel launches outside any graph, every graph in the process can take longer
  // from node to node. CUDA does not document it. So the graphs are timed before, and again after.
  bench.section("A chain of " + std::to_string(kStages) + " stages on " +
                formatQuantity(chain.count, "float") + ", with a temporary between each two");
  const auto [nodes, byHand] =
      timeGraphs("", "graph with memory nodes", "graph on two buffers of your own");
  const auto launches =
      bench.time("launches", "launches on two buffers, no graph", data.problem, [&] {
        enqueueOnTwoBuffers(chain, odd, even, stream);
        checkCudaErrors(cudaStreamSynchronize(stream));
      });
  cudaMemPool_t warm = warmPool(bench.device);
  const auto pool = bench.time("pool", "cudaMallocAsync, warm pool", data.problem, [&] {
    enqueueChain(chain, stream);
    checkCudaErrors(cudaStreamSynchronize(stream));
  });
  coolPool(warm);
  const auto plainMalloc = bench.time("malloc", "cudaMalloc and cudaFree per stage", data.problem,
                                      [&] { runWithMalloc(chain, stream); });
  const auto [nodesMixed, byHandMixed] =
      timeGraphs("_mixed", "memory nodes, after launches", "two-buffer graph, after launches");
  bench.ratios(nodesMixed, {byHandMixed, launches, pool});
  bench.ratios(nodes, {byHand, pool, plainMalloc});
}

// CUDA promises none of these figures, so they are reported and not checked.
void reportFootprint(Bench& bench) {
  const std::size_t count = std::min(bench.options.size, std::size_t{1} << 22);
  bench.section("The same chain on " + formatQuantity(count, "float"));
  if (count % 256 == 0) {  // Also check a size whose last block is only partly used.
    const ChainData ragged(bench.options.seed, 4099);
    const Recording recording = recordChain(ragged.chain, ragged.stream);
    bench.verify("chain", ragged.problem.named("_tail"), [&] { replay(recording, ragged.stream); });
    destroyRecording(recording);
  }
  graphFootprintAfterTrim(bench.device);  // Forget the earlier graphs.
  const ChainData data(bench.options.seed, count);
  const Recording recording = recordChain(data.chain, data.stream);
  auto run = [&] { replay(recording, data.stream); };
  const Timed timed =
      bench.time(step(3, "chain_large", "graph with memory nodes", run).on(data.problem));
  destroyRecording(recording);
  if (!timed.wasTimed()) return;

  auto observe = [&](const std::string& name, std::uint64_t bytes, const std::string& what) {
    bench.observe(name, static_cast<double>(bytes), what + ": " + formatBytes(bytes) + ".");
  };
  observe("chain_allocated_bytes", (kStages - 1) * count * sizeof(float),
          "Allocated in one launch");
  observe("footprint_bytes", graphFootprint(bench.device), "Graph memory held for that");
  observe("footprint_after_trim_bytes", graphFootprintAfterTrim(bench.device), "Held after a trim");
}
