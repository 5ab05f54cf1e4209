// The three problems: their inputs, their device memory and their references. Each `problem` fills
// the host memory that it is given.
//
// Every result is a copy or a chain of float additions. Those round in the same way on the CPU and
// the GPU, so every result must match exactly.
#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <vector>

#include "helper_bench.h"

struct Sums {
  samples::SeededValues a, b;
  __host__ __device__ float operator()(std::size_t i) const { return a(i) + b(i); }
};

struct Addition {
  explicit Addition(const samples::Options& options)
      : count(options.size),
        values{{options.seed, 0}, {options.seed, 1}},
        a(count),
        b(count),
        sum(count) {}

  samples::Problem problem(float* hostA, float* hostB, float* hostSum) const {
    samples::fillHost(hostA, count, values.a);
    samples::fillHost(hostB, count, values.b);
    // An earlier run's data in device memory could hide a copy that is missing.
    auto reset = [this] {
      for (float* buffer : {a.get(), b.get(), sum.get()}) samples::poisonDevice(buffer, count);
    };
    return {work(), {samples::hostOutput(hostSum, count, values)}, reset};
  }

  samples::Problem copiesIn() const {
    return {work(),
            {samples::deviceOutput(a.get(), count, values.a),
             samples::deviceOutput(b.get(), count, values.b)}};
  }

  // The sum is put into device memory in advance, so that it can be copied out while the inputs are
  // copied in.
  samples::Problem copiesBothWays(float* hostSum) const {
    samples::Problem both = copiesIn();
    both.outputs.push_back(samples::hostOutput(hostSum, count, values));
    both.reset = [this] {
      samples::poisonDevice(sum.get(), count);
      samples::fillDevice(sum.get(), count, values);
    };
    return both;
  }

  samples::Work work() const { return {2 * count * sizeof(float)}; }

  std::size_t count;
  Sums values;
  samples::DeviceArray<float> a, b, sum;
};

inline std::vector<std::size_t> oneRowInEachHundred(std::size_t rowCount, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::size_t> rows;
  for (std::size_t first = 0; first < rowCount; first += 100) {
    rows.push_back(first + random() % std::min<std::size_t>(100, rowCount - first));
  }
  return rows;
}

struct Gathering {
  Gathering(const samples::Options& options, std::size_t floatsInARow)
      : values(options.seed, 2),
        rowLength(floatsInARow),
        tableLength(samples::divideRoundingUp(options.size, rowLength) * rowLength),
        rows(oneRowInEachHundred(tableLength / rowLength, options.seed)),
        rowsOnDevice(samples::DeviceArray<std::size_t>::copyOf(rows)),
        tableCopy(tableLength),
        gathered(rows.size() * rowLength) {}

  samples::Problem problem(float* hostTable) const {
    samples::fillHost(hostTable, tableLength, values);
    const std::size_t count = rows.size() * rowLength;
    auto expected = [this](std::size_t i) {
      return values(rows[i / rowLength] * rowLength + i % rowLength);
    };
    return {{count * sizeof(float)},
            {samples::deviceOutput(gathered.get(), count, expected)},
            [this] { samples::poisonDevice(tableCopy.get(), tableLength); }};
  }

  samples::SeededValues values;
  std::size_t rowLength, tableLength;
  std::vector<std::size_t> rows;
  samples::DeviceArray<std::size_t> rowsOnDevice;
  samples::DeviceArray<float> tableCopy, gathered;
};

struct Rereading {
  Rereading(const samples::Options& options, int passCount)
      : values(options.seed, 3),
        passes(passCount),
        count(options.size),
        valuesCopy(count),
        total(count) {}

  samples::Problem problem(float* hostValues) const {
    samples::fillHost(hostValues, count, values);
    auto expected = [this](std::size_t i) {
      float sum = 0;
      for (int pass = 0; pass < passes; ++pass) sum += values(i);
      return sum;
    };
    return {{passes * count * sizeof(float)},
            {samples::deviceOutput(total.get(), count, expected)},
            [this] { samples::poisonDevice(valuesCopy.get(), count); }};
  }

  samples::SeededValues values;
  int passes;
  std::size_t count;
  samples::DeviceArray<float> valuesCopy, total;
};
