// The two vectors, their CPU reference, and the timing of one way to normalise them.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "helper_data.h"
#include "helper_options.h"
#include "helper_owners.h"
#include "helper_report.h"

// What a kernel gets. Both vectors are changed in place, and start on a 16-byte boundary.
struct Vectors {
  float* a;
  float* b;
  std::size_t count;
  double* blockSums;  // One for each block of the grid.
};

inline const samples::SizeOption kSizeOption{"Floats in each vector", 10'000'019, 1U << 28};

// The benchmark runs the plain size too: what stays on chip matters only there.
std::vector<std::size_t> sizesToRun(const samples::Options& options);

// The names of its variants and ratios end in _small or, from 2^26 elements, in _large.
class Problem {
 public:
  // Four products are added in float (4 roundings, halved by the root), the rest in double; the
  // scale and the result round once each. That is 4 roundings of 2^-24, and this allows 8.
  static constexpr double kTolerance = 0x1p-21;

  Problem(samples::Report& report, std::size_t count);

  void measureVariant(const std::string& name, const std::string& label,
                      const std::function<void(cudaStream_t)>& enqueue,
                      double tolerance = kTolerance);
  void measureCopy();  // What the memory can deliver.
  void addRatio(const std::string& variant, const std::string& baseline);

  const int device;
  Vectors vectors{};

 private:
  void reset() const;

  samples::Report& report_;
  std::string suffix_;
  samples::SeededValues inputA_, inputB_;
  std::size_t mostBlocks_;
  samples::DeviceArray<float> a_, b_;
  samples::DeviceArray<double> blockSums_;
  samples::Stream stream_;
  double root_ = 0;
};
