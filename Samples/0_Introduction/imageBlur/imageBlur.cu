// How do you blur an image on the GPU?
//
// A blur replaces each pixel with a weighted sum of the pixels around it. This pattern is called a
// convolution. The window of pixels reaches `radius` pixels in each direction, so it needs
// (2 * radius + 1) x (2 * radius + 1) weights. With a radius of 1:
//
//   . . . . .      weights
//   . a b c .       0 1 2      out[y][x] = a * weights[0] + b * weights[1] + ... + i * weights[8]
//   . d e f .       3 4 5
//   . g h i .       6 7 8      e is in[y][x]
//
// No output depends on another, so each can have its own thread. But neighbouring threads need
// mostly the same pixels, and all threads need the same weights. Step 1 loads them again and again,
// and each later step saves some of those loads.
//
// The rule: load a value from global memory once, and keep it near the threads that use it again.
//
// async.cu has a fifth step, which is faster still. The next lessons do not need it.

#include <cuda_runtime.h>

#include <cstddef>

#include "blur.h"
#include "helper_cuda.h"

// ---- Step 1: one thread for each pixel, in a grid of two dimensions ----

// A launch can give the size of a block, and that of the grid, as a dim3: a struct of x, y and z,
// each of which is 1 unless you set it. These blocks are 32 threads wide and 8 high. Threads are
// numbered along x first, so each row of a block is one warp, and reads neighbouring pixels.
constexpr int kBlockWidth = 32, kBlockHeight = 8;

// The grid that covers an image, if each block computes a rectangle of it, which is called a tile.
// The divisions round up, so that a part of a tile gets a block too.
dim3 gridFor(int width, int height, int tileWidth, int tileHeight) {
  return dim3((width + tileWidth - 1) / tileWidth, (height + tileHeight - 1) / tileHeight);
}

// A pixel is one float. The images are in device memory, and are stored row after row, so the pixel
// in column x of row y is image[y * width + x].
//
// Near an edge, part of the window is outside the image. The nearest pixel of the image is then
// used in place of each missing one. This is called clamping. CUDA provides min and max in kernels.
// __device__ marks a function that kernels can call.
__device__ float pixelAt(const float* image, int width, int height, int x, int y) {
  const int column = min(max(x, 0), width - 1), row = min(max(y, 0), height - 1);
  return image[std::size_t(row) * width + column];
}

__global__ void naiveKernel(const float* in, float* out, int width, int height,
                            const float* weights, int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The grid may reach past the right and bottom edges.
  const int side = 2 * radius + 1;
  float sum = 0;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const float pixel = pixelAt(in, width, height, x - radius + column, y - radius + row);
      sum += weights[row * side + column] * pixel;
    }
  }
  out[std::size_t(y) * width + x] = sum;
}

// In this step, the weights are in device memory too. A grid may have only 65,535 blocks along y,
// so the image may have at most 65,535 x 8 rows. checkBlur, in blur.h, checks that and the other
// arguments, and returns false if the image is empty.
//
// A launch can take two more arguments. The third is for extra shared memory, and is 0 here. The
// fourth is the stream, which is the queue of work that the kernel joins. Pass nullptr for the
// default one, which vectorAdd used. The lesson simpleStreams shows why a program makes others.
void blurNaively(const float* in, float* out, int width, int height, const float* weights,
                 int radius, cudaStream_t stream) {
  if (!checkBlur(in, out, width, height, radius)) return;
  const std::size_t side = 2 * radius + 1;
  checkRequirement(samples::areDisjoint(out, std::size_t(width) * height, weights, side * side),
                   "an output that does not overlap the weights");
  const dim3 grid = gridFor(width, height, kBlockWidth, kBlockHeight);
  const dim3 block(kBlockWidth, kBlockHeight);
  naiveKernel<<<grid, block, 0, stream>>>(in, out, width, height, weights, radius);
  getLastCudaError("naiveKernel");
}

// ---- Step 2: the weights in constant memory ----

