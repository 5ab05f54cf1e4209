// Does a Hillis-Steele scan with one launch per step, going back and forth between out and all of
// scratch.
#include <cuda_runtime.h>
#include <utility>

__global__ void addShifted(const unsigned* from, unsigned* to, size_t count, size_t shift) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i] + (i >= shift ? from[i - shift] : 0u);
}

void solve(const unsigned* in, unsigned* out, size_t count, void* scratch, cudaStream_t stream) {
  size_t bytes = count * sizeof(unsigned);
  unsigned* from = out;
  unsigned* to = (unsigned*)scratch;
  cudaMemcpyAsync(from, in, bytes, cudaMemcpyDeviceToDevice, stream);
  for (size_t shift = 1; shift < count; shift *= 2) {
    addShifted<<<(count + 255) / 256, 256, 0, stream>>>(from, to, count, shift);
    std::swap(from, to);
  }
  if (from != out) cudaMemcpyAsync(out, from, bytes, cudaMemcpyDeviceToDevice, stream);
}
