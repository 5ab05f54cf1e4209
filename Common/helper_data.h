// Seeded inputs, poison for outputs, and loops over them on all the CPU's cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <vector>

#include "helper_cuda.h"

namespace samples {

// An endless series of floats in [1, 2). A value depends only on the seed, the series' number and
// its position, so the CPU, a kernel and another process all agree on it without storing it. None
// is zero and neighbours differ, so a result that is missing or misplaced cannot look right.
class SeededValues {
 public:
  SeededValues(std::uint64_t seed, std::uint32_t series)
      : key_(scramble(fold(seed, scramble(series + 1)))) {}

  __host__ __device__ float operator()(std::uint64_t position) const {
    // 23 random bits fill the mantissa, so nothing is rounded on either side.
    return 1.0F + static_cast<float>(bits(position) >> 9) * 0x1p-23F;
  }

  __host__ __device__ std::uint32_t bits(std::uint64_t position) const {
    return scramble(fold(position, key_));
  }

 private:
  __host__ __device__ static std::uint32_t fold(std::uint64_t wide, std::uint32_t key) {
    return (static_cast<std::uint32_t>(wide) ^ key) +
           static_cast<std::uint32_t>(wide >> 32) * 0x9E3779B9U;
  }

  // Odd multipliers carry low bits upwards, and the shifts bring high bits back down.
  __host__ __device__ static std::uint32_t scramble(std::uint32_t bits) {
    bits *= 0x9E3779B9U;
    bits = (bits ^ (bits >> 15)) * 0x6A09E667U;
    return (bits ^ (bits >> 14)) * 0xBB67AE85U;
  }

  std::uint32_t key_;
};

// The same in [-1, 1), like most real data. Sums of these cancel, so they need an absolute
// tolerance.
class SignedValues {
 public:
  SignedValues(std::uint64_t seed, std::uint32_t series) : values_(seed, series) {}

  __host__ __device__ float operator()(std::uint64_t position) const {
    return 2 * values_(position) - 3;  // Exact.
  }

 private:
  SeededValues values_;
};

// All 32 random bits of each position.
class SeededBits {
 public:
  SeededBits(std::uint64_t seed, std::uint32_t series) : values_(seed, series) {}

  __host__ __device__ std::uint32_t operator()(std::uint64_t position) const {
    return values_.bits(position);
  }

 private:
  SeededValues values_;
};

// Whole numbers from `lowest` to `highest`. Small ones add and multiply exactly even as floats, so
// one lost term shows in a sum where a tolerance would hide it.
class SeededIntegers {
 public:
  SeededIntegers(std::uint64_t seed, std::uint32_t series, std::int32_t lowest,
                 std::int32_t highest)
      : values_(seed, series), lowest_(lowest), choices_(std::int64_t{highest} - lowest + 1) {}

  __host__ __device__ std::int32_t operator()(std::uint64_t position) const {
    const auto above = static_cast<std::int64_t>(values_.bits(position) * choices_ >> 32);
    return static_cast<std::int32_t>(lowest_ + above);
  }

 private:
  SeededValues values_;
  std::int64_t lowest_;
  std::uint64_t choices_;
};

// Cuts [0, count) into slicesOf(count) slices, and calls work(slice, begin, end) in a thread each.
std::size_t slicesOf(std::size_t count);
void forEachSlice(std::size_t count,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& work);

// Calls work(row) for each row of a matrix. The length of a row says how many are worth a thread.
void forEachRow(std::size_t rows, std::size_t length, const std::function<void(std::size_t)>& work);

// The results of work(begin, end), in slice order.
template <typename Work>
auto resultsOfSlices(std::size_t count, const Work& work) {
  std::vector<decltype(work(count, count))> results(slicesOf(count));
  forEachSlice(count, [&](std::size_t slice, std::size_t begin, std::size_t end) {
    results[slice] = work(begin, end);
  });
  return results;
}

// term(0) + term(1) + ... + term(count - 1), in double.
template <typename Term>
double sumOnHost(std::size_t count, const Term& term) {
  auto sumOfSlice = [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += term(i);
    return sum;
  };
  double sum = 0;
  for (const double slice : resultsOfSlices(count, sumOfSlice)) sum += slice;
  return sum;
}

// Sets data[i] = value(i) in host memory.
template <typename T, typename Value>
void fillHost(T* data, std::size_t count, const Value& value) {
  forEachSlice(count, [&](std::size_t, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) data[i] = value(i);
  });
}

// With every bit set, a floating-point number is a NaN, which no comparison accepts.
constexpr int kPoisonByte = 0xFF;

template <typename T>
void poisonHost(T* data, std::size_t count) {
  std::memset(static_cast<void*>(data), kPoisonByte, count * sizeof(T));
}

template <typename T>
void poisonDevice(T* data, std::size_t count) {
  checkCudaErrors(cudaMemset(data, kPoisonByte, count * sizeof(T)));
}

}  // namespace samples
