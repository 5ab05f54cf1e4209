// What both lessons compute.
#pragma once

#include <cuda_fp16.h>

// C = A * transpose(B), with sums in float. A is m x k, B is n x k and C is m x n, all row-major,
// so both inputs run along k, as the tensor cores read them.
//
// Every row starts on a 16-byte boundary, which wide loads and TMA both need. So a pitch, the
// halves from one row to the next, is the row's length rounded up to a multiple of 8. Each matrix
// must own rows * pitch halves: the padding of A and B may be read, though it never counts, and
// that of C may be overwritten.
struct Product {
  const half* a;
  const half* b;
  half* c;
  int m, n, k;

  __host__ __device__ int inputPitch() const { return (k + 7) / 8 * 8; }
  __host__ __device__ int outputPitch() const { return (n + 7) / 8 * 8; }
};
