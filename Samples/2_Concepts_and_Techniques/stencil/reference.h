// The harness's first grid, and the CPU's answer for every cell of the last one.
//
// The CPU would take far too long to advance a large grid. So the first grid repeats a random
// pattern, and the CPU advances a small grid that has fewer repeats of it. After n time steps, a
// cell depends only on the cells within a distance of n. Each cell of the large grid has a twin in
// the small one with the same surroundings, and so with the same bits.
#pragma once

#include "helper_bench.h"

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

// Returns a function that gives cell i after all the time steps.
inline auto lastGrid(const FirstGrid& first, int rows, int steps, float rate) {
  const Side down(rows, steps), across(first.columns, steps);
  const std::size_t height = down.reduced, width = across.reduced;
  std::vector<float> cells(height * width), next(height * width);
  samples::fillHost(cells.data(), cells.size(), FirstGrid{first.pattern, across.reduced});
  // The lesson's operations in the lesson's order. std::fma rounds once, as fmaf does on the GPU.
  auto advanceRow = [&](std::size_t y) {
    const float* north = &cells[(y + height - 1) % height * width];
    const float *row = &cells[y * width], *south = &cells[(y + 1) % height * width];
    for (std::size_t x = 0; x < width; ++x) {
      const float west = row[x == 0 ? width - 1 : x - 1], east = row[x + 1 < width ? x + 1 : 0];
      const float neighbours = (north[x] + west) + (south[x] + east);
      next[y * width + x] = std::fma(rate, std::fma(-4.0F, row[x], neighbours), row[x]);
    }
  };
  for (int step = 0; step < steps; ++step) {
    samples::forEachRow(height, width, advanceRow);
    cells.swap(next);
  }
  return [=, last = std::move(cells)](int i) {
    return last[down.twinOf(i / across.full) * width + across.twinOf(i % across.full)];
  };
}
