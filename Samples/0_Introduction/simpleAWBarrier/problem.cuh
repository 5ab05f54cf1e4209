// The two vectors and their CPU reference.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "helper_bench.h"
#include "vectors.cuh"

inline const samples::SizeOption kSizeOption{"Floats in each vector", 10'000'019, 1U << 28};

// The benchmark runs the default size too: what stays on chip matters only there.
inline std::vector<std::size_t> sizesToRun(const samples::Options& options) {
  if (options.benchmark && !options.given("size")) return {kSizeOption.plain, options.size};
  return {options.size};
}

class Normalization {
 public:
  // Four products are added in float (4 roundings, halved by the root), the rest in double; the
  // scale and the result round once each. That is 4 roundings of 2^-24, and this allows 8.
  static constexpr double kTolerance = 0x1p-21;

  Normalization(samples::Bench& bench, std::size_t count)
      : inputA_(bench.options.seed, 0),
        inputB_(bench.options.seed, 1),
        mostBlocks_(
            std::size_t(samples::deviceAttribute(cudaDevAttrMultiProcessorCount, bench.device)) *
            samples::deviceAttribute(cudaDevAttrMaxBlocksPerMultiprocessor, bench.device)),
        a_(count),
        b_(count),
        blockSums_(mostBlocks_),
        vectors{a_, b_, count, blockSums_} {
    bench.section("Normalise two vectors of " + samples::formatQuantity(count, "float"));
  }

  // Each vector counts as read twice and written once, even the part that stays on chip.
  samples::Problem problem(double tolerance = kTolerance) const {
    auto output = [&, root = std::sqrt(dotOnCpu())](float* data, samples::SeededValues input) {
      auto expected = [input, root](std::size_t i) { return input(i) / root; };
      return samples::inPlace(samples::deviceOutput(data, vectors.count, expected, tolerance));
    };
    auto reset = [this] {
      samples::fillDevice(vectors.a, vectors.count, inputA_);
      samples::fillDevice(vectors.b, vectors.count, inputB_);
      samples::poisonDevice(vectors.blockSums, mostBlocks_);
    };
    return {{6 * bytes()},
            {output(vectors.a, inputA_), output(vectors.b, inputB_)},
            reset,
            stream.get(),
            suffix()};
  }

  // What the memory can deliver.
  samples::Problem copyProblem() const {
    auto reset = [this] { samples::fillDevice(vectors.a, vectors.count, inputA_); };
    return {{2 * bytes()},
            {samples::deviceOutput(vectors.b, vectors.count, inputA_)},
            reset,
            stream.get(),
            suffix()};
  }

  void copy() const {
    checkCudaErrors(
        cudaMemcpyAsync(vectors.b, vectors.a, bytes(), cudaMemcpyDeviceToDevice, stream));
  }

 private:
  std::size_t bytes() const { return vectors.count * sizeof(float); }
  const char* suffix() const { return vectors.count < std::size_t{1} << 26 ? "_small" : "_large"; }

  double dotOnCpu() const {
    auto product = [this](std::size_t i) { return static_cast<double>(inputA_(i)) * inputB_(i); };
    return samples::sumOnHost(vectors.count, product);
  }

  samples::SeededValues inputA_, inputB_;
  std::size_t mostBlocks_;
  samples::DeviceArray<float> a_, b_;
  samples::DeviceArray<double> blockSums_;

 public:
  const Vectors vectors;
  const samples::Stream stream;
};
