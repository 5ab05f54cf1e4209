// Device memory that notices a write outside it, and a write into an input.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "helper_cuda.h"
#include "helper_data.h"
#include "helper_kernels.cuh"
#include "helper_owners.h"

namespace samples {

// Adds the number of equal bytes to findings[0], and lowers findings[1] to the first unequal one.
template <typename Byte>
__global__ void compareBytesKernel(const Byte* left, const Byte* right, std::size_t count,
                                   unsigned long long* findings) {
  unsigned long long equal = 0, firstUnequal = count;
  for (std::size_t i = threadInGrid(); i < count; i += threadsInGrid()) {
    if (left[i] == right[i]) {
      ++equal;
    } else if (firstUnequal == count) {
      firstUnequal = i;
    }
  }
  if (equal > 0) atomicAdd(&findings[0], equal);
  if (firstUnequal < count) atomicMin(&findings[1], firstUnequal);
}

// An array between two guards. Each is a multiple of 256 bytes long, so the array is aligned as
// cudaMalloc aligns it.
class GuardedArray {
 public:
  GuardedArray(std::string name, std::size_t count, std::size_t elementBytes,
               unsigned char guardByte)
      : name_(std::move(name)),
        bytes_(count * elementBytes),
        elementBytes_(elementBytes),
        guardByte_(guardByte),
        memory_(bytes_ + 2 * kGuardBytes) {
    checkCudaErrors(cudaMemset(memory_, guardByte, bytes_ + 2 * kGuardBytes));
  }

  unsigned char* data() const { return memory_.get() + kGuardBytes; }
  std::size_t bytes() const { return bytes_; }
  void fill(unsigned char byte) const { checkCudaErrors(cudaMemset(data(), byte, bytes_)); }

  // A sentence, or nothing if both guards are whole.
  std::string strayWrite() const {
    auto isChanged = [&](unsigned char byte) { return byte != guardByte_; };
    const auto after = copiedToHost(data() + bytes_, kGuardBytes);
    if (const auto at = std::find_if(after.begin(), after.end(), isChanged); at != after.end()) {
      return "It wrote past the end of " + name_ + ", to " +
             elementAt(bytes_ + (at - after.begin())) + ".";
    }
    const auto before = copiedToHost(memory_.get(), kGuardBytes);
    if (const auto at = std::find_if(before.rbegin(), before.rend(), isChanged);
        at != before.rend()) {
      return "It wrote before the start of " + name_ + ", to " + name_ + "[-" +
             std::to_string((at - before.rbegin()) / elementBytes_ + 1) + "].";
    }
    return {};
  }

 protected:
  std::string elementAt(std::size_t byte) const {
    return name_ + "[" + std::to_string(byte / elementBytes_) + "]";
  }

 private:
  static constexpr std::size_t kGuardBytes = std::size_t{64} << 10;

  std::string name_;
  std::size_t bytes_, elementBytes_;
  unsigned char guardByte_;
  DeviceArray<unsigned char> memory_;
};

// Its guards are NaNs, so a float that is read from them spoils the result.
class GuardedInput : public GuardedArray {
 public:
  GuardedInput(std::string name, std::size_t count, std::size_t elementBytes)
      : GuardedArray(std::move(name), count, elementBytes, kPoisonByte),
        original_(bytes()),
        findings_(2) {}

  void remember() const {
    checkCudaErrors(cudaMemcpy(original_, data(), bytes(), cudaMemcpyDeviceToDevice));
  }

  // A sentence, or nothing if it holds what was remembered.
  std::string change() const {
    const unsigned long long start[] = {0, bytes()};
    checkCudaErrors(cudaMemcpy(findings_, start, sizeof start, cudaMemcpyHostToDevice));
    compareBytesKernel<unsigned char><<<512, 256>>>(data(), original_, bytes(), findings_);
    getLastCudaError("compareBytesKernel");
    const auto found = copiedToHost(findings_.get(), 2);
    if (found[0] == bytes()) return {};
    return "It changed " + elementAt(found[1]) + ", but an input must be left as it was.";
  }

 private:
  DeviceArray<unsigned char> original_;
  DeviceArray<unsigned long long> findings_;
};

}  // namespace samples
