// The inputs and the reference of both lessons. Unsigned arithmetic wraps alike on the CPU and the
// GPU, so the match is exact. A stage multiplies by an odd number, which loses no bits, so the
// later stages cannot hide an error in an earlier one.
#pragma once

#include "helper_bench.h"

inline unsigned afterChain(unsigned value, unsigned stages, unsigned key) {
  for (unsigned stage = 0; stage < stages; ++stage) value = 3 * value + key + stage;
  return value;
}

inline unsigned afterBranches(unsigned value, unsigned stages, unsigned key) {
  return afterChain(value, stages, key) + 2 * afterChain(value, stages, key + stages);
}

// Every run gets new contents in `data`. With `keyChanges`, it also gets a key that no earlier run
// has had, and that no graph was built with.
class Workload {
 public:
  using Reference = decltype(afterChain)*;

  Workload(std::uint64_t seed, std::size_t count, unsigned stages, Reference reference)
      : data(count),
        key(samples::SeededValues(seed, 0).bits(0)),
        seed_(seed),
        count_(count),
        stages_(stages),
        reference_(reference),
        inputs_(seed, 0) {}

  // A run reads or writes a whole array `passes` times. The problem refers to this object, and has
  // no stream, so the host's clock times it: the host's work is what a graph saves.
  samples::Problem problem(unsigned passes) {
    auto expected = [this](std::size_t i) { return factor_ * inputs_(i) + offset_; };
    return {{passes * count_ * sizeof(unsigned)},
            {samples::inPlace(samples::deviceOutput(data.get(), count_, expected))},
            [this] { startRun(); }};
  }

  const samples::DeviceArray<unsigned> data;
  const samples::Stream stream;
  unsigned key;
  bool keyChanges = false;

 private:
  void startRun() {
    inputs_ = {seed_, ++runs_};
    samples::fillDevice(data.get(), count_, inputs_);
    if (keyChanges) ++key;
    // Each reference has the form factor * value + offset, so two values give it for all others.
    offset_ = reference_(0, stages_, key);
    factor_ = reference_(1, stages_, key) - offset_;
  }

  std::uint64_t seed_;
  std::size_t count_;
  unsigned stages_;
  Reference reference_;
  samples::SeededBits inputs_;
  std::uint32_t runs_ = 0;
  unsigned factor_ = 0, offset_ = 0;
};
