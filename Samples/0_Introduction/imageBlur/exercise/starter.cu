// Exercise imageBlur: replace each pixel with a weighted sum of the pixels around it.
//
// Both images have `height` rows of `width` floats, one row after another. `weights` has
// side * side floats, where side = 2 * radius + 1 and the radius is 1 to 7. The output at (x, y) is
// the sum, for every row and column below `side`, of
//
//   weights[row * side + column] * (the pixel at x - radius + column, y - radius + row)
//
// For a pixel outside the image, use the nearest one inside it. The weights are not symmetric.
// Every pointer is to device memory. Leave `in` and `weights` as they are.
//
// Images from 1 x 1 to 8,192 x 6,144 are tried: wide and tall ones, and ones that are smaller than
// the window. The largest is timed, with a radius of 3.
//
// Read:  Samples/0_Introduction/imageBlur
// Grade: python3 tools/samples.py grade imageBlur FILE

#include <cuda_runtime.h>

void solve(const float* in, float* out, int width, int height, const float* weights, int radius,
           cudaStream_t stream) {
  // Your launch goes here.
}
