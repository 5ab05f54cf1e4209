// The weights and the vector, and the products that they must give.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "helper_data.h"
#include "helper_problem.h"

// Realistic weights have a bell-shaped distribution, whose width differs from group to group.
//
// No tolerance is sure to notice one small product that a long sum has lost, so there are whole
// numbers too. A weight is -7 to 7 times its group's scale of 1 or 2, and each group has a 7, so
// quantizing loses nothing. x is 1 or -1. Every partial sum is then exact, in halves as in floats.
enum class Values { kRealistic, kWhole };

struct Inputs {
  Inputs(std::uint64_t seed, std::size_t rows, std::size_t columns, std::size_t groupLength,
         Values kind)
      : weights(rows * columns), x(columns), group(groupLength), areWhole(kind == Values::kWhole) {
    const samples::SignedValues a(seed, 0), b(seed, 1), c(seed, 2), values(seed, 3);
    const samples::SeededValues widths(seed, 4);
    const samples::SeededIntegers steps(seed, 5, -7, 7);
    samples::fillHost(weights.data(), weights.size(), [&](std::size_t i) {
      const float width = widths(i / group);
      if (!areWhole) return __float2half(0.02F * width * (a(i) + b(i) + c(i)));
      return __float2half(std::round(width) * (i % group == i / columns % group ? 7 : steps(i)));
    });
    for (std::size_t i = 0; i < columns; ++i)
      x[i] = __float2half(areWhole ? std::copysign(1.0F, values(i)) : values(i));
  }

  std::vector<half> weights, x;
  std::size_t group;
  bool areWhole;
};

struct RowSums {
  double original = 0, dequantized = 0;
  double squares = 0;  // Of the products with the original weights.
};

class Reference {
 public:
  // It rounds each weight by itself and never reads the codes, so their packing is checked too.
  Reference(const Inputs& inputs, const std::vector<half>& scales)
      : rows_(inputs.weights.size() / inputs.x.size()), isExact_(inputs.areWhole) {
    const std::vector<float> x(inputs.x.begin(), inputs.x.end());
    samples::forEachRow(rows_.size(), x.size(), [&](std::size_t row) {
      RowSums sums;
      for (std::size_t column = 0; column < x.size(); ++column) {
        const std::size_t i = row * x.size() + column;
        const float weight = inputs.weights[i], scale = scales[i / inputs.group];
        const double product = double{weight} * x[column];
        sums.original += product;
        sums.squares += product * product;
        sums.dequantized += double{scale} * std::rint(weight / scale) * x[column];
      }
      rows_[row] = sums;
    });
  }

  // Let u be 2^-11, the most that rounding to a half changes a number, relative to its size. y is
  // rounded once, which is the relative part of the tolerance.
  //
  // Step 4 also rounds each sum of 1 to 16 products, by at most u / sqrt(3) of that sum as a root
  // mean square. The errors have random signs, as the products do, so their squares add up. The
  // total has a standard deviation below sqrt((1 + 2 + ... + 16) / 16 / 3) u = 1.7 u, times the
  // root of the row's squared products. The absolute part allows nine times as much. That also
  // covers sums in floats, and cuBLAS, which may round a few partial sums to halves.
  samples::Output output(half* y, double RowSums::* sum) const {
    auto expected = [this, sum](std::size_t row) {
      return isExact_ ? samples::toDouble(__double2half(rows_[row].*sum)) : rows_[row].*sum;
    };
    double squares = 0;
    for (const RowSums& row : rows_) squares = std::max(squares, row.squares);
    const samples::Tolerance rounding(0x1p-11, 16 * 0x1p-11 * std::sqrt(squares));
    return samples::deviceOutput(y, rows_.size(), expected, isExact_ ? samples::kExact : rounding);
  }

  // What quantizing alone does to y, relative to the size of y. No kernel has a part in this.
  double quantizationError() const {
    double errors = 0, squares = 0;
    for (const RowSums& row : rows_) {
      errors += std::pow(row.dequantized - row.original, 2);
      squares += std::pow(row.original, 2);
    }
    return std::sqrt(errors / squares);
  }

 private:
  std::vector<RowSums> rows_;
  bool isExact_;
};
