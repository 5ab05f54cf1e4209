// The harness's first grid, and the CPU's answer for every cell of the last one.
//
// The CPU would take far too long to advance a large grid. So the first grid repeats a random
// pattern, and the CPU advances a small grid that has fewer repeats of it. After n time steps, a
// cell depends only on the cells within a distance of n. Each cell of the large grid has a twin in
// the small one with the same surroundings, and so with the same bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "helper_data.h"
#include "helper_parallel.h"

// A prime, so that a cell that is misplaced by some tiles or strips does not meet its own value.
constexpr int kPeriod = 251;

struct FirstGrid {
  samples::SeededValues pattern;
  int columns;

  __host__ __device__ float operator()(std::size_t i) const {
    const auto index = static_cast<int>(i);
    return pattern(index / columns % kPeriod * kPeriod + index % columns % kPeriod);
  }
};

// One side of the two grids. The small one lacks a whole number of periods in the middle. It keeps
// one period there, and the `steps` cells at each end that feel where the grid wraps around.
struct Side {
  Side(int length, int timeSteps)
      : full(length),
        reduced(length - std::max(0, (length - 2 * timeSteps) / kPeriod - 1) * kPeriod),
        steps(timeSteps) {}

  int twinOf(int index) const {
    if (index < steps) return index;
    if (index >= full - steps) return index - (full - reduced);
    return steps + (index - steps) % kPeriod;
  }

  int full, reduced, steps;
};

class LastGrid {
 public:
  LastGrid(const FirstGrid& first, int rows, int steps, float rate)
      : down_(rows, steps),
        across_(first.columns, steps),
        cells_(std::size_t(down_.reduced) * across_.reduced) {
    samples::fillHost(cells_.data(), cells_.size(), FirstGrid{first.pattern, across_.reduced});
    std::vector<float> next(cells_.size());
    for (int step = 0; step < steps; ++step) {
      samples::forEachRow(down_.reduced, across_.reduced,
                          [&](std::size_t y) { advanceRow(y, rate, &next[y * across_.reduced]); });
      cells_.swap(next);
    }
  }

  float operator()(std::size_t i) const {
    const auto index = static_cast<int>(i);
    const std::size_t y = down_.twinOf(index / across_.full);
    return cells_[y * across_.reduced + across_.twinOf(index % across_.full)];
  }

 private:
  // The lesson's operations in the lesson's order. std::fma rounds once, as fmaf does on the GPU.
  void advanceRow(std::size_t y, float rate, float* next) const {
    const std::size_t rows = down_.reduced, columns = across_.reduced;
    const float* north = &cells_[(y + rows - 1) % rows * columns];
    const float* row = &cells_[y * columns];
    const float* south = &cells_[(y + 1) % rows * columns];
    for (std::size_t x = 0; x < columns; ++x) {
      const float west = row[x == 0 ? columns - 1 : x - 1], east = row[x + 1 < columns ? x + 1 : 0];
      const float neighbours = (north[x] + west) + (south[x] + east);
      next[x] = std::fma(rate, std::fma(-4.0F, row[x], neighbours), row[x]);
    }
  }

  Side down_, across_;
  std::vector<float> cells_;
};
