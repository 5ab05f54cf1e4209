// The values to add up, and what their sum must be. `ofIntegers` and `ofFloats` each fill the
// values.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "helper_bench.h"

// 1 to 4, of either sign.
struct SmallIntegers {
  samples::SeededIntegers integers;
  __host__ __device__ float operator()(std::size_t i) const {
    const int integer = integers(i);
    return static_cast<float>(integer >= 0 ? integer + 1 : integer);
  }
};

class Summation {
 public:
  Summation(std::uint64_t seed, std::size_t length, std::size_t scratchLength, std::string suffix)
      : count(length),
        values(count),
        scratch(scratchLength),
        total(1),
        copied_(count),
        scratchLength_(scratchLength),
        suffix_(std::move(suffix)),
        integers_{{seed, 0, -4, 3}},
        floats_(seed, 1),
        floatSum_(samples::sumOnHost(count, floats_)) {}

  // No tolerance on a long float sum could notice one lost element. These sums wander around zero,
  // far below 2^24, so they are exact in any order; and no element is zero.
  samples::Problem ofIntegers() const {
    samples::fillDevice(values.get(), count, integers_);
    samples::Problem exact = expecting(samples::sumOnHost(count, integers_), samples::kExact);
    exact.suffix += "_exact";
    return exact;
  }

  // Every form but the first has at least 512 threads, each with a running total of its own.
  samples::Problem ofFloats() const {
    samples::fillDevice(values.get(), count, floats_);
    return expecting(floatSum_, toleranceOfChain(count / 512 + 64));
  }

  samples::Problem inOneChain(samples::Problem sums) const {
    sums.outputs = expecting(floatSum_, toleranceOfChain(count)).outputs;
    return sums;
  }

  // The total of the run that has just been queued, to the last bit.
  samples::Problem ofRepeating() const {
    float last = 0;
    checkCudaErrors(cudaMemcpyAsync(&last, total, sizeof last, cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
    return expecting(last, samples::kExact);
  }

  samples::Problem ofCopying() const {
    return {{2 * count * sizeof(float)},
            {samples::deviceOutput(copied_.get(), count, floats_)},
            [] {},
            stream.get(),
            suffix_};
  }

  void copy() const {
    checkCudaErrors(
        cudaMemcpyAsync(copied_, values, count * sizeof(float), cudaMemcpyDeviceToDevice, stream));
  }

  const std::size_t count;
  const samples::DeviceArray<float> values, scratch, total;
  const samples::Stream stream;

 private:
  // Each addition rounds by at most 2^-24 of the sum so far, up or down alike, so the error of n in
  // a row grows with the root of n. This is about seven standard deviations.
  static double toleranceOfChain(std::size_t additions) {
    return 4 * std::sqrt(additions) * 0x1p-24;
  }

  samples::Problem expecting(double sum, double tolerance) const {
    return {{count * sizeof(float)},
            {samples::deviceOutput(
                total.get(), 1, [sum](std::size_t) { return sum; }, tolerance)},
            [this] { samples::poisonDevice(scratch.get(), scratchLength_); },
            stream.get(),
            suffix_};
  }

  samples::DeviceArray<float> copied_;
  std::size_t scratchLength_;
  std::string suffix_;
  SmallIntegers integers_;
  samples::SeededValues floats_;
  double floatSum_;
};