// Constant memory is a small memory that the host fills, and that kernels can only read. Each SM
// has a separate cache for it, which gives one value to all the lanes of a warp at once. That suits
// the weights, because all lanes need the same one at the same time. Lanes that read different
// addresses would be served one after another.
//
// A kernel's arguments are in constant memory, and may take up to 4 KiB. So from here on, the host
// fills in a Window, which is a struct of the radius and the weights, and passes it by value. Each
// launch then has its own copy of the weights. (A variable that is declared __constant__ is there
// too, but all launches would share it.)
__global__ void constantKernel(const float* in, float* out, int width, int height, Window window) {
  const int radius = window.radius;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int side = 2 * radius + 1;
  float sum = 0;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const float pixel = pixelAt(in, width, height, x - radius + column, y - radius + row);
      sum += window.weights[row * side + column] * pixel;
    }
  }
  out[std::size_t(y) * width + x] = sum;
}

void blurWithConstantWeights(const float* in, float* out, int width, int height,
                             const Window& window, cudaStream_t stream) {
  if (!checkBlur(in, out, width, height, window.radius)) return;
  const dim3 grid = gridFor(width, height, kBlockWidth, kBlockHeight);
  const dim3 block(kBlockWidth, kBlockHeight);
  constantKernel<<<grid, block, 0, stream>>>(in, out, width, height, window);
  getLastCudaError("constantKernel");
}

// ---- Step 3: the block's pixels in shared memory ----

// A block needs the pixels of its tile, and a border of `radius` pixels around them, which is
// called the halo. Its threads load all of these once, and then compute from shared memory.
__global__ void tiledKernel(const float* in, float* out, int width, int height, Window window) {
  // __shared__ puts an array in shared memory, which is in the SM. There is one array for each
  // block, not for each thread. It starts with no defined values, and lasts until the block ends.
  // Its size must be a constant, so it has room for the largest halo.
  __shared__ float tile[kBlockHeight + 2 * kLargestRadius][kBlockWidth + 2 * kLargestRadius];
  const int radius = window.radius;
  const int left = blockIdx.x * kBlockWidth, top = blockIdx.y * kBlockHeight;
  // (left, top) is the tile's first pixel. The array starts `radius` pixels to the left of that and
  // above it. With the halo there are more pixels than threads, so some threads load several.
  for (int row = threadIdx.y; row < kBlockHeight + 2 * radius; row += kBlockHeight) {
    for (int column = threadIdx.x; column < kBlockWidth + 2 * radius; column += kBlockWidth) {
      tile[row][column] = pixelAt(in, width, height, left - radius + column, top - radius + row);
    }
  }
  // This is a barrier: no thread of the block continues until all of them have reached it. Without
  // it, a warp could read a part of the tile that another warp has not stored yet.
  __syncthreads();

  // A thread outside the image has no output to compute. It could not return any earlier, because
  // it had to load its part of the array for the other threads.
  const int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x >= width || y >= height) return;
  const int side = 2 * radius + 1;
  float sum = 0;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      sum += window.weights[row * side + column] * tile[threadIdx.y + row][threadIdx.x + column];
    }
  }
  out[std::size_t(y) * width + x] = sum;
}

void blurInTiles(const float* in, float* out, int width, int height, const Window& window,
                 cudaStream_t stream) {
  if (!checkBlur(in, out, width, height, window.radius)) return;
  const dim3 grid = gridFor(width, height, kBlockWidth, kBlockHeight);
  const dim3 block(kBlockWidth, kBlockHeight);
  tiledKernel<<<grid, block, 0, stream>>>(in, out, width, height, window);
  getLastCudaError("tiledKernel");
}

// ---- Step 4: several outputs for each thread ----

// Step 3 still reads shared memory once for each multiply-add (sum += weight * pixel), and those
// reads take longer than the arithmetic. Here a thread computes 16 outputs, one below the other.
// Giving a thread several outputs is called thread coarsening. Their windows overlap, so a pixel
// that the thread has read into a register serves several of them. With a radius of 3, the 16
// windows together cover 16 + 6 = 22 rows, so the thread reads 22 x 7 pixels instead of 16 x 49.
constexpr int kOutputs = 16, kTileWidth = 128, kThreadRows = 2;  // A block has 128 x 2 threads.
constexpr int kTileHeight = kThreadRows * kOutputs, kThreads = kThreadRows * kTileWidth;

