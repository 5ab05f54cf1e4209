// A batch of sequences on the GPU, with its cache both in one piece and in pages.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "decode.h"
#include "helper_bench.h"
#include "inputs.cuh"
#include "splits.cuh"

struct Shape {
  std::vector<int> lengths;
  int kvHeads, group, headSize;

  int longest() const { return *std::max_element(lengths.begin(), lengths.end()); }
};

inline int pagesFor(int keys) { return (keys + kPage - 1) / kPage; }

// A block fills the query or the keys and values of one KV head, one thread per column. All that it
// leaves out, beyond the length, stays NaN. It finds the pages for itself, so that a mistake in
// pageOf or startOfPage shows.
template <typename T>
__global__ void fillInputsKernel(Decode<T> d, Decode<T> paged, Inputs<T> inputs) {
  const int sequence = blockIdx.x / d.kvHeads, kvHead = blockIdx.x % d.kvHeads;
  auto set = [](const T* array, std::size_t i, float value) { const_cast<T*>(array)[i] = value; };
  for (int head = blockIdx.y; head < d.group; head += gridDim.y) {
    const std::size_t i = d.startOfHead(sequence, kvHead * d.group + head) + threadIdx.x;
    set(d.q, i, inputs.q(i));
  }
  for (int key = blockIdx.y; key < d.lengths[sequence]; key += gridDim.y) {
    const int page = paged.pages.table[(std::size_t(sequence) * paged.capacity + key) / kPage];
    const std::size_t row = (std::size_t(page) * d.kvHeads + kvHead) * kPage + key % kPage;
    const std::size_t i = d.startOfKey(sequence, kvHead, key) + threadIdx.x;
    set(d.k, i, inputs.k(i));
    set(d.v, i, inputs.v(i));
    set(paged.k, row * d.headSize + threadIdx.x, inputs.k(i));
    set(paged.v, row * d.headSize + threadIdx.x, inputs.v(i));
  }
}

template <typename T>
class Batch {
 public:
  Batch(samples::Bench& bench, const Shape& shape, Scores scores, const std::string& suffix) {
    const int sequences = static_cast<int>(shape.lengths.size());
    d = {
        {}, {}, {}, {}, {}, sequences, shape.kvHeads, shape.group, shape.headSize, shape.longest()};
    std::size_t keys = 0, pages = 0;
    for (const int length : shape.lengths) keys += length, pages += pagesFor(length);
    const std::size_t perKey = std::size_t(d.kvHeads) * d.headSize, pooled = pages * kPage * perKey;
    const std::size_t cached = d.startOfKey(sequences, 0, 0), outputs = d.outputs();
    const std::size_t entries = std::size_t(sequences) * pagesFor(d.capacity);
    const std::size_t both = (outputs + entries + pages) * sizeof(float);
    scratch.bytes = scratchBytes(d);
    samples::requireMemory(both,
                           both + scratch.bytes + 2 * sizeof(T) * (outputs + cached + pooled));

    d.q = poisoned<T>(outputs);
    d.out = poisoned<T>(outputs);
    d.lengths = copyOf(shape.lengths);
    scratch.data = poisoned<char>(scratch.bytes);
    paged = d;
    d.k = poisoned<T>(cached);
    d.v = poisoned<T>(cached);
    paged.k = poisoned<T>(2 * pooled);  // One array, so that the limit can read it in one piece.
    paged.v = paged.k + pooled;
    paged.capacity = pagesFor(d.capacity) * kPage;
    paged.pages.count = static_cast<int>(pages);
    paged.pages.table = copyOf(shuffledTable(shape.lengths, bench.options.seed));
    const Inputs<T> inputs(bench.options.seed, scores, d.headSize);
    fillInputsKernel<<<dim3(sequences * d.kvHeads, 64), d.headSize>>>(d, paged, inputs);
    getLastCudaError("fillInputsKernel");
    makeReference(bench, inputs, shape.lengths.back(), "reference" + suffix);

    // Rounding to FP16 changes a number by up to 2^-11 of itself, and to BF16 by 2^-8. That happens
    // to the output, and on the tensor cores to the weights, of values that do not exceed 1. A
    // further 2^-11 allows for the roundings in float, most of which come from the largest scores.
    const double error = (std::is_same_v<T, half> ? 0x1p-11 : 0x1p-8) + 0x1p-11;
    auto expected = [this](std::size_t i) { return reference_[i]; };
    problem = samples::Problem{{2 * sizeof(T) * keys * perKey},
                               {samples::deviceOutput(d.out, outputs, expected, {error, error})}}
                  .in(stream)
                  .named(suffix)
                  .poisoningBytes(scratch.data, scratch.bytes);
  }
  Batch(const Batch&) = delete;  // The problem refers to this object.
  Batch& operator=(const Batch&) = delete;

  Decode<T> d{}, paged{};
  Scratch scratch{};
  const samples::Stream stream;
  samples::Problem problem;

 private:
  template <typename Element>
  Element* poisoned(std::size_t count) {
    auto* array = reinterpret_cast<Element*>(arrays_.emplace_back(count * sizeof(Element)).get());
    samples::poisonDevice(array, count);
    return array;
  }

  const int* copyOf(const std::vector<int>& values) {
    return integers_.emplace_back(samples::DeviceArray<int>::copyOf(values));
  }

  // The pages lie in the pool in a random order. Entries beyond a length are -1.
  std::vector<int> shuffledTable(const std::vector<int>& lengths, std::uint64_t seed) const {
    std::vector<int> free(paged.pages.count), entries;
    std::iota(free.begin(), free.end(), 0);
    std::shuffle(free.begin(), free.end(), std::mt19937_64(seed));
    for (const int length : lengths) {
      const std::size_t end = entries.size() + pagesFor(d.capacity);
      entries.insert(entries.end(), free.end() - pagesFor(length), free.end());
      entries.resize(end, -1);
      free.resize(free.size() - pagesFor(length));
    }
    return entries;
  }

  // The hard cases are small, so there the CPU checks the reference too.
  void makeReference(samples::Bench& bench, const Inputs<T>& inputs, int lastLength,
                     const std::string& name) {
    const std::size_t count = d.outputs(), size = d.headSize;
    float* onDevice = poisoned<float>(count);
    referenceKernel<<<d.sequences * d.heads(), size>>>(d, inputs, onDevice);
    getLastCudaError("referenceKernel");
    reference_ = samples::copiedToHost(onDevice, count);
    if (!inputs.isHard) return;
    std::vector<float> found(size);
    auto expected = [head = lastHeadOnHost(d, inputs, lastLength)](std::size_t i) {
      return head[i];
    };
    const samples::Output output =
        samples::hostOutput(found.data(), size, expected, {0x1p-22, 0x1p-36});
    bench.verifyReference(name, {{}, {output}},
                          [&] { std::copy_n(&reference_[count - size], size, found.begin()); });
  }

  std::vector<samples::DeviceArray<char>> arrays_;
  std::vector<samples::DeviceArray<int>> integers_;
  std::vector<float> reference_;
};
