// What many samples race against: a copy, and a call into CUB. helper_cublas.h has cuBLAS.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "helper_owners.h"
#include "helper_problem.h"

namespace samples {

// The form "copy": the limit of a kernel that memory binds. Element i of `from` is value(i). It
// takes its stream and its suffix from `beside`, the problem of the forms that it races.
template <typename T, typename Value>
Form copyLimit(const Problem& beside, T* to, const T* from, std::size_t count, const Value& value,
               const std::string& label = "copy (read and written)") {
  cudaStream_t stream = beside.timedStream.value_or(cudaStreamLegacy);
  Problem copies = beside.expecting(deviceOutput(to, count, value)).in(stream);
  copies.work = {2 * count * sizeof(T)};
  auto copy = [=] {
    checkCudaErrors(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDeviceToDevice, stream));
  };
  return limit("copy", label, copy).on(copies);
}

// The form "cub". call(scratch, bytes) is made as CUB's calls are: first with no scratch memory,
// when it only says how much it needs. The form owns that memory, and poisons it before each run.
template <typename Call>
Form cubForm(const std::string& label, const Problem& problem, const Call& call) {
  std::size_t needed = 0;
  call(nullptr, needed);
  const auto scratch = std::make_shared<DeviceArray<char>>(needed);
  auto run = [=] {
    std::size_t bytes = needed;
    call(scratch->get(), bytes);
  };
  return library("cub", label, run).on(problem.poisoning(scratch->get(), needed));
}

}  // namespace samples
