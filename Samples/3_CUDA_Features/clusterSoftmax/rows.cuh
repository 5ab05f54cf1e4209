// Rows of floats, read and written four at a time. Every step uses these, so that the steps differ
// only in how often they read a row.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstddef>

struct Row {
  const float* __restrict__ scores;
  float* __restrict__ weights;
  int length;

  // A quad is four floats. The last may be short.
  __device__ int quads() const { return (length + 3) / 4; }

  // Beyond its end, a row is masked. Rows whose length is no multiple of 4 do not all start on a
  // 16-byte boundary, so they go a float at a time.
  __device__ float4 load(int quad) const {
    float4 four{-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    const float* first = scores + std::size_t{4} * quad;
    const int left = length - 4 * quad;
    if (length % 4 == 0) {
      if (left > 0) four = *reinterpret_cast<const float4*>(first);
    } else {
      if (left > 0) four.x = first[0];
      if (left > 1) four.y = first[1];
      if (left > 2) four.z = first[2];
      if (left > 3) four.w = first[3];
    }
    return four;
  }

  __device__ void store(int quad, float4 four) const {
    float* first = weights + std::size_t{4} * quad;
    const int left = length - 4 * quad;
    if (length % 4 == 0) {
      if (left > 0) *reinterpret_cast<float4*>(first) = four;
    } else {
      if (left > 0) first[0] = four.x;
      if (left > 1) first[1] = four.y;
      if (left > 2) first[2] = four.z;
      if (left > 3) first[3] = four.w;
    }
  }
};

// `count` rows with no gaps, of up to 2^30 floats. Both arrays start on a 16-byte boundary.
struct Rows {
  const float* scores;
  float* weights;
  int count, length;

  __device__ Row operator[](std::size_t row) const {
    return {scores + row * length, weights + row * length, length};
  }
};
