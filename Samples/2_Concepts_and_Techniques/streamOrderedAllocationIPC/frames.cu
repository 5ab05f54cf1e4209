#include <algorithm>

#include "frames.h"
#include "helper_cuda.h"
#include "helper_data.h"
#include "helper_grid.cuh"

using namespace samples;

namespace {

constexpr int kThreadsPerBlock = 256;

// Both kernels move four floats at a time. A frame's padding has room for a last, partial four.
__global__ void writeFrame(float* frame, std::size_t length, SeededValues values) {
  for (std::size_t i = 4 * threadInGrid(); i < length; i += 4 * threadsInGrid()) {
    *reinterpret_cast<float4*>(frame + i) = {values(i), values(i + 1), values(i + 2),
                                             values(i + 3)};
  }
}

// Counts what matched, so that a frame that was never read cannot pass.
__global__ void readFrame(const float* frame, std::size_t length, SeededValues values,
                          std::size_t firstIndex, Comparison* tally) {
  __shared__ unsigned long long matchedInBlock;
  if (threadIdx.x == 0) matchedInBlock = 0;
  __syncthreads();

  unsigned matched = 0;
  auto compare = [&](std::size_t i, float actual) {
    if (i >= length) return;
    if (actual == values(i)) {
      ++matched;
    } else if (const auto seen = atomicAdd(&tally->mismatchesSeen, 1); seen < Comparison::kKept) {
      tally->first[seen] = {firstIndex + i, actual, values(i)};
    }
  };
  for (std::size_t i = 4 * threadInGrid(); i < length; i += 4 * threadsInGrid()) {
    const float4 four = *reinterpret_cast<const float4*>(frame + i);
    compare(i, four.x);
    compare(i + 1, four.y);
    compare(i + 2, four.z);
    compare(i + 3, four.w);
  }

  // One global atomic for each block: they all hit the same address, and would queue there.
  for (int distance = 16; distance > 0; distance /= 2) {
    matched += __shfl_down_sync(~0U, matched, distance);
  }
  if (threadIdx.x % 32 == 0) atomicAdd(&matchedInBlock, matched);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&tally->matched, matchedInBlock);
}

// As many blocks as the GPU holds at once, or fewer for a short frame.
template <typename Kernel>
unsigned blocksFor(Kernel kernel, std::size_t length) {
  int device = 0;
  int perMultiprocessor = 0;
  checkCudaErrors(cudaGetDevice(&device));
  checkCudaErrors(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perMultiprocessor, kernel,
                                                                kThreadsPerBlock, 0));
  const int resident = perMultiprocessor * deviceAttribute(cudaDevAttrMultiProcessorCount, device);
  return std::min<std::size_t>(resident,
                               divideRoundingUp(length, std::size_t{4} * kThreadsPerBlock));
}

}  // namespace

void enqueueWrite(const Frames& frames, float* buffer, Batch batch, cudaStream_t stream) {
  const unsigned blocks = blocksFor(writeFrame, frames.length);
  for (int i = 0; i < batch.count; ++i) {
    writeFrame<<<blocks, kThreadsPerBlock, 0, stream>>>(buffer + i * frames.stride(), frames.length,
                                                        {frames.seed, unsigned(batch.first + i)});
    getLastCudaError("writeFrame");
  }
}

void enqueuePoison(const Frames& frames, float* buffer, int count, cudaStream_t stream) {
  checkCudaErrors(cudaMemsetAsync(buffer, kPoisonByte, frames.bytes(count), stream));
}

Findings& Findings::append(const Findings& other) {
  onGpu.append(other.onGpu);
  lastFrame.append(other.lastFrame);
  return *this;
}

Comparison Findings::conclude(const Frames& frames) const {
  Comparison all = onGpu;
  all.count = frames.total * frames.length;
  return all.passed() ? all.append(lastFrame) : all;
}

FrameReader::FrameReader(const Frames& frames, cudaStream_t readingStream)
    : stream(readingStream), frames_(frames), tally_(1) {}

void FrameReader::restart() {
  lastFrame_ = nullptr;
  checkCudaErrors(cudaMemsetAsync(tally_, 0, sizeof(Comparison), stream));
  checkCudaErrors(cudaStreamSynchronize(stream));
}

void FrameReader::enqueueRead(const float* buffer, Batch batch) {
  const unsigned blocks = blocksFor(readFrame, frames_.length);
  for (int i = 0; i < batch.count; ++i) {
    lastFrame_ = buffer + i * frames_.stride();
    lastNumber_ = batch.first + i;
    readFrame<<<blocks, kThreadsPerBlock, 0, stream>>>(lastFrame_, frames_.length,
                                                       {frames_.seed, unsigned(lastNumber_)},
                                                       lastNumber_ * frames_.length, tally_);
    getLastCudaError("readFrame");
  }
}

Findings FrameReader::findings() const {
  Findings findings;
  checkCudaErrors(
      cudaMemcpyAsync(&findings.onGpu, tally_, sizeof(Comparison), cudaMemcpyDeviceToHost, stream));
  checkCudaErrors(cudaStreamSynchronize(stream));
  if (lastFrame_ != nullptr) {
    const SeededValues expected(frames_.seed, lastNumber_);
    findings.lastFrame = compareDevice(lastFrame_, frames_.length, expected, kExact);
  }
  return findings;
}
