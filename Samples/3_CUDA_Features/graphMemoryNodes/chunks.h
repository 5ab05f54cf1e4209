// How the pipeline's host memory is cut into chunks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

// More chunks start the overlap sooner, but each adds nodes and shorter copies.
constexpr std::size_t kMostChunks = 8;

struct Chunk {
  float* input;
  float* squares;
  float* negatives;
  std::size_t count;

  std::size_t bytes() const { return count * sizeof(float); }
};

// Every chunk starts a whole number of 4 KiB pages in, where copies are fastest.
inline std::vector<Chunk> cutIntoChunks(const Chunk& whole) {
  constexpr std::size_t kPage = 4096 / sizeof(float);
  const std::size_t length =
      (whole.count + kMostChunks * kPage - 1) / (kMostChunks * kPage) * kPage;
  std::vector<Chunk> chunks;
  for (std::size_t first = 0; first < whole.count; first += length) {
    chunks.push_back({whole.input + first, whole.squares + first, whole.negatives + first,
                      std::min(length, whole.count - first)});
  }
  return chunks;
}
