#include <numeric>

#include "application.cuh"
#include "decodeAttention.cuh"
#include "mma.cuh"

namespace calls {

using namespace decodeAttention;

constexpr int kKeys = 1024;  // Enough to be split.
using OfKey = std::function<float(int)>;

OfKey all(float value) {
  return [=](int) { return value; };
}

OfKey split(int key, float before, float after) {
  return [=](int i) { return i < key ? before : after; };
}

// Sequences of two query heads on one KV head. With one KV head, the cache is also a pool of pages
// in order. Each function gives the number that fills a key's row, in every sequence.
template <typename T>
struct Case {
  static constexpr bool kIsHalf = std::is_same_v<T, half>;

  Case(const std::vector<int>& lengths, int size, float query, const OfKey& kOf, const OfKey& vOf,
       int capacity = kKeys) {
    const int sequences = static_cast<int>(lengths.size());
    auto cache = [&](const OfKey& of) {
      std::vector<T> rows(8 + std::size_t(sequences) * capacity * size);
      for (std::size_t i = 8; i < rows.size(); ++i) rows[i] = of((i - 8) / size % capacity);
      return onDevice(rows) + 8;  // Aligned to 16 bytes, and no more.
    };
    outputs = 2UL * sequences * size;
    const T* q = filled(outputs + 8, T(query)) + 8;
    T* out = filled(outputs + 9, T(7.F)) + 8;
    d = {q, cache(kOf), cache(vOf), out, onDevice(lengths), sequences, 1, 2, size, capacity};
    std::vector<int> table(sequences * capacity / 16);
    std::iota(table.begin(), table.end(), 0);
    pages = {onDevice(table), static_cast<int>(table.size())};
    scratch = {filled<char>(scratchBytes(d), -1), scratchBytes(d)};
  }

  void run(int step, cudaStream_t stream = nullptr) const {
    if constexpr (kIsHalf) {
      if (step == 1) attendByHead(d, stream);
    }
    if (step == 2) attendByGroup(d, stream);
    if (step == 3) attendInSplits(d, scratch, stream);
    if (step == 4) mma::attendOnTensorCores(d, scratch, stream);
    if (step == 5) mma::attendBalanced(d, scratch, stream);
    if (step == 6) mma::attendPaged(paged(), scratch, stream);
  }

  Decode<T> paged() const {
    Decode<T> inPages = d;
    inPages.pages = pages;
    return inPages;
  }

  // Checks each sequence's output, and spoils it for the next step.
  void expectOutput(const OfKey& expected, cudaStream_t stream = nullptr) const {
    const std::vector<T> found = onHost(d.out - 1, outputs + 2);
    EXPECT(float(found.front()) == 7 && float(found.back()) == 7);
    const double error = kIsHalf ? 0.002 : 0.01;
    for (std::size_t i = 0; i < outputs; ++i)
      EXPECT(isNear(found[i + 1], expected(i / 2 / d.headSize), error));
    checkCudaErrors(cudaMemsetAsync(d.out, 0x70, outputs * sizeof(T), stream));
  }

  void expectOfEachStep(const OfKey& expected) const {
    for (int step = kIsHalf ? 1 : 2; step <= (mma::hasTensorCoresFor<T>() ? 6 : 3); ++step) {
      run(step);
      expectOutput(expected);
    }
  }

