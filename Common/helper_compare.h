// Compares a result with a reference computed on the CPU.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <string>

#include "helper_cuda.h"
#include "helper_owners.h"
#include "helper_parallel.h"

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

// Written so that a NaN or an infinity on either side is a mismatch.
inline bool withinTolerance(double actual, double expected, double relativeTolerance) {
  return std::fabs(expected) <= DBL_MAX &&
         std::fabs(actual - expected) <= relativeTolerance * std::fabs(expected);
}

constexpr double kExact = 0;

// Compares actual[i], in host memory, with expected(i).
template <typename T, typename Expected>
Comparison compareHost(const T* actual, std::size_t count, const Expected& expected,
                       double relativeTolerance) {
  auto compareSlice = [&](std::size_t begin, std::size_t end) {
    Comparison slice;
    slice.count = end - begin;
    for (std::size_t i = begin; i < end; ++i) {
      const double reference = expected(i);
      if (withinTolerance(actual[i], reference, relativeTolerance)) {
        ++slice.matched;
      } else if (slice.mismatchesSeen++ < Comparison::kKept) {
        slice.first[slice.mismatchesSeen - 1] = {i - begin, actual[i], reference};
      }
    }
    return slice;
  };
  Comparison whole;
  for (auto& slice : runInSlices(count, compareSlice)) whole.append(slice.get());
  return whole;
}

// The same for device memory whose writers have finished. It comes back a piece at a time, so the
// host needs little memory however large the result is.
template <typename T, typename Expected>
Comparison compareDevice(const T* actual, std::size_t count, const Expected& expected,
                         double relativeTolerance) {
  // Pinning a long piece takes time, and so does starting threads for many short ones.
  const std::size_t pieceLength = std::clamp<std::size_t>(count / 32, 1 << 22, 1 << 25);
  const PinnedArray<T> piece(std::min(count, pieceLength));
  const Stream stream;
  Comparison whole;
  for (std::size_t begin = 0; begin < count; begin += pieceLength) {
    const std::size_t length = std::min(count - begin, pieceLength);
    checkCudaErrors(
        cudaMemcpyAsync(piece, actual + begin, length * sizeof(T), cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
    auto expectedInPiece = [&](std::size_t i) { return expected(begin + i); };
    whole.append(compareHost(piece.get(), length, expectedInPiece, relativeTolerance));
  }
  return whole;
}

}  // namespace samples
