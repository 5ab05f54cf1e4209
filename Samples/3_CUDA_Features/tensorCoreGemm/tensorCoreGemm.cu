// What does it take to keep the tensor cores fed?
//
// A tensor core multiplies small matrices, for a whole warp at once. WMMA is the way to it that
// works on every GPU that has one. A fragment is a 16 x 16 matrix that is spread over a warp's
// registers, in an order that is not yours to know: you load it, multiply it and store it whole.
//
//                          B: 4 fragments
//                        +----+----+----+----+
//   A: 4 fragments  [ ]  |    |    |    |    |    A warp's 64 x 64 sums are 16 fragments.
//                   [ ]  |    |    |    |    |    For each 16 along k, it loads 8 fragments from
//                   [ ]  |    |    |    |    |    shared memory, and multiplies 16 times.
//                   [ ]  |    |    |    |    |
//                        +----+----+----+----+
//
// The tiles are those of matrixMul. But the arithmetic is now so fast that the threads' own work,
// carrying each number from global memory to shared memory to a register, is what limits it.
//
// The rule: every lane of the warp makes each WMMA call, with the same arguments.
//
// Read on in hopper.cu, where the threads carry nothing.

#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

#include <cstddef>

#include "helper_cuda.h"
#include "product.h"

namespace wmma = nvcuda::wmma;

// ---- Step 1: WMMA ----

constexpr int kTile = 128;  // A block's results are kTile x kTile, a quarter for each warp,
constexpr int kDepth = 32;  // and it goes along k by this much at a time.
constexpr int kThreads = 128;
constexpr int kPitch = kDepth + 8;  // So that 8 rows in a column of a tile lie in different banks.
static_assert(kPitch % 8 == 0, "load_matrix_sync needs a pitch that is a multiple of 16 bytes");

using Tile = half[kTile][kPitch];

// A thread's share of the next tile, on its way to shared memory: 8 halves of each of 4 rows.
struct Share {
  int row = threadIdx.x / 4, depth = threadIdx.x % 4 * 8;
  uint4 pieces[4] = {};

  // Zero outside the matrix, so that a tile may hang over the edge.
  __device__ void load(Product p, const half* matrix, int rows, int top, int start) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const std::size_t own = top + row + 32 * i;
      pieces[i] = {};
      if (own < rows && start + depth < p.k)
        pieces[i] = reinterpret_cast<const uint4&>(matrix[own * p.inputPitch() + start + depth]);
    }
  }

  // A row's last piece can bring padding along. This keeps the first `count` of a word's 2 halves.
  __device__ static unsigned maskOf(int count) { return count > 1 ? ~0U : count > 0 ? 0xFFFF : 0; }

  __device__ void store(Product p, Tile& tile, int start) const {
    const int inside = p.k - (start + depth);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const uint4 piece = pieces[i];
      reinterpret_cast<uint4&>(tile[row + 32 * i][depth]) = {
          piece.x & maskOf(inside), piece.y & maskOf(inside - 2), piece.z & maskOf(inside - 4),
          piece.w & maskOf(inside - 6)};
    }
  }
};

using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

// A fragment can be stored only whole and in its own type, so it leaves through shared memory.
__device__ void write(Product p, const Sums& sums, int top, int left) {
  __shared__ __align__(32) float ofWarps[kThreads / 32][16 * 16];
  float* square = ofWarps[threadIdx.x / 32];
  wmma::store_matrix_sync(square, sums, 16, wmma::mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x % 32 * 2; i < 16 * 16; i += 64) {
    const int row = top + i / 16, column = left + i % 16;
    if (row < p.m && column < p.n) {
      reinterpret_cast<half2&>(p.c[std::size_t(row) * p.outputPitch() + column]) =
          __floats2half2_rn(square[i], square[i + 1]);
    }
  }
  __syncwarp();  // Before the next fragment overwrites it.
}

__global__ void __launch_bounds__(kThreads) wmmaKernel(Product p) {
  __shared__ __align__(32) Tile tileA, tileB;  // A fragment must start on a 32-byte boundary.
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  const int warpTop = threadIdx.x / 64 * 64, warpLeft = threadIdx.x / 32 % 2 * 64;

  Sums sums[4][4];
#pragma unroll
  for (int i = 0; i < 16; ++i) wmma::fill_fragment(sums[i / 4][i % 4], 0);

  Share nextA, nextB;
  nextA.load(p, p.a, p.m, top, 0);
  nextB.load(p, p.b, p.n, left, 0);
  for (int start = 0; start < p.k; start += kDepth) {
    nextA.store(p, tileA, start);
    nextB.store(p, tileB, start);
    __syncthreads();
    nextA.load(p, p.a, p.m, top, start + kDepth);  // These are in flight while the warp multiplies.
    nextB.load(p, p.b, p.n, left, start + kDepth);
#pragma unroll
    for (int depth = 0; depth < kDepth; depth += 16) {
      // A row of B is a column of its transpose.
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[4];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        wmma::load_matrix_sync(a[i], &tileA[warpTop + 16 * i][depth], kPitch);
        wmma::load_matrix_sync(b[i], &tileB[warpLeft + 16 * i][depth], kPitch);
      }
#pragma unroll
      for (int i = 0; i < 16; ++i)
        wmma::mma_sync(sums[i / 4][i % 4], a[i / 4], b[i % 4], sums[i / 4][i % 4]);
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 16; ++i)
    write(p, sums[i / 4][i % 4], top + warpTop + i / 4 * 16, left + warpLeft + i % 4 * 16);
}

