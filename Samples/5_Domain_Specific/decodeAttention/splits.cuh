// Flash-decoding, for steps 3 to 6: several blocks share the keys of one KV head. Each stores its
// parts in scratch memory, and a second kernel merges them.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>

#include "decode.h"
#include "helper_cuda.h"
#include "part.cuh"

// ---- Dividing the work ----

// The keys from `begin` up to `end` of one sequence. A block does a job for one KV head.
struct Job {
  int sequence, begin, end;
  int slot;  // Where in the scratch memory its parts go, or kWhole if it has all the keys.
};
constexpr int kWhole = -1;

// The parts of one sequence, which lie in neighbouring slots. There may be none.
struct Merge {
  int sequence, firstSlot, slots;
};

// A plan says what each block of the two kernels does. This one cuts every sequence into the same
// number of splits, of equal length. Step 5 has another plan.
struct EqualSplits {
  int sequences, splits;

  int blocks() const { return sequences * splits; }  // Per KV head.
  int merges() const { return splits > 1 ? sequences : 0; }

  template <typename T, typename Work>
  __device__ void forEachJob(Decode<T> d, int block, Work work) const {
    const int sequence = block / splits, length = d.lengthOf(sequence);
    const int keys = (length + 32 * splits - 1) / (32 * splits) * 32;  // Whole tiles.
    const int begin = block % splits * keys;
    work(Job{sequence, begin, min(begin + keys, length), splits > 1 ? block : kWhole});
  }

  template <typename T>
  __device__ Merge merge(Decode<T>, int index) const {
    return {index, index * splits, splits};
  }
};

constexpr int kMostBlocksPerSm = 8;

// How many blocks each KV head must have, for each SM to get this many.
template <typename T>
int blocksThatFill(Decode<T> d, int blocksPerSm) {
  return blocksPerSm * samples::deviceAttribute(cudaDevAttrMultiProcessorCount) / d.kvHeads;
}

// Splits of under 64 keys, or more than 128 splits, would cost more to merge than they save.
template <typename T>
EqualSplits equalSplits(Decode<T> d, int blocksPerSm) {
  const int wanted = blocksThatFill(d, blocksPerSm) / d.sequences;
  return {d.sequences, std::max(1, std::min({wanted, d.capacity / 64, 128}))};
}

// ---- The scratch memory ----

// Device memory, aligned to 16 bytes, which only one call may use at a time. It must not overlap
// any other array. What it holds before the call does not matter.
struct Scratch {
  void* data;
  std::size_t bytes;
};

constexpr int kMostBalanced = 1024;  // Step 5 needs a slot for each of up to this many sequences.

// What any step needs on the current GPU. It is also enough for fewer sequences, and any capacity.
template <typename T>
std::size_t scratchBytes(Decode<T> d) {
  if (d.sequences <= 0 || d.kvHeads <= 0) return 0;
  const std::size_t slots =
      blocksThatFill(d, kMostBlocksPerSm) + std::min(d.sequences, kMostBalanced);
  return slots * d.heads() * d.foursPerRow() * sizeof(Part);
}

template <typename T>
Part* checkScratch(Decode<T> d, Scratch scratch) {
  checkRequirement(scratch.data != nullptr && scratch.bytes >= scratchBytes(d) &&
                       samples::areAlignedTo(16, scratch.data),
                   "scratch memory of scratchBytes(d) bytes, aligned to 16");
  const char* bytes = static_cast<const char*>(scratch.data);
  checkRequirement(avoidsInputs(bytes, scratch.bytes, d) &&
                       samples::areDisjoint(bytes, scratch.bytes, d.out, d.outputs()),
                   "scratch memory that overlaps no other array");
  return static_cast<Part*>(scratch.data);
}

// The scratch memory is [slot][query head][four].
template <typename T>
__device__ int indexOfPart(Decode<T> d, int slot, int head, int four) {
  return (slot * d.heads() + head) * d.foursPerRow() + four;
}

// Ends a job. If that had all of its sequence's keys, there is nothing to merge.
template <typename T>
__device__ void storePart(Decode<T> d, Job job, int head, int four, const Part& part, Part* parts) {
  if (job.slot == kWhole) {
    storeOutput(d, job.sequence, head, four, part);
  } else {
    parts[indexOfPart(d, job.slot, head, four)] = part;
  }
}

// ---- Merging ----

// The merge is so short that its launch would take most of its time. From compute capability 9.0,
// it is a programmatic dependent launch, as in graphConditionalNodes. It may start once every block
// of the first kernel has ended or has called allowMerge. In waitForParts, it then waits until that
// kernel's stores are visible.
__device__ inline void allowMerge() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ inline void waitForParts() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

constexpr int kMergeWarps = 8, kPartsInFlight = 4;

// A block merges one query head. A lane has four columns, and the warps take the slots in turn.
// The order is fixed, so every run gives the same bits.
template <typename T, typename Plan>
__global__ void mergeKernel(Decode<T> d, Plan plan, const Part* parts) {
  __shared__ Part ofWarps[kMergeWarps][32];
  const int four = threadIdx.x, warp = threadIdx.y, head = blockIdx.x % d.heads();
  const Merge merge = plan.merge(d, blockIdx.x / d.heads());
  // At least one block must wait, or later work in the stream could overtake the first kernel.
  if (merge.slots > 0 || blockIdx.x == 0) waitForParts();
  if (merge.slots == 0) return;

  Part all = partOfNoKeys();
  for (int first = warp; first < merge.slots; first += kMergeWarps * kPartsInFlight) {
    Part loaded[kPartsInFlight];
    for (int i = 0; i < kPartsInFlight; ++i) {
      const int slot = first + i * kMergeWarps;
      loaded[i] = partOfNoKeys();
      if (slot < merge.slots && four < d.foursPerRow())
        loaded[i] = parts[indexOfPart(d, merge.firstSlot + slot, head, four)];
    }
    for (const Part& part : loaded) all = merged(all, part);
  }
  ofWarps[warp][four] = all;
  __syncthreads();
  if (warp > 0 || four >= d.foursPerRow()) return;
  for (int other = 1; other < kMergeWarps; ++other) all = merged(all, ofWarps[other][four]);
  storeOutput(d, merge.sequence, head, four, all);
}

// The architecture that a kernel was compiled for. A newer GPU may be running older code.
template <typename Kernel>
int architectureOf(Kernel kernel) {
  cudaFuncAttributes code{};
  checkCudaErrors(cudaFuncGetAttributes(&code, kernel));
  return code.ptxVersion;
}

template <typename T, typename Plan>
void mergeSplits(Decode<T> d, Plan plan, const Part* parts, cudaStream_t stream) {
  if (plan.merges() == 0) return;
  const auto kernel = mergeKernel<T, Plan>;
  int driver = 0;  // A graph can capture a dependent launch from CUDA 12.3 on.
  checkCudaErrors(cudaDriverGetVersion(&driver));
  cudaLaunchAttribute mayStartEarly{};
  mayStartEarly.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  mayStartEarly.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(plan.merges() * d.heads());
  config.blockDim = dim3(32, kMergeWarps);
  config.stream = stream;
  config.attrs = &mayStartEarly;
  config.numAttrs = architectureOf(kernel) >= 90 && driver >= 12030 ? 1 : 0;
  checkCudaErrors(cudaLaunchKernelEx(&config, kernel, d, plan, parts));
}
