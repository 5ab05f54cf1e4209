// How hopper.cu divides C into tiles, and how its last step chooses their size.
//
// A large tile loads the least data for each product, so it is best for a large C. But an SM works
// on one tile at a time, so the tiles are computed in waves, and a wave takes just as long when
// most SMs have no tile in it. This is called wave quantization. With 132 SMs:
//
//   C               tile        tiles   waves   SMs that work in the last wave
//   4,096 x 4,096   128 x 256     512       4   116
//   1,024 x 1,024   128 x 256      32       1    32
//   1,024 x 1,024   128 x 64      128       1   128
//
// A tile at the edge of C also takes as long as any other, even if most of it is outside. That is
// called tile quantization.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "helper_cuda.h"
#include "product.h"

// A block computes height x width results at a time. A cluster of `blocks` blocks computes that
// many such tiles, one above the other, and the functions here count them together as one tile. The
// default values are for steps 4 to 7.
struct Tiling {
  int height = 128, width = 256, blocks = 1;
};

__host__ __device__ inline int tilesDown(Product p, Tiling tiling) {
  const int height = tiling.height * tiling.blocks;
  return (p.m + height - 1) / height;
}

__host__ __device__ inline int tilesAcross(Product p, Tiling tiling) {
  return (p.n + tiling.width - 1) / tiling.width;
}

__host__ __device__ inline int tilesOf(Product p, Tiling tiling = {}) {
  return tilesDown(p, tiling) * tilesAcross(p, tiling);
}

inline int wavesOf(Product p, Tiling tiling, int multiprocessors) {
  const int atOnce = std::max(1, multiprocessors / tiling.blocks);
  return (tilesOf(p, tiling) + atOnce - 1) / atOnce;
}

// ---- The choice ----

// Each tiling needs a kernel of its own, because the size of the tile is part of the wgmma
// instruction.
inline constexpr Tiling kTilings[] = {{128, 256, 1}, {128, 192, 1}, {128, 128, 1}, {128, 64, 1},
                                      {64, 64, 1},   {128, 256, 2}, {128, 192, 2}};
inline constexpr int kTilingCount = std::size(kTilings);

// A row of a tile is 128 bytes. It is one cache line if the matrix's rows start on a line, and
// otherwise it lies across two.
inline bool rowsStartOnLines(Product p) {
  return p.inputPitch() * sizeof(half) % 128 == 0 && samples::areAlignedTo(128, p.a, p.b);
}

// Estimates how long one step along k takes for all of C. The unit is the time that the tensor
// cores need for one element of a tile. Loads and products overlap, so the slower of the two sets a
// tile's time. Loading a row costs 80 units, or 120 if it lies across two lines. These two numbers
// were chosen to match an H100's times without clusters.
inline std::int64_t estimatedTime(Product p, Tiling tiling, int multiprocessors) {
  const int multiplying = tiling.height * tiling.width;
  const int rows = tiling.height + tiling.width / tiling.blocks;
  const int loading = rows * (rowsStartOnLines(p) ? 80 : 120);
  return std::int64_t{wavesOf(p, tiling, multiprocessors)} * std::max(multiplying, loading);
}

// Returns an index into kTilings. The blocks of a cluster must wait for each other, which the
// estimate leaves out. So clusters are used only where the loads are slow.
inline int chooseTiling(Product p, int multiprocessors) {
  auto timeOf = [&](int index) { return estimatedTime(p, kTilings[index], multiprocessors); };
  int best = 0;
  for (int index = 1; index < kTilingCount; ++index) {
    const bool isCandidate = kTilings[index].blocks == 1 || !rowsStartOnLines(p);
    if (isCandidate && timeOf(index) < timeOf(best)) best = index;
  }
  return best;
}
