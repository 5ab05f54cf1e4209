// How does one new token attend to a long KV cache?
//
// A language model generates text one token at a time, which is called decoding. It keeps the keys
// and values of all the earlier tokens, in the KV cache. So each head has one query and thousands
// of keys, and the time goes into reading the cache. In most models, a group of query heads shares
// one head of keys and values, the KV head. This is grouped-query attention.
//
// flashAttention gives each block some of the queries. Here there are too few of those to fill a
// GPU, so step 3 divides the keys among the blocks, and merges their results:
//
//   the keys of one KV head   [tile 0][tile 1][tile 2][tile 3][tile 4][tile 5]
//                             '--- block 0 --''--- block 1 --''--- block 2 --'
//
//   part of block 0 --.
//   part of block 1 --+--> merged --> out / sum        a part is (maximum, sum, out)
//   part of block 2 --'
//
// The rule: read each key once, and keep all the SMs reading.
//
// Read decode.h first, part.cuh with step 2, and splits.cuh with step 3. Then go on to mma.cu.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_runtime.h>

#include <cfloat>
#include <cmath>
#include <cstddef>

#include "decode.h"
#include "helper_cuda.h"
#include "overflow.cuh"
#include "part.cuh"
#include "splits.cuh"

namespace cg = cooperative_groups;

// ---- Step 1: a block for each query head ----

// The block is a single warp, which runs flashAttention's online softmax over tiles of 32 keys. In
// each tile, a lane computes the score of one key, and then four columns of the weighted sum. Each
// head of a group reads the group's keys and values for itself.
__global__ void headKernel(Decode<half> d) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int sequence = blockIdx.x / d.heads(), head = blockIdx.x % d.heads();
  const int lane = threadIdx.x, fours = d.foursPerRow(), length = d.lengthOf(sequence);
  const Four<half>* query = foursAt(d.q + d.startOfHead(sequence, head));
  // -FLT_MAX stands in for minus infinity, which cannot be subtracted from itself.
  float maximum = -FLT_MAX, sum = 0, out[4] = {};
  for (int first = 0; first < length; first += 32) {
    const std::size_t start = d.startOfKey(sequence, head / d.group, first);
    const Four<half>* keys = foursAt(d.k + start);
    const Four<half>* values = foursAt(d.v + start);
    const int count = min(length - first, 32);
    float dot = 0;
    for (int four = 0; four < fours && lane < count; ++four) {
      const Four<half> q = query[four], k = keys[lane * fours + four];
      for (int i = 0; i < 4; ++i) dot += float(q.at[i]) * float(k.at[i]);
    }
    // As in flashAttention, __fmul_rn keeps this product from being fused with the subtraction.
    const float score = lane < count ? __fmul_rn(dot, rsqrtf(d.headSize)) : -INFINITY;
    const float before = maximum;
    maximum = fmaxf(maximum, cg::reduce(warp, score, cg::greater<float>()));
    const float factor = __expf(before - maximum), ownWeight = __expf(score - maximum);
    float ofTile[4] = {};
    for (int key = 0; key < count; ++key) {
      const float weight = warp.shfl(ownWeight, key);
      const Four<half> v = values[key * fours + min(lane, fours - 1)];  // Size 64 has spare lanes.
      for (int i = 0; i < 4; ++i) ofTile[i] += weight * float(v.at[i]);
    }
    sum = factor * sum + cg::reduce(warp, ownWeight, cg::plus<float>());
    for (int i = 0; i < 4; ++i) out[i] = factor * out[i] + ofTile[i];
  }
  if (lane >= fours) return;
  const float inverse = sum == 0 ? 0 : 1 / sum;
  half* row = d.out + d.startOfHead(sequence, head);
  for (int i = 0; i < 4; ++i) row[4 * lane + i] = __float2half(out[i] * inverse);
}

void attendByHead(Decode<half> d, cudaStream_t stream) {
  if (!checkDecode(d)) return;
  headKernel<<<d.sequences * d.heads(), 32, 0, stream>>>(d);
  getLastCudaError("headKernel");
}

// ---- Step 2: the heads of a group share one read of their cache ----

// In shared memory, the rows of a tile are this many fours apart. The extra one is padding, which
// avoids bank conflicts.
constexpr int kPitch = kLargestHead / 4 + 1;

