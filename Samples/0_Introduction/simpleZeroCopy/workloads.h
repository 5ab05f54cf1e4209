// The three pieces of work: their data and their CPU references. A variant made here lacks only
// its `run`.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <string>
#include <vector>

#include "helper_data.h"
#include "helper_options.h"
#include "helper_owners.h"
#include "helper_timing.h"

// Two inputs and their sum, laid out in one block of host or device memory.
struct Vectors {
  static std::size_t blockLength(std::size_t count);
  Vectors(float* block, std::size_t length);

  float* a;
  float* b;
  float* sum;
  std::size_t count;
};

// Fills the inputs in `host`. The variant checks host.sum.
samples::Variant additionVariant(const samples::Options& options, const std::string& name,
                                 const std::string& label, const Vectors& host);

constexpr std::size_t kRowLength = 128;

// Fills a host table and picks one row in every hundred.
struct Gather {
  static std::size_t tableLength(std::size_t size);  // `size`, rounded up to whole rows.
  Gather(const samples::Options& options, float* hostTable);
  samples::Variant variant(const std::string& name, const std::string& label) const;

  samples::SeededValues values;
  const float* table;
  std::size_t length;  // Of the table.
  std::vector<std::size_t> rows;
  std::size_t count;  // Of the floats gathered.
  samples::DeviceArray<std::size_t> rowsOnDevice;
  samples::DeviceArray<float> gathered;
};

// Fills a host vector, which each pass adds to a total in device memory.
struct Reread {
  static constexpr int kPasses = 16;

  Reread(const samples::Options& options, float* hostVector);
  samples::Variant variant(const std::string& name, const std::string& label) const;
  void launchPasses(const float* source) const;

  samples::SeededValues values;
  const float* vector;
  std::size_t count;
  samples::DeviceArray<float> total;
};

// Defined beside the kernels, in simpleZeroCopy.cu.
void launchAdd(const float* a, const float* b, float* sum, std::size_t count,
               cudaStream_t stream = nullptr);
void launchGather(const float* table, const Gather& gather);