  Decode<T> d;
  Pages pages;
  Scratch scratch;
  std::size_t outputs;
};

// One sequence, in both types.
void expectOutput(float query, const OfKey& kOf, const OfKey& vOf, float expected,
                  int length = kKeys) {
  Case<half>({length}, 128, query, kOf, vOf).expectOfEachStep(all(expected));
  Case<nv_bfloat16>({length}, 64, query, kOf, vOf).expectOfEachStep(all(expected));
}

void tryExtremes() {
  if (works("scores of minus infinity")) {
    expectOutput(1, split(700, -INFINITY, 0), split(700, 3, 5), 5);
    expectOutput(1, split(1, 0, -INFINITY), split(1, 3, 5), 3);
    expectOutput(1, all(-INFINITY), all(3), 0);
  }
  if (works("dot products that overflow a float")) {
    auto withKeys = [](const OfKey& k, int size = 64) {
      return Case<nv_bfloat16>({kKeys}, size, 0x1p70F, k, split(768, 3, 7));
    };
    withKeys(split(768, -0x1p70F, 0)).expectOfEachStep(all(7));
    withKeys(all(-0x1p70F)).expectOfEachStep(all(4));
    withKeys(split(768, 0x1p70F, 0)).expectOfEachStep(all(3));
    withKeys(split(768, 0x1.FCp127F, 0x1.FEp127F), 128).expectOfEachStep(all(7));
    // The last key's sum overflows downwards at first, but its score is by far the highest.
    const auto c = withKeys(all(0));
    std::vector<nv_bfloat16> key(64, 0.F);
    key.front() = -0x1p60F, key.back() = 0x1p62F;
    checkCudaErrors(cudaMemcpy(const_cast<nv_bfloat16*>(c.d.k) + (kKeys - 1L) * 64, key.data(), 128,
                               cudaMemcpyDefault));
    c.expectOfEachStep(all(7));
  }
  if (works("the largest scores and the lowest")) {
    for (float size : {8.F, 9000.F, 65504.F}) {
      expectOutput(size, split(kKeys - 1, size / 2, size), split(kKeys - 1, 3, 5), 5);
      expectOutput(size, split(1, -size / 2, -size), split(1, 3, 5), 3);
    }
  }
  if (works("BF16 scores that are huge, but fit in a float")) {
    for (float value : {0x1.FEp127F, -0x1.FEp127F, 0x1p110F, 0x1p-90F})
      Case<nv_bfloat16>({kKeys}, 128, 0x1p40F, all(0x1p60F), all(value))
          .expectOfEachStep(all(value));
  }
  // A log-sum-exp in one float would give the part of that one key as much weight as any other.
  if (works("equal scores that are huge, in parts of unequal size"))
    expectOutput(30000, all(30000), split(128, 0, 129), 1, 129);
  if (works("the largest values and the smallest")) {
    auto uneven = [](int i) { return i % 7 / 64.F; };
    for (float value : {65504.F, 0x1p-24F}) expectOutput(1, uneven, all(value), value);
    for (float value : {0x1.FEp127F, -0x1.FEp127F, 0x1p105F, 0x1.5Ep-122F, 0x1p-126F, 0x1p-133F}) {
      // In the second case, half of the sum comes from weights of 1/1000.
      for (const OfKey& k : {OfKey(uneven), split(1, 0.61F, 0)})
        Case<nv_bfloat16>({kKeys}, 128, 1, k, all(value)).expectOfEachStep(all(value));
    }
    // The sum overflows on the way to a mean that is small.
    auto cancelling = [](int i) { return i < 256 ? 0x1p127F : i < 512 ? -0x1p127F : 6; };
    Case<nv_bfloat16>({kKeys}, 64, 1, all(0), cancelling).expectOfEachStep(all(3));
  }
  if (works("many weights that are too small for FP16")) {
    // Each of the other keys has exp(-18), or 2^-26, of the first key's weight.
    Case<half>({kKeys}, 64, 1, split(1, 2.25F, 0), split(1, 0, 65504))
        .expectOfEachStep(all((kKeys - 1) * 65504.F * std::exp(-18.F)));
  }
  if (works("a NaN or an infinity, beyond the length and before it")) {
    for (float bad : {NAN, INFINITY}) {
      expectOutput(1, split(601, 1, bad), split(601, 3, bad), 3, 601);
      expectOutput(1, all(1), split(600, 3, bad), bad, 601);
    }
    expectOutput(1, split(600, 1, NAN), all(3), NAN, 601);
  }
}

// The scores are equal, and value i is i. So a key that is lost or counted twice moves their mean.
void tryLengths() {
  auto counting = [](int key) { return float(key); };
  auto meanOf = [](int length) { return std::max(length - 1, 0) / 2.F; };
  if (works("all lengths, and some outside the capacity")) {
    constexpr int kCapacity = 2064;  // With 200 sequences, steps 5 and 6 then use equal shares.
    for (int sequences : {5, 200}) {
      std::vector<int> uneven{-5, 5000, 0, 1, 777};
      for (int i = 5; i < sequences; ++i) uneven.push_back(i % 37 == 36 ? kCapacity - i : i % 5);
      Case<half> c(uneven, 64, 1, all(1), counting, kCapacity);
      c.expectOfEachStep([&](int i) { return meanOf(std::min(uneven[i], kCapacity)); });
      c.d.lengths = filled(sequences, 0);
      c.expectOfEachStep(all(0));
    }
  }
  if (works("one graph, as the cache grows")) {
    const Case<half> c({0}, 128, 1, all(1), counting);
    cudaStream_t stream = newStream();
    for (int step = 1; step <= 6; ++step) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t executable = nullptr;
      checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
      c.run(step, stream);
      checkCudaErrors(cudaStreamEndCapture(stream, &graph));
      checkCudaErrors(cudaGraphInstantiate(&executable, graph));
      for (int length : {0, 2, 33, 255, 256, 777, kKeys, 300}) {
        checkCudaErrors(cudaMemcpyAsync(const_cast<int*>(c.d.lengths), &length, sizeof length,
                                        cudaMemcpyDefault, stream));
        checkCudaErrors(cudaGraphLaunch(executable, stream));
        c.expectOutput(all(meanOf(length)), stream);
      }
    }
  }
  if (works("a page that is shared, and pages that are not in the pool")) {
    Case<half> c({32, 17, 17, 16}, 64, 1, all(1), counting, 32);
    c.pages.table = onDevice(std::vector<int>{1, 1, 0, 8, 0, -1, 0, -1});
    c.run(6);
    auto mean = [](int sequence) { return sequence == 0 ? 23.5F : sequence == 3 ? 7.5F : NAN; };
    c.expectOutput(mean);
    // These scores overflow, so the pages are looked up a second time.
    Case<nv_bfloat16> overflowing({32, 17, 17, 16}, 64, 0x1p70F, all(0x1p70F), counting, 32);
    overflowing.pages = c.pages;
    if (mma::hasTensorCoresFor<nv_bfloat16>()) overflowing.run(6), overflowing.expectOutput(mean);
  }
}

