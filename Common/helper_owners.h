// Move-only owners for the CUDA resources that are not a sample's lesson. Each converts to its raw
// handle. Releasing is a checked call too, so let owners go out of scope before the verdict.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "helper_cuda.h"

namespace samples {

template <typename Handle, typename Release>
class Owner {
 public:
  Owner(Owner&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owner& operator=(Owner&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owner() {
    if (handle_ != nullptr) Release{}(handle_);
  }

  Handle get() const { return handle_; }
  operator Handle() const { return handle_; }

 protected:
  Owner() = default;
  Handle handle_ = nullptr;
};

struct FreeDevice {
  void operator()(void* data) const { checkCudaErrors(cudaFree(data)); }
};

struct FreePinned {
  void operator()(void* data) const { checkCudaErrors(cudaFreeHost(data)); }
};

struct Destroy {
  void operator()(cudaStream_t stream) const { checkCudaErrors(cudaStreamDestroy(stream)); }
  void operator()(cudaEvent_t event) const { checkCudaErrors(cudaEventDestroy(event)); }
};

template <typename T>
struct DeviceArray : Owner<T*, FreeDevice> {
  explicit DeviceArray(std::size_t count) {
    checkCudaErrors(cudaMalloc(&this->handle_, count * sizeof(T)));
  }

  static DeviceArray copyOf(const std::vector<T>& values) {
    DeviceArray array(values.size());
    checkCudaErrors(cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
    return array;
  }
};

template <typename T>
std::vector<T> copiedToHost(const T* data, std::size_t count) {
  std::vector<T> copy(count);
  checkCudaErrors(cudaMemcpy(copy.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

template <typename T>
struct PinnedArray : Owner<T*, FreePinned> {
  explicit PinnedArray(std::size_t count) {
    checkCudaErrors(cudaMallocHost(&this->handle_, count * sizeof(T)));
  }
};

// Does not wait for the default stream, nor the default stream for it.
struct Stream : Owner<cudaStream_t, Destroy> {
  Stream() { checkCudaErrors(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }
};

// Orders streams. It records no time, which makes it cheaper than a TimingEvent.
struct Event : Owner<cudaEvent_t, Destroy> {
  Event() { checkCudaErrors(cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming)); }
};

struct TimingEvent : Owner<cudaEvent_t, Destroy> {
  TimingEvent() { checkCudaErrors(cudaEventCreate(&handle_)); }
};

}  // namespace samples
