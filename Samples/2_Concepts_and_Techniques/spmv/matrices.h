// The harness's matrices, and the CPU's product.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "helper_data.h"

// Where a matrix has its nonzeros. The columns of a row rise.
struct Pattern {
  std::string title;
  int rows, columns;
  std::function<int(std::size_t row)> lengthOf;
  std::function<void(int row, int length, int* columnOf)> writeColumns;
};

// The matrix of a stencil: a row for each cell of a grid, with the cell and its four neighbours.
// The grid is as near to a square as `rows` allows, so its last line can be incomplete.
inline Pattern gridPattern(int rows) {
  const auto width = static_cast<int>(std::sqrt(rows));
  auto write = [=](int cell, int* columnOf) {
    int length = 0;
    if (cell >= width) columnOf[length++] = cell - width;
    if (cell % width > 0) columnOf[length++] = cell - 1;
    columnOf[length++] = cell;
    if (cell % width < width - 1 && cell + 1 < rows) columnOf[length++] = cell + 1;
    if (cell + width < rows) columnOf[length++] = cell + width;
    return length;
  };
  auto lengthOf = [=](std::size_t row) {
    int unused[5];
    return write(static_cast<int>(row), unused);
  };
  return {"A grid", rows, rows, lengthOf, [=](int row, int, int* to) { write(row, to); }};
}

// Spreads a row's nonzeros at random over `band` columns around the diagonal, or over as many more
// as it needs. Each gets a range of its own, so no two are in the same column.
inline auto columnsInBand(int columns, int band, samples::SeededValues random) {
  return [=](int row, int length, int* columnOf) {
    const int span = std::min(std::max(band, length), columns);
    const int first = std::clamp(row - span / 2, 0, columns - span);
    const int range = span / std::max(length, 1);
    for (int i = 0; i < length; ++i) {
      const std::uint32_t bits = random.bits(std::uint64_t(row) << 32 | i);
      columnOf[i] = first + i * range + static_cast<int>(std::uint64_t{bits} * range >> 32);
    }
  };
}

// One row in n + 1 has n or more nonzeros, up to 65,536, and so half of the rows are empty. This is
// a power law, like that of the links in many networks. The middle row always has the most.
inline Pattern powerLawPattern(const std::string& title, int rows, int band, std::uint64_t seed) {
  const std::uint32_t longest = std::min(rows, 65'536);
  auto lengthOf = [=, random = samples::SeededValues(seed, 2)](std::size_t row) {
    const std::uint32_t bits = row == std::size_t(rows) / 2 ? 0 : random.bits(row);
    return static_cast<int>(bits == 0 ? longest : std::min(~bits / bits, longest));
  };
  return {title, rows, rows, lengthOf, columnsInBand(rows, band, {seed, 3})};
}

// A tall matrix with what is hardest for step 3: empty rows at both ends and by the thousand, rows
// that end just where a tile does, rows at the limit between short and long, and a full row.
inline Pattern extremePattern(int tile, int shortRow) {
  constexpr int kRows = 120'011, kColumns = 100'003;
  std::vector<int> lengths;
  auto add = [&](int rows, int length) { lengths.insert(lengths.end(), rows, length); };
  add(3, 0);
  add(2, tile);
  add(1, 3 * tile);
  add(1000, 0);
  add(300, shortRow + 1);
  add(300, shortRow);
  add(1, kColumns);
  add(2500, 1);
  int nonzeros = 0;
  for (const int length : lengths) nonzeros += length;
  add(1, tile - nonzeros % tile);  // The last tile is empty, and the remaining rows start in it.
  lengths.resize(kRows);
  return {"Extreme", kRows, kColumns, [=](std::size_t row) { return lengths[row]; },
          columnsInBand(kColumns, kColumns, {1, 3})};
}

// Floats in [1, 2), or whole numbers from 1 to 4.
struct Numbers {
  samples::SeededValues random;
  bool whole;

  __host__ __device__ float operator()(std::size_t i) const {
    return whole ? static_cast<float>(1 + (random.bits(i) >> 30)) : random(i);
  }
};

struct HostMatrix {
  HostMatrix(const Pattern& pattern, const Numbers& valueAt, const Numbers& xAt)
      : rowStarts(pattern.rows + 1), product(pattern.rows) {
    for (int row = 0; row < pattern.rows; ++row)
      rowStarts[row + 1] = rowStarts[row] + pattern.lengthOf(row);
    columnOf.resize(rowStarts.back());
    samples::fillHost(product.data(), product.size(), [&](std::size_t row) {
      const int from = rowStarts[row], to = rowStarts[row + 1];
      pattern.writeColumns(static_cast<int>(row), to - from, columnOf.data() + from);
      double sum = 0;
      for (int k = from; k < to; ++k) sum += double{valueAt(k)} * xAt(columnOf[k]);
      return static_cast<float>(sum);
    });
  }

  std::vector<int> rowStarts, columnOf;
  std::vector<float> product;
};
