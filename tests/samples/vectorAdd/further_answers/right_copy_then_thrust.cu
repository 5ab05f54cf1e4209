// Copies a into sum, then adds b in place with Thrust on the given stream.
#include <cuda_runtime.h>
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

struct Add {
  __host__ __device__ float operator()(float x, float y) const { return x + y; }
};

void solve(const float* a, const float* b, float* sum, size_t count, cudaStream_t stream) {
  cudaMemcpyAsync(sum, a, count * sizeof(float), cudaMemcpyDeviceToDevice, stream);
  thrust::device_ptr<float> result(sum);
  thrust::device_ptr<const float> other(b);
  thrust::transform(thrust::cuda::par.on(stream), result, result + count, other, result, Add());
}