void multiplyWithWmma(Product p, cudaStream_t stream) {
  const dim3 tiles((p.n + kTile - 1) / kTile, (p.m + kTile - 1) / kTile);
  wmmaKernel<<<tiles, kThreads, 0, stream>>>(p);
  getLastCudaError("wmmaKernel");
}

// ---- Checking and timing ----

#include <cublas_v2.h>

#include <string>

#include "helper_bench.h"
#include "other_lesson.h"
#include "problem.cuh"

using namespace samples;

// cuBLAS is column-major, so it is asked for the transpose of C, which is B * transpose(A).
static void multiplyWithCublas(cublasHandle_t handle, Product p) {
  const float one = 1, zero = 0;
  checkCudaErrors(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, p.n, p.m, p.k, &one, p.b,
                               CUDA_R_16F, p.inputPitch(), p.a, CUDA_R_16F, p.inputPitch(), &zero,
                               p.c, CUDA_R_16F, p.outputPitch(), CUBLAS_COMPUTE_32F,
                               CUBLAS_GEMM_DEFAULT));
}

static void compareForms(Bench& bench, int m, int n, int k, const std::string& suffix) {
  Matrices data(bench, m, n, k, suffix);
  const Product product = data.product();
  cublasHandle_t handle = nullptr;
  checkCudaErrors(cublasCreate(&handle));
  checkCudaErrors(cublasSetStream(handle, data.stream));
  // Otherwise it may split k and add the parts as halves, which is another problem than ours.
  checkCudaErrors(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));

  auto byWmma = [&] { multiplyWithWmma(product, data.stream); };
  const bool onHopper = hasHopperSteps(bench.device);
  const Problem exact = data.ofIntegers();
  bench.verify("wmma", exact, byWmma);
  if (onHopper) verifyHopperSteps(bench, product, exact);

  const Problem problem = data.ofFractions();
  const Form first{"wmma", "WMMA, fed by the threads", problem, byWmma};
  const Form library{"cublas", "library: cublasGemmEx", problem,
                     [&] { multiplyWithCublas(handle, product); }};
  if (onHopper) {
    compareHopperSteps(bench, product, first, library);
  } else {
    const auto [ours, cublas] = bench.timeInTurn({first, library});
    bench.ratio(ours, cublas);
    bench.note(
        "Left out: wgmma, ring, persistent and tuned. They need a GPU of compute capability "
        "9.0, and a build for sm_90a with CUDA 12.5 or newer.");
  }
  if (n % 8 != 0 || k % 8 != 0) {
    bench.note("This is no fair race: cuBLAS's fastest kernels need n and k to be multiples of 8.");
  }
  checkCudaErrors(cublasDestroy(handle));
}

int main(int argc, char** argv) {
  constexpr int kLongestSide = 1 << 20;
  // The plain size is no multiple of a tile, and gives an H100's persistent blocks two tiles each.
  Options options("tensorCoreGemm", "What does it take to keep the tensor cores fed?",
                  {"Each side of the matrices", 2752, 4096, kLongestSide});
  int m = 0, n = 0, k = 0;
  options.addInteger("m", "Rows of A and C, or 0 for --size", m, 0, kLongestSide);
  options.addInteger("n", "Rows of B and columns of C, or 0 for --size", n, 0, kLongestSide);
  options.addInteger("k", "Columns of A and B, or 0 for --size", k, 0, kLongestSide);
  options.parseOrExit(argc, argv);
  auto orSize = [&](int side) { return side != 0 ? side : static_cast<int>(options.size); };

  Bench bench(options);
  compareForms(bench, orSize(m), orSize(n), orSize(k), "");
  if (options.benchmark && !options.given("size") && m + n + k == 0) {
    compareForms(bench, 8192, 8192, 8192, "_large");
    compareForms(bench, 4104, 4104, 4104, "_ragged");  // 8 more than whole tiles.
    compareForms(bench, 64, 8192, 8192, "_thin");
  }
  return bench.finish();
}