void tryNeeds() {
  Case<half> c({16, 16}, 64, 1, all(1), all(3), 16);
  if (works("nothing to do")) {
    for (int Decode<half>::* count : {&Decode<half>::sequences, &Decode<half>::kvHeads}) {
      Case<half> empty = c;
      empty.d.*count = 0;
      empty.scratch = {nullptr, 0};
      for (int step = 1; step <= 6; ++step) empty.run(step);
    }
    c.expectOutput(all(7));
  }
  if (works("no capacity")) c.d.capacity = 0, c.expectOfEachStep(all(0));
  if (refuses("another head size", "a head size of 64 or 128")) c.d.headSize = 96, c.run(1);
  if (refuses("too large a group", "1 to 8 query heads")) c.d.group = 9, c.run(2);
  if (refuses("too large a capacity", "2^24 keys")) c.d.capacity = 1 << 25, c.run(5);
  if (refuses("too many sequences", "2^24 KV heads")) c.d.sequences = 1 << 25, c.run(4);
  if (refuses("no lengths", "a length for each sequence")) c.d.lengths = nullptr, c.run(5);
  if (refuses("a slice", "aligned to 16 bytes")) c.d.k += 4, c.run(4);
  if (refuses("in place", "none of the inputs")) c.d.q = c.d.out, c.run(3);
  if (refuses("into the pool's last row", "none of the inputs"))
    c.d.out = const_cast<half*>(c.d.v) + 31L * 64, c.run(6);
  for (int step : {3, 6}) {
    if (refuses("too little scratch memory", "scratch memory")) --c.scratch.bytes, c.run(step);
    if (refuses("an output in the scratch memory", "overlaps no other array"))
      c.d.out = static_cast<half*>(c.scratch.data), c.run(step);
  }
  if (refuses("a page table in the output", "none of the inputs"))
    c.pages.table = reinterpret_cast<const int*>(c.d.out), c.run(6);
  if (refuses("a page table in the scratch memory", "overlaps no other array"))
    c.pages.table = static_cast<const int*>(c.scratch.data), c.run(6);
  if (refuses("no pages", "at least one page")) c.pages.count = 0, c.run(6);
  if (refuses("pages in an earlier step", "a cache without pages")) c.d = c.paged(), c.run(1);
  if (refuses("no page table", "a page table")) c.pages.table = nullptr, c.run(6);
  if (refuses("half a page", "a multiple of 16")) c.d.capacity = 8, c.run(6);
  if (!mma::hasTensorCoresFor<nv_bfloat16>() && refuses("BF16 on a T4", "compute capability 8.0"))
    Case<nv_bfloat16>({1}, 64, 1, all(1), all(1)).run(4);
}

}  // namespace calls

void makeCalls() {
  calls::tryExtremes();
  calls::tryLengths();
  calls::tryNeeds();
}