// The kernel's small arrays, `sums` and `pixels`, can stay in registers only if the compiler knows
// every index into them. So the radius is now a template parameter, which fixes the length of each
// loop, and #pragma unroll tells the compiler to unroll a loop: to replace it with one copy of its
// body for each iteration.
//
// __launch_bounds__ tells the compiler that a block has at most kThreads threads, and that an SM's
// 65,536 registers should be enough for 4 blocks. So each thread may use 65,536 / (4 x 256) = 64.
// With that many, the loop that fills the tile can start many loads before it waits for the first.
template <int kRadius>
__global__ void __launch_bounds__(kThreads, 4)
    coarseKernel(const float* in, float* out, int width, int height, Window window) {
  constexpr int kSide = 2 * kRadius + 1;
  constexpr int kRows = kTileHeight + 2 * kRadius, kColumns = kTileWidth + 2 * kRadius;
  static_assert(kRows % kThreadRows == 0, "every row of threads loads equally many rows");
  __shared__ float tile[kRows][kColumns];
  const int left = blockIdx.x * kTileWidth, top = blockIdx.y * kTileHeight;
  for (int column = threadIdx.x; column < kColumns; column += kTileWidth) {
#pragma unroll
    for (int pass = 0; pass < kRows / kThreadRows; ++pass) {
      const int row = pass * kThreadRows + threadIdx.y;
      tile[row][column] = pixelAt(in, width, height, left - kRadius + column, top - kRadius + row);
    }
  }
  __syncthreads();

  const int firstRow = threadIdx.y * kOutputs;  // Of this thread's outputs, within the tile.
  float sums[kOutputs] = {};
#pragma unroll
  for (int column = 0; column < kSide; ++column) {
    float pixels[kOutputs + 2 * kRadius];  // One column of all 16 windows.
#pragma unroll
    for (int i = 0; i < kOutputs + 2 * kRadius; ++i) {
      pixels[i] = tile[firstRow + i][threadIdx.x + column];
    }
#pragma unroll
    for (int row = 0; row < kSide; ++row) {
      const float weight = window.weights[row * kSide + column];
#pragma unroll
      for (int i = 0; i < kOutputs; ++i) sums[i] += weight * pixels[i + row];
    }
  }

  const int x = left + threadIdx.x, y = top + firstRow;
  if (x >= width || y >= height) return;
  float* target = out + std::size_t(y) * width + x;
#pragma unroll
  for (int i = 0; i < kOutputs; ++i) {
    *target = sums[i];
    if (y + i == height - 1) return;  // That was the image's last row.
    target += width;
  }
}

void blurInLargeTiles(const float* in, float* out, int width, int height, const Window& window,
                      cudaStream_t stream) {
  if (!checkBlur(in, out, width, height, window.radius)) return;
  // The compiler makes one kernel for each radius, and the call chooses among them.
  using Kernel = void (*)(const float*, float*, int, int, Window);
  const Kernel kernels[kLargestRadius] = {coarseKernel<1>, coarseKernel<2>, coarseKernel<3>,
                                          coarseKernel<4>, coarseKernel<5>, coarseKernel<6>,
                                          coarseKernel<7>};
  const dim3 grid = gridFor(width, height, kTileWidth, kTileHeight);
  const dim3 block(kTileWidth, kThreadRows);
  kernels[window.radius - 1]<<<grid, block, 0, stream>>>(in, out, width, height, window);
  getLastCudaError("coarseKernel");
}

// ---- Checking and timing ----

#include "helper_bench.h"
#include "last_step.h"
#include "picture.h"

using namespace samples;

// An image and its weights on the GPU, and the five steps that blur it.
struct Blur {
  Blur(const Image& image, const Image& window)
      : count(image.pixels.size()),
        in(DeviceArray<float>::copyOf(image.pixels)),
        out(count),
        weights(DeviceArray<float>::copyOf(window.pixels)),
        expected(blurOnHost(image, window)) {
    // All n terms are positive, so in any order their sum is rounded by at most about
    // n * FLT_EPSILON / 2 of its value. The reference adds one more rounding.
    const Tolerance tolerance(window.pixels.size() * FLT_EPSILON);
    auto pixel = [this](std::size_t i) { return expected.pixels[i]; };
    const Output blurred = deviceOutput(out.get(), count, pixel, tolerance);
    problem = Problem{{2 * count * sizeof(float)}, {blurred}}.in(stream);
    Window byValue{window.width / 2, {}};
    std::copy(window.pixels.begin(), window.pixels.end(), byValue.weights);
    auto naively = [this, radius = byValue.radius] {
      blurNaively(in, out, expected.width, expected.height, weights, radius, stream);
    };
    auto calling = [&](auto* blur) {
      return [this, blur, byValue] {
        blur(in, out, expected.width, expected.height, byValue, stream);
      };
    };
    steps = {step(1, "naive", "one thread for each pixel", naively),
             step(2, "constant", "weights in constant memory", calling(blurWithConstantWeights)),
             step(3, "tiled", "a shared tile with its halo", calling(blurInTiles)),
             step(4, "coarsened", "16 outputs per thread", calling(blurInLargeTiles)),
             lastStep(in, out, image.width, image.height, byValue, stream)};
  }
  Blur(const Blur&) = delete;  // The steps refer to this object.

