// Frames: how they are written, and how a reader proves that it saw every float of them.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "helper_compare.h"
#include "helper_owners.h"

constexpr int kLargestBatch = 32;

// The frames of one run. Their values depend on the frame's number and the position in it.
struct Frames {
  std::uint64_t seed;
  std::size_t length;  // Floats in one frame.
  int total;

  // In a buffer, each frame starts on a 512-byte boundary.
  std::size_t stride() const { return (length + 127) / 128 * 128; }
  std::size_t bytes(int frames) const { return frames * stride() * sizeof(float); }
};

// Frames with consecutive numbers, side by side from the start of a buffer.
struct Batch {
  int first;
  int count;
};

void enqueueWrite(const Frames& frames, float* buffer, Batch batch, cudaStream_t stream);
void enqueuePoison(const Frames& frames, float* buffer, int count, cudaStream_t stream);

// What a reader has found.
struct Findings {
  samples::Comparison onGpu;      // Every frame. Its count is left to whoever wrote the frames.
  samples::Comparison lastFrame;  // Against the CPU, in case both kernels are wrong alike.

  Findings& append(const Findings& other);
  samples::Comparison conclude(const Frames& frames) const;
};

class FrameReader {
 public:
  FrameReader(const Frames& frames, cudaStream_t readingStream);

  void restart();
  void enqueueRead(const float* buffer, Batch batch);
  Findings findings() const;  // Of the reads since the restart. Waits for them.

  cudaStream_t stream;

 private:
  Frames frames_;
  samples::DeviceArray<samples::Comparison> tally_;
  const float* lastFrame_ = nullptr;
  int lastNumber_ = 0;
};
