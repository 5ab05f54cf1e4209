// The problem: append floats to an empty buffer, a step at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "helper_bench.h"

static __global__ void appendKernel(float* data, std::size_t begin, std::size_t end,
                                    samples::SeededValues values) {
  for (std::size_t i = begin + samples::threadInGrid(); i < end; i += samples::threadsInGrid()) {
    data[i] = values(i);
  }
}

// Where a buffer is after a step, and how many bytes it has.
struct Room {
  void* data = nullptr;
  std::size_t capacity = 0;
};

struct Growth {
  unsigned moves = 0;
  std::size_t peakBytes = 0;
};

class Appending {
 public:
  // Memory that a run has yet to allocate cannot be poisoned, and may hold the values of the last
  // run. So every run has values of its own. Until it has ended, there is nothing that could match.
  Appending(std::uint64_t seed, std::size_t count, std::size_t stepBytes, const std::string& suffix)
      : seed_(seed), count_(count), step_(stepBytes / sizeof(float)) {
    problem.work.bytes = count * sizeof(float);
    problem.suffix = suffix;
    problem.reset = [this] {
      ++series_;
      problem.outputs = {samples::passingOutput([this] { return samples::Comparison{count_}; })};
    };
  }

  // Before each step, grow(used, needed) makes room. Its arguments are in bytes.
  Growth run(const std::function<Room(std::size_t, std::size_t)>& grow) {
    const samples::SeededValues values(seed_, series_);
    Growth growth;
    Room room;
    for (std::size_t begin = 0; begin < count_; begin += step_) {
      const std::size_t end = std::min(begin + step_, count_);
      const Room next = grow(begin * sizeof(float), end * sizeof(float));
      const bool moved = begin > 0 && next.data != room.data;
      growth.moves += moved ? 1 : 0;
      growth.peakBytes = std::max(growth.peakBytes, next.capacity + (moved ? room.capacity : 0));
      room = next;
      appendKernel<<<1024, 256, 0, stream>>>(static_cast<float*>(room.data), begin, end, values);
      getLastCudaError("appendKernel");
    }
    checkCudaErrors(cudaStreamSynchronize(stream));
    problem.outputs = {inPlace(deviceOutput(static_cast<float*>(room.data), count_, values))};
    return growth;
  }

  const samples::Stream stream;
  samples::Problem problem;

 private:
  std::uint64_t seed_;
  std::size_t count_, step_;  // In floats.
  std::uint32_t series_ = 0;
};

inline void reportGrowth(samples::Report& report, const std::string& name, Growth growth) {
  report.observe(name + "_peak_bytes", static_cast<double>(growth.peakBytes),
                 name + " held " + samples::formatBytes(growth.peakBytes) + " at its peak,");
  report.observe(name + "_moves", growth.moves,
                 growth.moves == 0
                     ? "and never moved, so its first pointer stayed valid."
                     : "and moved " + samples::formatQuantity(growth.moves, "time") + ".");
}
