// The scores, and the weights that they must give.
#pragma once

#include "helper_bench.h"
#include "rows.cuh"

// After this many, the rows repeat, so that the CPU's reference takes no longer for millions of
// them. It is a prime, which no likely mistake in a row's number is a multiple of.
constexpr std::size_t kDistinctRows = 1021;

// Each row lies around a level of its own, of up to 10,000 either way, where exp alone would give
// infinity or 0. An eighth of the scores are masked. Of every eight rows, one is masked in its
// second half, as in causal attention, so that whole blocks see nothing, and one is all masked.
struct MadeUpScores {
  MadeUpScores(std::uint64_t seed, std::size_t rowLength)
      : levels(seed, 0), offsets(seed, 1), masks(seed, 2), length(rowLength) {}

  // No tolerance could notice one small term that a long sum has lost. With these, each term is 1,
  // and a row has at most 2^22 of them, so its sum is exact and a weight is rounded once.
  MadeUpScores madeEqual() const {
    MadeUpScores equal = *this;
    equal.spread = 0;
    equal.everyNth = length / (1 << 22) + 1;
    return equal;
  }

  // One rounding, on the CPU as on the GPU, since `spread` is 0 or a power of two.
  __host__ __device__ float operator()(std::size_t i) const {
    const std::size_t row = i / length % kDistinctRows, column = i % length,
                      at = row * length + column;
    const bool masked = masks.bits(at) >> 29 == 0 || (everyNth > 1 && column % everyNth != 0) ||
                        (row % 8 == 1 && column > length / 2) || row % 8 == 2;
    return masked ? -INFINITY : level(row) + spread * offsets(at);
  }

  __host__ __device__ float level(std::size_t row) const { return truncf(10'000 * levels(row)); }

  std::uint32_t bits(std::size_t i) const {
    const float score = (*this)(i);
    std::uint32_t word = 0;
    std::memcpy(&word, &score, sizeof word);
    return word;
  }

  samples::SignedValues levels, offsets;
  samples::SeededValues masks;
  std::size_t length;
  float spread = 8;
  std::size_t everyNth = 1;  // Only these columns can be unmasked.
};

// Each of the 20 or so subtractions, exponentials and merges behind a weight is good to 2^-21,
// mostly far better. A thread's running sum adds an error that grows with the root of its length.
inline double toleranceOfRow(int length) {
  return 20 * 0x1p-21 + 4 * std::sqrt(length / 1024.0) * 0x1p-24;
}

inline samples::Output weightsOf(const MadeUpScores& scores, Rows rows, double tolerance) {
  const std::size_t length = rows.length,
                    distinct = std::min<std::size_t>(rows.count, kDistinctRows);
  const auto weights = std::make_shared<std::vector<float>>(distinct * length);
  samples::forEachRow(distinct, length, [&](std::size_t row) {
    float* own = weights->data() + row * length;
    double sum = 0;
    for (std::size_t i = 0; i < length; ++i) {
      // A row's scores lie so close to its level that exp cannot overflow.
      const double term = std::exp(double{scores(row * length + i)} - scores.level(row));
      own[i] = static_cast<float>(term);
      sum += term;
    }
    for (std::size_t i = 0; i < length && sum != 0; ++i) own[i] = static_cast<float>(own[i] / sum);
  });
  auto weight = [weights](std::size_t i) { return (*weights)[i % weights->size()]; };
  return samples::deviceOutput(rows.weights, rows.count * length, weight, tolerance);
}
