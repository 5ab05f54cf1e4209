// How a block's shared memory is cut into slots, and a cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "helper_text.h"

// The threads of a block that compute. One more warp loads.
constexpr int kConsumers = 480;

struct RingShape {
  // Enough to keep the memory busy. The shared memory beyond that does more good as a cache.
  static constexpr int kMostSlots = 4;
  static constexpr std::size_t kQuadBytes = 4 * sizeof(float);
  static constexpr std::size_t kCacheRowBytes = kQuadBytes * 2 * kConsumers;

  int slots;
  int tileQuads;      // A slot holds this many float4s from each of the two vectors.
  int cacheRows = 0;  // They follow the slots. See on_chip_cache.cuh.

  std::size_t slotBytes() const { return kQuadBytes * 2 * tileQuads; }
  std::size_t bytes() const { return slots * slotBytes() + cacheRows * kCacheRowBytes; }
};

// Large tiles spend the least on barriers, but copying overlaps computing only with several slots.
// So the tiles shrink where shared memory is short.
inline RingShape largestRing(std::size_t sharedBytes) {
  constexpr int kEnoughSlots = 3;
  constexpr int kLargestTile = 2 * kConsumers;
  constexpr int kSmallestTile = 32;
  RingShape shape{kEnoughSlots, kLargestTile};
  while (shape.bytes() > sharedBytes && shape.tileQuads > kSmallestTile) shape.tileQuads /= 2;
  shape.slots = std::clamp<std::size_t>(sharedBytes / shape.slotBytes(), 1, RingShape::kMostSlots);
  shape.cacheRows =
      (sharedBytes - std::min(sharedBytes, shape.bytes())) / RingShape::kCacheRowBytes;
  return shape;
}

// cuda::memcpy_async has the bulk copy from CUDA 12.4.
inline std::string describeRing(RingShape shape, int ptxVersion, int toolkitVersion) {
  const bool bulk = ptxVersion >= 90 && toolkitVersion >= 12040;
  const char* copy = bulk               ? "bulk copies"
                     : ptxVersion >= 80 ? "cp.async"
                                        : "ordinary loads, which cannot overlap much";
  return "The ring has " + std::to_string(shape.slots) + " slots of " +
         samples::formatBytes(shape.slotBytes()) + ". Code for compute_" +
         std::to_string(ptxVersion) + " fills it with " + copy + ".";
}
