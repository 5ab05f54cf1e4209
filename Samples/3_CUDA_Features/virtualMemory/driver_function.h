// Fetches functions of the driver API while the program runs.
//
// A program that is linked with the driver's library, by -lcuda, cannot even start on a machine
// that has no driver, so it cannot say what is missing. If that does not matter to you, link with
// -lcuda, and delete the FETCH_FROM_DRIVER lines: the calls themselves stay as they are.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime.h>

#include <string>

#include "helper_cuda.h"

// `version` is written as 10020 for CUDA 10.2, and must not be newer than the driver.
inline void* driverFunction(const char* name, [[maybe_unused]] unsigned version) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  checkCudaErrors(
      cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, nullptr));
#else
  // An older toolkit cannot ask for a version, and gets the function as it was in that toolkit.
  // None of the functions that we fetch had changed by then.
  checkCudaErrors(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr));
#endif
  if (function == nullptr) samples::fail(std::string("the driver has no ") + name);
  return function;
}

// Declares a function pointer with the function's own name, so that calls look as usual. It is
// static, so the function is fetched only once. A later CUDA may give a function other parameters,
// so the driver keeps every version, and cudaTypedefs.h has a type for each. `version` chooses both
// the function and its type, so they cannot disagree.
#define FETCH_FROM_DRIVER(name, version) \
  static const auto name = reinterpret_cast<PFN_##name##_v##version>(driverFunction(#name, version))
