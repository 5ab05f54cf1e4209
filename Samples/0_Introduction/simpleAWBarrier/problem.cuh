// The two vectors and their CPU reference.
#pragma once

#include "helper_bench.h"
#include "vectors.cuh"

inline const samples::SizeOption kSizeOption{"Floats in each vector", 10'000'019, 1U << 28};

// The benchmark runs the default size too: what stays on chip matters only there.
inline std::vector<std::size_t> sizesToRun(const samples::Options& options) {
  if (options.benchmark && !options.given("size")) return {kSizeOption.plain, options.size};
  return {options.size};
}

class Normalization {
  static constexpr int kMostBlocks = 8192;
  const std::size_t count_;
  const samples::SeededValues inputA_, inputB_;
  const samples::DeviceArray<float> a_{count_}, b_{count_};
  const samples::DeviceArray<double> blockSums_{kMostBlocks};

 public:
  // The sum is in double. The scale and the result each round once, by 2^-24, and this allows twice
  // that.
  static constexpr double kTolerance = 0x1p-22;

  Normalization(std::uint64_t seed, std::size_t count)
      : count_(count), inputA_(seed, 0), inputB_(seed, 1) {}

  std::string title() const {
    return "Normalise two vectors of " + samples::formatQuantity(count_, "float");
  }

  // Each vector counts as read twice and written once, even the part that stays on chip.
  samples::Problem problem(double tolerance = kTolerance) const {
    auto product = [this](std::size_t i) { return static_cast<double>(inputA_(i)) * inputB_(i); };
    auto output = [&, root = std::sqrt(samples::sumOnHost(count_, product))](
                      float* data, samples::SeededValues input) {
      auto expected = [input, root](std::size_t i) { return input(i) / root; };
      return samples::inPlace(samples::deviceOutput(data, count_, expected, tolerance));
    };
    return samples::Problem{{6 * count_ * sizeof(float)},
                            {output(a_, inputA_), output(b_, inputB_)}}
        .in(stream)
        .named(count_ < std::size_t{1} << 26 ? "_small" : "_large")
        .poisoning(blockSums_.get(), kMostBlocks)
        .resetBy([this] {
          samples::fillDevice(a_.get(), count_, inputA_);
          samples::fillDevice(b_.get(), count_, inputB_);
        });
  }

  samples::Form copy(const samples::Problem& beside) const {
    return samples::copyLimit(beside, b_.get(), a_.get(), count_, inputA_, "copy one vector");
  }

  const Vectors vectors{a_, b_, count_, blockSums_, kMostBlocks};
  const samples::Stream stream;
};