  const std::size_t count;
  const DeviceArray<float> in, out, weights;
  const Image expected;
  const Stream stream;
  Problem problem;
  std::vector<Form> steps;
};

static void blurPicture(Bench& bench, int width, int height, int radius, const std::string& file) {
  const std::size_t bytes = std::size_t(width) * height * sizeof(float);
  requireMemory((file.empty() ? 2 : 5) * bytes, 2 * bytes);
  const Image picture = drawPicture(width, height, bench.options.seed);
  const Blur blur(picture, gaussianWeights(radius));
  bench.section("Blur " + formatShape(width, height) + " pixels with " +
                formatShape(2 * radius + 1, 2 * radius + 1) + " weights");
  std::vector<Form> forms = blur.steps;
  auto pixel = [&](std::size_t i) { return picture.pixels[i]; };
  forms.push_back(
      copyLimit(blur.problem, blur.out.get(), blur.in.get(), blur.count, pixel, "copy the image"));
  const Timings timed = bench.compare(blur.problem, forms);
  if (file.empty()) return;

  // The copy has overwritten the blurred picture, so the last step that was right runs once more.
  auto wasRight = [&](const Form& form) { return timed[form.name].wasTimed(); };
  const auto last = std::find_if(blur.steps.rbegin(), blur.steps.rend(), wasRight);
  if (last == blur.steps.rend()) fail(file + " was not written: no step blurred the picture");
  last->run();
  checkCudaErrors(cudaStreamSynchronize(blur.stream));
  Image blurred(width, height);
  blurred.pixels = copiedToHost(blur.out.get(), blur.count);
  const std::string error = writeFile(file, sideBySideAsPgm(picture, blurred));
  if (!error.empty()) fail(error);
  bench.note("Wrote the picture, before and after " + last->name + ", to " + file + ".");
}

// The picture's weights are symmetric, so they would hide a window that is mirrored or transposed.
// Here all pixels and all weights are random, and the image is wide and tall by turns.
static void checkEachRadius(Bench& bench) {
  const std::uint64_t seed = bench.options.seed;
  for (int radius = 1; radius <= kLargestRadius; ++radius) {
    const int side = 2 * radius + 1;
    const Image image = radius % 2 == 1 ? noise(277, 139, seed, 1) : noise(139, 277, seed, 1);
    const Blur blur(image, noise(side, side, seed, 1 + radius));
    bench.verifyAll(blur.steps, blur.problem.named("_r" + std::to_string(radius)));
  }
  const Blur flat(noise(301, 19, seed, 1), noise(7, 7, seed, 4));  // Step 5 gives it lower tiles.
  bench.verifyAll(flat.steps, flat.problem.named("_flat"));
}

int main(int argc, char** argv) {
  Options options("imageBlur", "How do you blur an image on the GPU?",
                  {"Width in pixels", 6007, 16384, kLargestWidth});
  int height = 0, radius = 3;
  std::string file;
  options.addInteger("height", "Height in pixels, or 0 for three quarters of the width", height, 0,
                     kLargestHeight);
  options.addInteger("radius", "Pixels that the blur reaches in each direction", radius, 1,
                     kLargestRadius);
  options.addFile("output", "Write the picture, before and after, as a PGM image", file);
  options.parseOrExit(argc, argv);

  Bench bench(options);
  const auto width = static_cast<int>(options.size);
  if (height == 0) height = std::min(width - width / 4, kLargestHeight);
  blurPicture(bench, width, height, radius, file);
  checkEachRadius(bench);
  return bench.finish();
}
