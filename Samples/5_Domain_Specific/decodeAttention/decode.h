// What every step computes.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstddef>
#include <type_traits>

#include "helper_cuda.h"

constexpr int kLargestGroup = 8, kLargestHead = 128;

// Four neighbouring elements, which one instruction loads or stores.
template <typename T>
struct alignas(8) Four {
  T at[4];
};

template <typename T>
__device__ const Four<T>* foursAt(const T* row) {
  return reinterpret_cast<const Four<T>*>(row);
}

constexpr int kPage = 16;  // The keys in a page.

// Step 6's page table, which mma.cu explains. For the earlier steps, it must be left empty.
struct Pages {
  const int* table = nullptr;
  int count = 0;
};

// Each query head of each sequence has one query. Its output is
//
//   softmax(query * transpose(K) / sqrt(headSize)) * V
//
// over the first `lengths[sequence]` keys and values of its KV head. Query head h belongs to KV
// head h / group. Nothing beyond a length is read. The output is 0 if the length is 0, or if every
// score is minus infinity.
//
// T is half for FP16, or nv_bfloat16 for BF16. All five arrays are in device memory. The first four
// must be aligned to 16 bytes, and `out` must not overlap the others.
template <typename T>
struct Decode {
  static_assert(std::is_same_v<T, half> || std::is_same_v<T, nv_bfloat16>);

  const T* q;          // [sequence][query head][headSize]
  const T* k;          // [sequence][KV head][capacity][headSize]
  const T* v;          // Like k.
  T* out;              // Like q.
  const int* lengths;  // [sequence]
  int sequences;
  int kvHeads;   // Of each sequence.
  int group;     // Query heads per KV head: 1 to 8.
  int headSize;  // 64 or 128.
  int capacity;  // The keys that each sequence has room for.
  Pages pages = {};

  __host__ __device__ int heads() const { return kvHeads * group; }
  __host__ __device__ int foursPerRow() const { return headSize / 4; }
  std::size_t outputs() const { return startOfHead(sequences, 0); }

  // The host cannot check the lengths, so each is clamped to the range from 0 to the capacity.
  __device__ int lengthOf(int sequence) const { return min(max(lengths[sequence], 0), capacity); }

  // Where a row starts in q or out, and in k or v.
  __host__ __device__ std::size_t startOfHead(int sequence, int head) const {
    return (std::size_t(sequence) * heads() + head) * headSize;
  }
  __host__ __device__ std::size_t startOfKey(int sequence, int kvHead, int key) const {
    return ((std::size_t(sequence) * kvHeads + kvHead) * capacity + key) * headSize;
  }

  // For step 6: the page that has a key, and where a KV head's rows start in a page.
  __device__ unsigned pageOf(int sequence, int key) const {
    return pages.table[std::size_t(sequence) * (capacity / kPage) + key / kPage];
  }
  __host__ __device__ std::size_t startOfPage(unsigned page, int kvHead) const {
    return (std::size_t{page} * kvHeads + kvHead) * kPage * headSize;
  }
};

// Whether an array that a step writes overlaps none of the inputs.
template <typename T, typename Element>
bool avoidsInputs(const Element* array, std::size_t count, Decode<T> d) {
  auto avoids = [&](auto* input, std::size_t size) {
    return samples::areDisjoint(array, count, input, size);
  };
  const bool isPaged = d.pages.table != nullptr;
  const std::size_t cached =
      isPaged ? d.startOfPage(d.pages.count, 0) : d.startOfKey(d.sequences, 0, 0);
  const std::size_t entries = isPaged ? std::size_t(d.sequences) * (d.capacity / kPage) : 0;
  return avoids(d.q, d.outputs()) && avoids(d.k, cached) && avoids(d.v, cached) &&
         avoids(d.lengths, d.sequences) && avoids(d.pages.table, entries);
}

// Checks what every step needs of its caller, and returns whether there is anything to do.
template <typename T>
bool checkDecode(Decode<T> d, bool isPaged = false) {
  checkRequirement(d.group >= 1 && d.group <= kLargestGroup, "1 to 8 query heads per KV head");
  checkRequirement(d.headSize == 64 || d.headSize == 128, "a head size of 64 or 128");
  checkRequirement(d.capacity >= 0 && d.capacity <= 1 << 24, "a capacity from 0 to 2^24 keys");
  checkRequirement(
      d.sequences >= 0 && d.kvHeads >= 0 && std::size_t(d.sequences) * d.kvHeads <= 1 << 24,
      "from 0 to 2^24 KV heads, over all the sequences");
  if (d.sequences == 0 || d.kvHeads == 0) return false;
  checkRequirement(d.lengths != nullptr, "a length for each sequence");
  if (isPaged) {
    checkRequirement(d.pages.table != nullptr && d.pages.count > 0,
                     "a page table, and at least one page");
    checkRequirement(d.capacity % kPage == 0, "a capacity that is a multiple of 16");
  } else {
    checkRequirement(d.pages.table == nullptr, "a cache without pages; attendPaged takes pages");
  }
  checkRequirement(samples::areAlignedTo(16, d.q, d.k, d.v, d.out),
                   "arrays that are aligned to 16 bytes");
  checkRequirement(avoidsInputs(d.out, d.outputs(), d),
                   "an output that overlaps none of the inputs");
  return true;
}
