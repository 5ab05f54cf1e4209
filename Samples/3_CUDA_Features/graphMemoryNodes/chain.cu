// Where memory nodes pay: many short-lived temporaries. Each stage of this chain reads the last
// stage's temporary and writes a new one, so only two are ever live, and CUDA can get by with
// memory for two. That is the plan that you would otherwise make by hand.

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "alternatives.h"
#include "chain.h"
#include "helper_compare.h"
#include "helper_cuda.h"
#include "helper_data.h"
#include "helper_grid.cuh"
#include "helper_owners.h"
#include "helper_text.h"
#include "helper_timing.h"
#include "pipeline.h"

using namespace samples;

std::uint64_t graphFootprint(int device) {
  std::uint64_t bytes = 0;  // The call writes 64 bits through its void*.
  checkCudaErrors(
      cudaDeviceGetGraphMemAttribute(device, cudaGraphMemAttrReservedMemCurrent, &bytes));
  return bytes;
}

namespace {

constexpr int kStages = 32;

// Each stage adds a different amount, so none can be dropped or run twice unnoticed.
__global__ void addStage(const float* input, float* output, std::size_t count, int stage) {
  const std::size_t i = threadInGrid();
  if (i < count) output[i] = input[i] + static_cast<float>(stage + 1);
}

struct Chain {
  Chain(const Options& options, std::size_t length)
      : seed(options.seed), count(length), input(count), output(count) {}

  std::size_t bytes() const { return count * sizeof(float); }

  // The first stage reads `input` and the last writes `output`; the rest use temporaries.
  void enqueue(const std::function<float*()>& allocate,
               const std::function<void(float*)>& release) const {
    float* from = input;
    for (int stage = 0; stage < kStages; ++stage) {
      float* to = stage + 1 < kStages ? allocate() : output;
      addStage<<<blocksFor(count), kThreadsPerBlock, 0, stream>>>(from, to, count, stage);
      getLastCudaError("addStage");
      if (stage > 0) release(from);
      from = to;
    }
  }

  // In a stream this draws on the pool. Captured, it makes memory nodes.
  void enqueueWithAsyncAllocations() const {
    auto allocate = [&] {
      float* temporary = nullptr;
      checkCudaErrors(cudaMallocAsync(&temporary, bytes(), stream));
      return temporary;
    };
    enqueue(allocate, [&](float* temporary) { checkCudaErrors(cudaFreeAsync(temporary, stream)); });
  }

  Variant variant(const std::string& name, const std::string& label) {
    Variant variant(name, label, 2 * bytes() * kStages);
    // Temporaries keep the last run's values, so every run gets inputs of its own.
    variant.prepare = [this] {
      std::vector<float> values(count);
      fillHost(values.data(), count, SeededValues(seed, ++series));
      checkCudaErrors(cudaMemcpy(input, values.data(), bytes(), cudaMemcpyHostToDevice));
      poisonDevice(output.get(), count);
    };
    variant.check = [this] {
      auto expected = [values = SeededValues(seed, series)](std::size_t i) {
        float value = values(i);  // Additions round alike on the CPU, so the match is exact.
        for (int stage = 0; stage < kStages; ++stage) value += static_cast<float>(stage + 1);
        return value;
      };
      return compareDevice(output.get(), count, expected, kExact);
    };
    return variant;
  }

  std::uint64_t seed;
  std::uint32_t series = 0;
  std::size_t count;
  DeviceArray<float> input, output;
  Stream stream;
};

void measureMemoryNodes(Report& report, Chain& chain, const std::string& name,
                        const std::string& label = "graph with memory nodes") {
  cudaGraph_t graph = capture(chain.stream, [&] { chain.enqueueWithAsyncAllocations(); });
  measureAndDestroy(report, chain.variant(name, label), graph, chain.stream);
}

void measureMalloc(Report& report, Chain& chain) {
  auto allocate = [&] {
    float* temporary = nullptr;
    checkCudaErrors(cudaMalloc(&temporary, chain.bytes()));
    return temporary;
  };
  Variant variant = chain.variant("malloc", "cudaMalloc and cudaFree per stage");
  variant.run = [&] {
    // On memory from cudaMalloc, cudaFree waits for the kernel that is reading it: safe, and slow.
    chain.enqueue(allocate, [](float* temporary) { checkCudaErrors(cudaFree(temporary)); });
    checkCudaErrors(cudaStreamSynchronize(chain.stream));
  };
  measure(report, variant);
}

void measurePool(Report& report, Chain& chain, int device) {
  Variant variant = chain.variant("pool", "cudaMallocAsync, warm pool");
  variant.run = [&] {
    chain.enqueueWithAsyncAllocations();
    checkCudaErrors(cudaStreamSynchronize(chain.stream));
  };
  withWarmPool(device, [&] { measure(report, variant); });
}

void measurePreallocated(Report& report, Chain& chain) {
  const std::array buffers{DeviceArray<float>(chain.count), DeviceArray<float>(chain.count)};
  int turn = 0;
  cudaGraph_t graph = capture(chain.stream, [&] {
    chain.enqueue([&] { return buffers[turn++ % 2].get(); }, [](float*) {});
  });
  measureAndDestroy(report, chain.variant("preallocated", "graph on two buffers of your own"),
                    graph, chain.stream);
}

// CUDA promises none of these figures, so they are reported and not checked.
void reportFootprint(Report& report, int device) {
  const std::size_t count = std::min(report.options.size, std::size_t{1} << 22);
  report.section("The same chain on " + formatQuantity(count, "float"));
  checkCudaErrors(cudaDeviceGraphMemTrim(device));  // Forget the earlier graphs.
  Chain chain(report.options, count);
  measureMemoryNodes(report, chain, "chain_large");

  auto observe = [&](const std::string& name, std::uint64_t bytes, const std::string& what) {
    report.observe(name, static_cast<double>(bytes), what + ": " + formatBytes(bytes) + ".");
  };
  observe("chain_allocated_bytes", (kStages - 1) * chain.bytes(), "Allocated in one launch");
  // Everything is freed and the graph is destroyed, yet CUDA keeps the memory for the next graph.
  observe("footprint_bytes", graphFootprint(device), "Graph memory held for that");
  checkCudaErrors(cudaDeviceGraphMemTrim(device));
  observe("footprint_after_trim_bytes", graphFootprint(device), "Held after a trim");
}

}  // namespace

void compareChains(Report& report, int device) {
  // So short that allocating and launching are all the cost.
  Chain chain(report.options, std::min<std::size_t>(report.options.size, 4096));
  report.section("A chain of " + std::to_string(kStages) + " stages on " +
                 formatQuantity(chain.count, "float") + ", with a temporary between each two");
  // The order matters. After a run of plain kernel launches in a stream, every graph in the process
  // can take longer from node to node (0.35 us on an H100; CUDA does not document it). So both
  // graphs go before any such launch, and one goes again after.
  measureMemoryNodes(report, chain, "chain");
  measurePreallocated(report, chain);
  measureMalloc(report, chain);
  measurePool(report, chain, device);
  measureMemoryNodes(report, chain, "chain_mixed", "the first, after plain launches");
  for (const std::string baseline : {"malloc", "pool", "preallocated"}) {
    report.addRatio("chain_vs_" + baseline, "chain", baseline);
  }
  report.addRatio("chain_mixed_vs_pool", "chain_mixed", "pool");
  reportFootprint(report, device);
}
