// Compares a result with a reference computed on the CPU.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

namespace samples {

struct Mismatch {
  std::size_t index;
  double actual;
  double expected;
};

// Counts what matched, not what differed: a comparison that never ran has then matched nothing.
// It is plain data, so a kernel can fill one in and a socket can carry it.
struct Comparison {
  static constexpr unsigned kKept = 3;

  unsigned long long count = 0;  // Elements that have to match.
  unsigned long long matched = 0;
  unsigned long long mismatchesSeen = 0;
  Mismatch first[kKept] = {};

  bool passed() const { return count > 0 && matched == count && mismatchesSeen == 0; }
  // Adds `next` to this comparison, numbering its elements on from the last one here.
  Comparison& append(const Comparison& next);
  std::string describe() const;
};

// Under -ffast-math a compiler assumes that there is no NaN or infinity, and drops any test for
// one, even a test of the bits. It can assume nothing about what it reads from a volatile.
inline bool isFinite(double value) {
  constexpr std::uint64_t kExponent = 0x7FF0'0000'0000'0000;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  const volatile std::uint64_t opaque = bits;
  return (opaque & kExponent) != kExponent;
}

// A NaN or an infinity anywhere is a mismatch.
inline bool withinTolerance(double actual, double expected, double relativeTolerance,
                            double absoluteTolerance = 0) {
  const double error = std::fabs(actual - expected);
  const double allowed = absoluteTolerance + relativeTolerance * std::fabs(expected);
  return isFinite(error) && isFinite(allowed) && error <= allowed;
}

// An element may be off by absolute + relative * |expected|. The absolute part is for sums of
// signed terms, whose error does not shrink when they cancel.
struct Tolerance {
  constexpr Tolerance(double relativePart = 0, double absolutePart = 0)
      : relative(relativePart), absolute(absolutePart) {}

  double relative;
  double absolute;
};

constexpr double kExact = 0;

template <typename T>
double toDouble(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return static_cast<float>(value);  // __half and __nv_bfloat16.
  }
}

template <typename Actual, typename Expected>
bool matches(const Actual& actual, const Expected& expected, Tolerance tolerance) {
  if constexpr (std::is_integral_v<Actual> && std::is_integral_v<Expected>) {
    // Not through double, which cannot tell neighbours apart beyond 2^53.
    if (tolerance.relative == 0 && tolerance.absolute == 0) {
      return (actual > 0) == (expected > 0) &&
             static_cast<std::uint64_t>(actual) == static_cast<std::uint64_t>(expected);
    }
  }
  return withinTolerance(toDouble(actual), toDouble(expected), tolerance.relative,
                         tolerance.absolute);
}

// Compares `count` elements at `actual`, in host memory, with the reference's from `first` on.
using CompareSlice =
    std::function<Comparison(const void* actual, std::size_t first, std::size_t count)>;

// This loop is all that is compiled anew for each type and each reference.
template <typename T, typename Expected>
CompareSlice sliceComparer(Expected expected, Tolerance tolerance) {
  return [expected = std::move(expected), tolerance](const void* data, std::size_t first,
                                                     std::size_t count) {
    const T* actual = static_cast<const T*>(data);
    Comparison slice{count};
    for (std::size_t i = 0; i < count; ++i) {
      const auto reference = expected(first + i);
      if (matches(actual[i], reference, tolerance)) {
        ++slice.matched;
      } else if (slice.mismatchesSeen++ < Comparison::kKept) {
        slice.first[slice.mismatchesSeen - 1] = {i, toDouble(actual[i]), toDouble(reference)};
      }
    }
    return slice;
  };
}

Comparison compareArray(const void* actual, std::size_t count, std::size_t elementBytes,
                        bool onDevice, const CompareSlice& compareSlice);

// Compares actual[i], in host memory, with expected(i).
template <typename T, typename Expected>
Comparison compareHost(const T* actual, std::size_t count, const Expected& expected,
                       Tolerance tolerance) {
  return compareArray(actual, count, sizeof(T), false,
                      sliceComparer<T>(std::cref(expected), tolerance));
}

// The same for device memory whose writers have finished.
template <typename T, typename Expected>
Comparison compareDevice(const T* actual, std::size_t count, const Expected& expected,
                         Tolerance tolerance) {
  return compareArray(actual, count, sizeof(T), true,
                      sliceComparer<T>(std::cref(expected), tolerance));
}

}  // namespace samples