// One warp attends to a tile of up to 32 keys, as in step 1. It returns a Part, which part.cuh
// explains. From here on, the steps are templates, so that they take BF16 too.
template <typename T>
__device__ Part partOfTile(const Four<T>* query, const Four<T>* keys, const Four<T>* values,
                           int count, int headSize) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int lane = threadIdx.x, fours = headSize / 4;
  float dot = 0;
  for (int four = 0; four < fours && lane < count; ++four) {
    const Four<T> q = query[four], k = keys[lane * kPitch + four];
    for (int i = 0; i < 4; ++i) dot += float(q.at[i]) * float(k.at[i]);
  }
  const float score = lane < count ? __fmul_rn(markOverflow<T>(dot), rsqrtf(headSize)) : -INFINITY;
  const float maximum = fmaxf(kNoMaximum, cg::reduce(warp, score, cg::greater<float>()));
  const float ownWeight = weightOf(score, maximum);
  Part part{maximum, cg::reduce(warp, ownWeight, cg::plus<float>()), {}};
  for (int key = 0; key < count; ++key) {
    const float weight = warp.shfl(ownWeight, key);
    const Four<T> v = values[key * kPitch + min(lane, fours - 1)];
    for (int i = 0; i < 4; ++i) part.out[i] += weight * float(v.at[i]);
  }
  return part;
}

// A block has one KV head, and a warp for each of its query heads. threadIdx.x is the lane, and
// threadIdx.y is the warp. The block copies each tile into shared memory, where all its warps use
// it. It returns the part of the keys from `begin` up to `end`.
template <typename T>
__device__ Part partOfGroup(Decode<T> d, int sequence, int kvHead, int begin, int end) {
  __shared__ Four<T> keys[32][kPitch], values[32][kPitch];
  const int lane = threadIdx.x;
  const Four<T>* query = foursAt(d.q + d.startOfHead(sequence, kvHead * d.group + threadIdx.y));
  Part all = partOfNoKeys();
  for (int key = begin; key < end; key += 32) {
    const int count = min(end - key, 32), rows = lane < d.foursPerRow() ? count : 0;
#pragma unroll 4
    for (int row = threadIdx.y; row < rows; row += d.group) {
      const std::size_t start = d.startOfKey(sequence, kvHead, key + row);
      const Four<T> k = foursAt(d.k + start)[lane], v = foursAt(d.v + start)[lane];
      keys[row][lane] = k;
      values[row][lane] = v;
    }
    __syncthreads();
    all = merged(all, partOfTile(query, keys[0], values[0], count, d.headSize));
    __syncthreads();  // All warps have finished with the tile before it is overwritten.
  }
  return all;
}

template <typename T>
__global__ void groupKernel(Decode<T> d) {
  const int sequence = blockIdx.x / d.kvHeads, kvHead = blockIdx.x % d.kvHeads;
  const Part all = partOfGroup(d, sequence, kvHead, 0, d.lengthOf(sequence));
  if (threadIdx.x < d.foursPerRow())
    storeOutput(d, sequence, kvHead * d.group + threadIdx.y, threadIdx.x, all);
}

template <typename T>
void attendByGroup(Decode<T> d, cudaStream_t stream) {
  if (!checkDecode(d)) return;
  groupKernel<<<d.sequences * d.kvHeads, dim3(32, d.group), 0, stream>>>(d);
  getLastCudaError("groupKernel");
}

// ---- Step 3: the keys are split among blocks, and the parts are merged ----

// The host chooses only the number of splits. Each block works out its keys from the length in
// device memory, so one captured graph serves a growing cache.
template <typename T>
__global__ void splitKernel(Decode<T> d, EqualSplits plan, Part* parts) {
  const int kvHead = blockIdx.x % d.kvHeads;
  plan.forEachJob(d, blockIdx.x / d.kvHeads, [&](Job job) {
    const Part part = partOfGroup(d, job.sequence, kvHead, job.begin, job.end);
    if (threadIdx.x < d.foursPerRow())
      storePart(d, job, kvHead * d.group + threadIdx.y, threadIdx.x, part, parts);
  });
}

// splits.cuh says what `scratch` must be.
template <typename T>
void attendInSplits(Decode<T> d, Scratch scratch, cudaStream_t stream) {
  if (!checkDecode(d)) return;
  Part* parts = checkScratch(d, scratch);
  const EqualSplits plan = equalSplits(d, kMostBlocksPerSm);
  splitKernel<<<plan.blocks() * d.kvHeads, dim3(32, d.group), 0, stream>>>(d, plan, parts);
  getLastCudaError("splitKernel");
  mergeSplits(d, plan, parts, stream);
}

// ---- Checking and timing ----

#include "helper_bench.h"
#include "later_steps.h"
#include "problem.cuh"
#include "read_limit.cuh"

using namespace samples;

