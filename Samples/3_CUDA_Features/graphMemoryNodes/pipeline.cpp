#include "pipeline.h"

#include "helper_compare.h"
#include "helper_data.h"
#include "helper_text.h"

using namespace samples;

void poisonOutputs(const Chunk& chunk) {
  poisonHost(chunk.squares, chunk.count);
  poisonHost(chunk.negatives, chunk.count);
}

Variant pipelineVariant(const Options& options, const Chunk& whole, const std::string& name,
                        const std::string& label) {
  // A graph's memory cannot be poisoned from outside, and may hold the last launch's results. So
  // every run gets inputs of its own.
  static std::uint32_t series = 0;
  Variant variant(name, label, 2 * whole.bytes());
  variant.prepare = [whole, seed = options.seed] {
    // On one thread. Written by many, the input stays in their cores' caches, and on some hosts a
    // copy fetches it from there at half the speed.
    const SeededValues values(seed, ++series);
    for (std::size_t i = 0; i < whole.count; ++i) whole.input[i] = values(i);
    poisonOutputs(whole);
  };
  variant.check = [whole] {
    // One multiplication rounds alike on the CPU and the GPU, so the match is exact.
    auto square = [&](std::size_t i) { return whole.input[i] * whole.input[i]; };
    auto negative = [&](std::size_t i) { return -square(i); };
    return compareHost(whole.squares, whole.count, square, kExact)
        .append(compareHost(whole.negatives, whole.count, negative, kExact));
  };
  return variant;
}

Pipeline::Pipeline(Report& report)
    : options_(report.options),
      input_(options_.size),
      squares_(options_.size),
      negatives_(options_.size),
      whole{input_, squares_, negatives_, options_.size},
      chunks(cutIntoChunks(whole)) {
  report.section("Copy in, square, negate, copy both out: " + formatQuantity(whole.count, "float") +
                 " (GB/s counts outputs)");
}
