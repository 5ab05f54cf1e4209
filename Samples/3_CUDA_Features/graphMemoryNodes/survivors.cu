// An allocation that its graph does not free survives the launch. It is then yours to release, and
// the graph cannot be launched again until you have. So a second launch proves each release here.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>

#include "chain.h"
#include "helper_compare.h"
#include "helper_cuda.h"
#include "helper_data.h"
#include "helper_grid.cuh"
#include "helper_memory.h"
#include "helper_owners.h"
#include "helper_text.h"
#include "pipeline.h"
#include "survivors.h"

using namespace samples;

namespace {

__global__ void writeValues(float* output, std::size_t count, SeededValues values) {
  const std::size_t i = threadInGrid();
  if (i < count) output[i] = values(i);
}

// Reads the survivor from outside its graph, and spoils it, so that each launch must write it anew.
__global__ void takeValues(float* survivor, float* result, std::size_t count) {
  const std::size_t i = threadInGrid();
  if (i >= count) return;
  result[i] = survivor[i];
  survivor[i] = 0;
}

// A graph of two nodes, allocate and write, with no free.
struct Producer {
  cudaGraph_t graph = nullptr;
  float* survivor = nullptr;  // The same address at every launch.
  float* result = nullptr;
  std::size_t count;
  SeededValues values;
  Stream stream;
};

// Launches the graph twice. Each time it checks the survivor, then calls `release`.
void launchTwice(Report& report, const Producer& producer, const std::string& name,
                 unsigned long long flags, const std::function<void()>& release) {
  cudaGraphExec_t executable = nullptr;
  checkCudaErrors(cudaGraphInstantiate(&executable, producer.graph, flags));
  for (const char* launch : {"", " again"}) {
    poisonHost(producer.result, producer.count);
    checkCudaErrors(cudaGraphLaunch(executable, producer.stream));
    takeValues<<<blocksFor(producer.count), kThreadsPerBlock, 0, producer.stream>>>(
        producer.survivor, producer.result, producer.count);
    getLastCudaError("takeValues");
    checkCudaErrors(cudaStreamSynchronize(producer.stream));
    report.check(name + launch,
                 compareHost(producer.result, producer.count, producer.values, kExact));
    release();
    checkCudaErrors(cudaStreamSynchronize(producer.stream));
  }
  checkCudaErrors(cudaGraphExecDestroy(executable));
}

// cudaFree does not wait for the users of graph memory. The stream must already be idle.
void releaseByFree(Report& report, const Producer& producer) {
  launchTwice(report, producer, "free", 0, [&] { checkCudaErrors(cudaFree(producer.survivor)); });
}

// This one is queued behind the users, so it needs no synchronisation first.
void releaseByFreeAsync(Report& report, const Producer& producer) {
  launchTwice(report, producer, "free_async", 0,
              [&] { checkCudaErrors(cudaFreeAsync(producer.survivor, producer.stream)); });
}

void releaseByAnotherGraph(Report& report, const Producer& producer) {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t executable = nullptr;
  checkCudaErrors(cudaGraphCreate(&graph, 0));
  checkCudaErrors(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, producer.survivor));
  checkCudaErrors(cudaGraphInstantiate(&executable, graph, 0));
  launchTwice(report, producer, "free_node", 0,
              [&] { checkCudaErrors(cudaGraphLaunch(executable, producer.stream)); });
  checkCudaErrors(cudaGraphExecDestroy(executable));
  checkCudaErrors(cudaGraphDestroy(graph));
}

// Each launch frees what the one before left. Nothing frees what the last one left, not even
// destroying the graph.
void releaseByRelaunch(Report& report, const Producer& producer) {
  launchTwice(report, producer, "auto_free", cudaGraphInstantiateFlagAutoFreeOnLaunch, [] {});
  checkCudaErrors(cudaFree(producer.survivor));
}

}  // namespace

void releaseSurvivorEachWay(Report& report) {
  report.section("An allocation that outlives its graph's launch");
  const std::size_t count = std::min<std::size_t>(report.options.size, 100'003);
  const std::size_t bytes = count * sizeof(float);
  requireManagedMemory(bytes);
  for (auto release :
       {releaseByFree, releaseByFreeAsync, releaseByAnotherGraph, releaseByRelaunch}) {
    Producer producer{nullptr, nullptr, nullptr, count, {report.options.seed, 0}, {}};
    checkCudaErrors(cudaMallocManaged(&producer.result, bytes));  // The CPU checks it in place.
    producer.graph = capture(producer.stream, [&] {
      checkCudaErrors(cudaMallocAsync(&producer.survivor, bytes, producer.stream));
      writeValues<<<blocksFor(count), kThreadsPerBlock, 0, producer.stream>>>(
          producer.survivor, count, producer.values);
      getLastCudaError("writeValues");
    });
    release(report, producer);
    checkCudaErrors(cudaGraphDestroy(producer.graph));
    checkCudaErrors(cudaFree(producer.result));
  }
  report.note(
      "Read from outside the graph, then released by cudaFree, by cudaFreeAsync, by another "
      "graph's free node, and by auto-free on relaunch.");
  // A trim keeps what is still allocated, so a forgotten survivor would show here.
  checkCudaErrors(cudaDeviceGraphMemTrim(report.options.device));
  const auto held = graphFootprint(report.options.device);
  report.observe("survivors_after_trim_bytes", static_cast<double>(held),
                 "Held after that and a trim: " + formatBytes(held) + ".");
}