// The first two steps are slow, and the clocks that they leave would favour one of the fast ones.
template <typename T>
static std::vector<Form> stepsOn(const Batch<T>& batch) {
  const Decode<T> d = batch.d;
  const Scratch scratch = batch.scratch;
  cudaStream_t stream = batch.stream;
  std::vector<Form> steps{
      step(2, "grouped", "a block per KV head", [=] { attendByGroup(d, stream); }).alone(),
      step(3, "split", "keys split among blocks", [=] { attendInSplits(d, scratch, stream); })};
  if constexpr (std::is_same_v<T, half>) {
    auto byHead = [=] { attendByHead(d, stream); };
    steps.insert(steps.begin(), step(1, "heads", "a block per query head", byHead).alone());
  }
  const auto later = laterSteps(d, batch.paged, scratch, stream);
  steps.insert(steps.end(), later.begin(), later.end());
  return steps;
}

// Lengths of 0, around a tile, and long enough to be split. A few sequences get equal splits. In
// steps 5 and 6, many get equal shares.
template <typename T>
static void checkOnHardInputs(Bench& bench, int sequences, int group, int headSize,
                              const std::string& suffix) {
  Shape shape{{333, 0, 1, 16, 17, 2401}, 4, group, headSize};
  for (int i = 6; i < sequences; ++i) shape.lengths.push_back(i * 37 % 101);
  const Batch<T> batch(bench, shape, Scores::kHard, suffix);
  bench.verifyAll(stepsOn(batch), batch.problem);
}

template <typename T>
static void compareForms(Bench& bench, const Shape& shape, const std::string& title,
                         const std::string& suffix) {
  const Batch<T> batch(bench, shape, Scores::kTypical, suffix);
  bench.section(title);
  std::vector<Form> forms = stepsOn(batch);
  forms.push_back(readLimit(batch.problem, batch.paged.k));
  bench.compare(batch.problem, forms);
}

// The first sequence has `longest` keys. The others have as many, 1/32 as many, or a random number.
static std::vector<int> lengthsOf(const std::string& kind, int sequences, int longest,
                                  std::uint64_t seed) {
  std::vector<int> lengths(sequences, kind == "skewed" ? (longest + 31) / 32 : longest);
  const SeededIntegers random(seed, 3, 1, longest);
  for (int i = 1; i < sequences && kind == "random"; ++i) lengths[i] = random(i);
  lengths[0] = longest;
  return lengths;
}

int main(int argc, char** argv) {
  Options options("decodeAttention", "How does one new token attend to a long KV cache?",
                  {"Keys of the longest sequence", 4001, 4096, 1 << 24});
  int batch = 16, heads = 32, kvHeads = 8, headSize = 128;
  bool bf16 = false;
  std::vector<std::string> kinds{"equal", "skewed"};
  options.addInteger("batch", "Sequences", batch, 1, 65536);
  options.addInteger("heads", "Query heads of each sequence", heads, 1, 256);
  options.addInteger("kv-heads", "KV heads of each sequence", kvHeads, 1, 256);
  options.addInteger("head-size", "Length of a query: only 64 or 128", headSize, 64, 128);
  options.addFlag("bf16", "Time steps 2 to 6 in BF16", bf16);
  options.add("lengths", "KIND", "Only one table: equal, skewed or random",
              [&](const std::string& kind) {
                if (kind != "equal" && kind != "skewed" && kind != "random")
                  throw UsageError("--lengths must be equal, skewed or random");
                kinds = {kind};
              });
  options.parseOrExit(argc, argv);
  if (headSize != 64 && headSize != 128) options.refuse("--head-size must be 64 or 128");
  if (heads % kvHeads != 0 || heads / kvHeads > kLargestGroup)
    options.refuse("--heads must be 1 to 8 times --kv-heads");

  Bench bench(options);
  for (const std::string& kind : kinds) {
    const Shape shape{lengthsOf(kind, batch, static_cast<int>(options.size), options.seed), kvHeads,
                      heads / kvHeads, headSize};
    const std::string title =
        formatQuantity(batch, "sequence") + (kind == "equal" ? " of " : " of up to ") +
        formatQuantity(options.size, "key") + ", " + formatQuantity(heads, "head") + " of " +
        formatCount(headSize) + ", " + formatQuantity(kvHeads, "KV head") +
        (bf16 ? ", BF16" : ", FP16") + (kind == "equal" ? "" : ", " + kind);
    const auto compare = bf16 ? compareForms<nv_bfloat16> : compareForms<half>;
    compare(bench, shape, title, kind == "equal" ? "" : "_" + kind);
  }
  checkOnHardInputs<half>(bench, 50, 8, 128, "_hard128");
  checkOnHardInputs<half>(bench, 7, 3, 64, "_hard64");
  checkOnHardInputs<nv_bfloat16>(bench, 7, 5, 128, "_hard128_bf16");
  checkOnHardInputs<nv_bfloat16>(bench, 70, 1, 64, "_hard64_bf16");
  return bench.finish();
}
