// Step 5: how can a block load its tile without waiting for each pixel? Read imageBlur.cu first.
// You can skip this lesson for now: the next ones do not need it.
//
// The assignment tile[row][column] = pixel is two instructions: a load into a register, and a store
// that must wait for that load. So a thread can have only as many loads under way as it has
// registers to spare. An asynchronous copy goes straight to shared memory:
//
//   assignment           global memory  --->  register  --->  shared memory
//   asynchronous copy    global memory  ------------------->  shared memory
//
// The thread goes on at once. It starts the copies of all its pixels, and then waits only once. The
// hardware can do this from compute capability 8.0. For an older GPU, such as a T4, the same calls
// compile to assignments.
//
// The rule: start all the loads of a tile before you wait for any of them.

#include <cuda_pipeline_primitives.h>
#include <cuda_runtime.h>

#include <cstddef>

#include "blur.h"
#include "helper_cuda.h"

// As in step 4, a thread computes kHeight outputs, one below the other. A block is one row of
// threads.
constexpr int kWidth = 128;

template <int kRadius, int kHeight>
__global__ void __launch_bounds__(kWidth)
    asyncKernel(const float* __restrict__ in, float* __restrict__ out, int width, int height,
                Window window) {
  constexpr int kSide = 2 * kRadius + 1;
  constexpr int kRows = kHeight + 2 * kRadius, kColumns = kWidth + 2 * kRadius;
  __shared__ float tile[kRows][kColumns];
  const int left = blockIdx.x * kWidth, top = blockIdx.y * kHeight;
  // A tile at the right edge copies only the columns that it needs. The others would all be clamped
  // to one pixel, and asynchronous copies are slow when many lanes read the same address.
  const int columns = min(kWidth, width - left) + 2 * kRadius;
#pragma unroll 1  // The 1 tells the compiler not to unroll this loop.
  for (int column = threadIdx.x; column < columns; column += kWidth) {
    const int x = min(max(left - kRadius + column, 0), width - 1);
    const float* pixel = in + std::size_t(max(top - kRadius, 0)) * width + x;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      __pipeline_memcpy_async(&tile[row][column], pixel, sizeof(float));
      // Move down only from rows 0 to height - 2, which clamps the row. As an unsigned number, a
      // negative row is very large, so one comparison tests both ends.
      if (unsigned(top - kRadius + row) < unsigned(height - 1)) pixel += width;
    }
  }
  // The first call makes a batch of this thread's copies, and the second waits until 0 batches are
  // unfinished. The barrier is still needed, because a thread also reads what the others copied.
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  const int x = left + threadIdx.x;
  if (x >= width) return;
  float sums[kHeight] = {};
#pragma unroll 1  // If this loop is unrolled, the code is much longer and no faster.
  for (int column = 0; column < kSide; ++column) {
    float pixels[kRows];
#pragma unroll
    for (int i = 0; i < kRows; ++i) pixels[i] = tile[i][threadIdx.x + column];
#pragma unroll
    for (int row = 0; row < kSide; ++row) {
      const float weight = window.weights[row * kSide + column];
#pragma unroll
      for (int i = 0; i < kHeight; ++i) sums[i] += weight * pixels[i + row];
    }
  }

  float* target = out + std::size_t(top) * width + x;
#pragma unroll
  for (int i = 0; i < kHeight; ++i, target += width) {
    if (i < height - top) *target = sums[i];
  }
}

// This checks nothing, so call blurWithAsyncCopies below.
template <int kHeight>
void blurInTilesOf(const float* in, float* out, int width, int height, const Window& window,
                   cudaStream_t stream) {
  using Kernel = void (*)(const float*, float*, int, int, Window);
  const Kernel kernels[kLargestRadius] = {asyncKernel<1, kHeight>, asyncKernel<2, kHeight>,
                                          asyncKernel<3, kHeight>, asyncKernel<4, kHeight>,
                                          asyncKernel<5, kHeight>, asyncKernel<6, kHeight>,
                                          asyncKernel<7, kHeight>};
  const dim3 grid((width + kWidth - 1) / kWidth, (height + kHeight - 1) / kHeight);
  kernels[window.radius - 1]<<<grid, kWidth, 0, stream>>>(in, out, width, height, window);
  getLastCudaError("asyncKernel");
}

// It needs what the other steps need: see checkBlur.
void blurWithAsyncCopies(const float* in, float* out, int width, int height, const Window& window,
                         cudaStream_t stream) {
  if (!checkBlur(in, out, width, height, window.radius)) return;
  // A tile computes all its rows, even those below the image. If a third of that work would be
  // wasted, lower tiles are faster, although more of what they load is halo.
  const int computed = (height + 15) / 16 * 16;
  const auto blur = 3 * height <= 2 * computed ? blurInTilesOf<4> : blurInTilesOf<16>;
  blur(in, out, width, height, window, stream);
}

// ---- Checking and timing ----

#include "last_step.h"

samples::Form lastStep(const float* in, float* out, int width, int height, const Window& window,
                       cudaStream_t stream) {
  return samples::step(5, "tuned", "asynchronous copies",
                       [=] { blurWithAsyncCopies(in, out, width, height, window, stream); });
}
