#include "alternatives.h"

#include <cstdint>
#include <string>
#include <vector>

#include "helper_cuda.h"
#include "helper_owners.h"
#include "helper_timing.h"

using namespace samples;

namespace {

void setReleaseThreshold(cudaMemPool_t pool, std::uint64_t bytes) {
  checkCudaErrors(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
}

void measureInOnePiece(Report& report, const Chunk& whole, const ChunkStreams& perChunk,
                       const std::string& name, const std::string& label) {
  cudaGraph_t graph = capture(perChunk.streams[0], [&] { enqueuePipeline({whole}, perChunk); });
  measureAndDestroy(report, pipelineVariant(report.options, whole, name, label), graph,
                    perChunk.streams[0]);
}

// The limit. It copies out the results that the last variant left in host memory and had checked.
void measureOutboundCopies(Report& report, const Pipeline& pipeline, cudaStream_t stream) {
  const Chunk& host = pipeline.whole;
  const DeviceArray<float> squares(host.count);
  const DeviceArray<float> negatives(host.count);
  checkCudaErrors(cudaMemcpy(squares, host.squares, host.bytes(), cudaMemcpyHostToDevice));
  checkCudaErrors(cudaMemcpy(negatives, host.negatives, host.bytes(), cudaMemcpyHostToDevice));

  Variant variant = pipeline.variant("link", "the two outbound copies alone");
  variant.prepare = [&] { poisonOutputs(host); };
  variant.run = [&] {
    checkCudaErrors(
        cudaMemcpyAsync(host.squares, squares, host.bytes(), cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(
        cudaMemcpyAsync(host.negatives, negatives, host.bytes(), cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  measure(report, variant);
}

}  // namespace

void withWarmPool(int device, const std::function<void()>& work) {
  cudaMemPool_t pool = nullptr;
  checkCudaErrors(cudaDeviceGetDefaultMemPool(&pool, device));
  setReleaseThreshold(pool, UINT64_MAX);
  work();
  setReleaseThreshold(pool, 0);
  checkCudaErrors(cudaMemPoolTrimTo(pool, 0));
}

void compareWithAlternatives(Report& report, const Pipeline& pipeline,
                             const ChunkStreams& perChunk) {
  const std::size_t count = pipeline.whole.count;
  std::vector<float> input(count);
  std::vector<float> squares(count);
  std::vector<float> negatives(count);
  measureInOnePiece(report, {input.data(), squares.data(), negatives.data(), count}, perChunk,
                    "pageable", "one chunk, pageable memory");
  measureInOnePiece(report, pipeline.whole, perChunk, "unchunked", "one chunk, pinned memory");
  measureOutboundCopies(report, pipeline, perChunk.streams[0]);
  for (const std::string baseline : {"streams", "pageable", "unchunked", "link"}) {
    report.addRatio("pipeline_vs_" + baseline, "pipeline", baseline);
  }
}
