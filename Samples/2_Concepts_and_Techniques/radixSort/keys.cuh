// The harness's inputs, and its reference.
#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "helper_data.h"

struct Keys {
  enum Kind { kRandom, kFewDistinct, kSorted, kEqual };

  __host__ __device__ unsigned operator()(std::size_t i) const {
    if (kind == kRandom) return random.bits(i);
    if (kind == kFewDistinct) return random.bits(random.bits(i) >> 28);
    if (kind == kEqual) return random.bits(0);
    // The sorted keys end with the largest key of all, which looks just like a tile's padding.
    return UINT_MAX -
           static_cast<unsigned>(count - 1 - i) * (UINT_MAX / static_cast<unsigned>(count));
  }

  Kind kind;
  std::size_t count;
  samples::SeededValues random;
};

// Each of the CPU's cores takes one range of values. It goes through all the keys to count those
// below its range, goes through them again to collect its own, and sorts these with std::sort.
inline std::vector<unsigned> sortOnCpu(const Keys& keys) {
  std::vector<unsigned> sorted(keys.count);
  if (keys.kind == Keys::kSorted || keys.kind == Keys::kEqual) {
    samples::fillHost(sorted.data(), keys.count, keys);
    return sorted;
  }
  samples::forEachSlice(
      keys.count, [keys, all = sorted.data()](std::size_t, std::uint64_t begin, std::uint64_t end) {
        const std::uint64_t low = (begin << 32) / keys.count, high = (end << 32) / keys.count;
        std::size_t first = 0;
        for (std::size_t i = 0; i < keys.count; ++i) first += keys(i) < low ? 1 : 0;
        std::size_t last = first;
        for (std::size_t i = 0; i < keys.count; ++i) {
          const unsigned key = keys(i);
          if (key - low < high - low)
            all[last++] = key;  // Below `low`, the difference wraps around.
        }
        std::sort(all + first, all + last);
      });
  return sorted;
}
