// Scans into a Thrust vector on the default stream, copies it to out, and prints the count.
#include <cuda_runtime.h>
#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>

#include <cstdio>

void solve(const unsigned* in, unsigned* out, size_t count, void* scratch, cudaStream_t stream) {
  thrust::device_ptr<const unsigned> first(in);
  thrust::device_vector<unsigned> sums(count);
  thrust::inclusive_scan(first, first + count, sums.begin());
  thrust::copy(sums.begin(), sums.end(), thrust::device_pointer_cast(out));
  cudaDeviceSynchronize();
  printf("scanned %zu numbers... ", count);
}
