// The scores, and the weights that they must give. `ofEqualScores` and `ofVariedScores` each fill
// the scores and make the reference anew.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "helper_bench.h"
#include "rows.cuh"

// Each row lies around a level of its own, of up to 10,000 either way, where exp alone would give
// infinity or 0. An eighth of the scores are masked. Of every eight rows, one is masked in its
// second half, as in causal attention, so that whole blocks see nothing, and one is all masked.
struct MadeUpScores {
  samples::SignedValues levels, offsets;
  samples::SeededValues masks;
  std::size_t length;
  float spread;
  std::size_t everyNth;  // Only these columns can be unmasked.

  __host__ __device__ bool masked(std::size_t i) const {
    const std::size_t row = i / length, column = i % length;
    return masks.bits(i) >> 29 == 0 || column % everyNth != 0 ||
           (row % 8 == 1 && column > length / 2) || row % 8 == 2;
  }

  // One rounding, on the CPU as on the GPU, since `spread` is 0 or a power of two.
  __host__ __device__ float unmasked(std::size_t i) const {
    return truncf(10'000 * levels(i / length)) + spread * offsets(i);
  }

  __host__ __device__ float operator()(std::size_t i) const {
    return masked(i) ? -INFINITY : unmasked(i);
  }
};

class Scores {
 public:
  Scores(std::uint64_t seed, int count, int length, std::string suffix)
      : count_(count),
        length_(length),
        floats_(std::size_t(count) * length),
        scores_(floats_),
        weights_(floats_),
        expected_(floats_),
        varied_{{seed, 0}, {seed, 1}, {seed, 2}, std::size_t(length), 8, 1},
        suffix_(std::move(suffix)) {}

  Rows rows() const { return {scores_, weights_, count_, length_}; }

  // No tolerance could notice one small term that a long sum has lost. Here each term is 1, and a
  // row has at most 2^22 of them, so its sum is exact and a weight is rounded once.
  samples::Problem ofEqualScores() {
    MadeUpScores equal = varied_;
    equal.spread = 0;
    equal.everyNth = length_ / (1 << 22) + 1;
    samples::Problem exact = filledWith(equal, samples::kExact);
    exact.suffix += "_exact";
    return exact;
  }

  // Each of the 20 or so subtractions, exponentials and merges behind a weight is good to 2^-21,
  // mostly far better. A thread's running sum adds an error that grows with the root of its length.
  samples::Problem ofVariedScores() {
    return filledWith(varied_, 20 * 0x1p-21 + 4 * std::sqrt(length_ / 1024.0) * 0x1p-24);
  }

  // A comparison accepts no infinity, so this one is of the bits.
  samples::Problem ofCopying() const {
    auto bits = [scores = varied_](std::size_t i) {
      const float score = scores(i);
      std::uint32_t word = 0;
      std::memcpy(&word, &score, sizeof word);
      return word;
    };
    auto* words = reinterpret_cast<std::uint32_t*>(weights_.get());
    return problemOf(samples::deviceOutput(words, floats_, bits));
  }

  void copy() const {
    checkCudaErrors(cudaMemcpyAsync(weights_, scores_, floats_ * sizeof(float),
                                    cudaMemcpyDeviceToDevice, stream));
  }

  const samples::Stream stream;

 private:
  // The scores of a row lie so close that exp cannot overflow, once any one of them is taken away.
  void expectRow(const MadeUpScores& scores, std::size_t row) {
    const std::size_t begin = row * length_, end = begin + length_;
    const double level = scores.unmasked(begin);
    double sum = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const double term = scores.masked(i) ? 0 : std::exp(scores.unmasked(i) - level);
      expected_[i] = static_cast<float>(term);
      sum += term;
    }
    if (sum == 0) return;
    for (std::size_t i = begin; i < end; ++i) expected_[i] = static_cast<float>(expected_[i] / sum);
  }

  samples::Problem filledWith(const MadeUpScores& scores, double tolerance) {
    samples::fillDevice(scores_.get(), floats_, scores);
    samples::forEachRow(count_, length_, [&](std::size_t row) { expectRow(scores, row); });
    auto weight = [this](std::size_t i) { return expected_[i]; };
    return problemOf(samples::deviceOutput(weights_.get(), floats_, weight, tolerance));
  }

  samples::Problem problemOf(const samples::Output& output) const {
    return {{2 * floats_ * sizeof(float)}, {output}, [] {}, stream.get(), suffix_};
  }

  int count_, length_;
  std::size_t floats_;
  samples::DeviceArray<float> scores_, weights_;
  std::vector<float> expected_;
  MadeUpScores varied_;
  std::string suffix_;
};
