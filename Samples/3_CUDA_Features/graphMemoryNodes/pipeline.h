// The pipeline's host memory, its chunks and its CPU reference.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "chunks.h"
#include "helper_owners.h"
#include "helper_report.h"
#include "helper_timing.h"

constexpr unsigned kThreadsPerBlock = 256;

inline unsigned blocksFor(std::size_t count) {
  return static_cast<unsigned>((count + kThreadsPerBlock - 1) / kThreadsPerBlock);
}

// A stream for each chunk. An event can be recorded again as soon as a wait on it is queued.
struct ChunkStreams {
  std::array<samples::Stream, kMostChunks> streams;
  samples::Event copiedIn;
  samples::Event finished;
};

void poisonOutputs(const Chunk& chunk);

// The variant fills the input and checks both outputs. It lacks only its `run`.
samples::Variant pipelineVariant(const samples::Options& options, const Chunk& whole,
                                 const std::string& name, const std::string& label);

// The pipeline on pinned host memory, without which no copy could overlap another.
class Pipeline {
 public:
  // The default pool and the graphs can each hold three buffers; so can pinned and pageable memory.
  static std::size_t deviceBytes(std::size_t count) { return 6 * count * sizeof(float); }
  static std::size_t hostBytes(std::size_t count) { return 6 * count * sizeof(float); }

  explicit Pipeline(samples::Report& report);
  samples::Variant variant(const std::string& name, const std::string& label) const {
    return pipelineVariant(options_, whole, name, label);
  }

 private:
  const samples::Options& options_;
  samples::PinnedArray<float> input_, squares_, negatives_;

 public:
  const Chunk whole;
  const std::vector<Chunk> chunks;
};

// Defined in graphMemoryNodes.cu.
void enqueuePipeline(const std::vector<Chunk>& chunks, const ChunkStreams& perChunk);
cudaGraph_t capture(cudaStream_t stream, const std::function<void()>& enqueue);
void measureAndDestroy(samples::Report& report, samples::Variant variant, cudaGraph_t graph,
                       cudaStream_t stream);
