// Error checking and device selection. This header stands alone: copy it into any C++17 project.
//
//   int device = findCudaDevice(argc, argv);
//   checkCudaErrors(cudaMalloc(&data, bytes));  // also takes driver and library calls
//   kernel<<<blocks, threads>>>(data);
//   getLastCudaError("kernel");

// A guard, because #pragma once would not notice two copies of this file in one program.
#ifndef CUDA_SAMPLES_HELPER_CUDA_H
#define CUDA_SAMPLES_HELPER_CUDA_H

#include <cuda_runtime.h>

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2  // This machine cannot run the program. Test runners show a skip.
#endif

#define checkCudaErrors(call) ::samples::checkStatus((call), #call, __FILE__, __LINE__)

// A launch returns nothing, so its error has to be fetched. `what` names the kernel.
#define getLastCudaError(what) ::samples::checkLaunch(cudaGetLastError(), what, __FILE__, __LINE__)

// For what a function needs of its caller. Unlike assert, it stays in a release build.
#define checkRequirement(condition, need) \
  ((condition) ? void() : ::samples::fail(std::string(__func__) + " needs " + (need)))

// Fetches a function of the driver API while the program runs. A program that links the driver's
// library, with -lcuda, cannot even start on a machine that has no driver, so it cannot say what is
// missing. If that does not matter to you, link with -lcuda and delete the lines that use this.
//
// It declares a function pointer with the function's own name, so that calls look as usual. The
// pointer is static, so the function is fetched only once. A later CUDA may give a function other
// parameters, so the driver keeps every version, and <cudaTypedefs.h>, which you must include, has
// a type for each. `version` chooses both the function and its type, so they cannot disagree.
#define FETCH_FROM_DRIVER(name, version) \
  static const auto name =               \
      reinterpret_cast<PFN_##name##_v##version>(::samples::fetchFromDriver(#name, version))

namespace samples {

constexpr int kExitUsage = 64;  // Not the customary 2, or a typing mistake would pass as a skip.

// On, unless the variable is unset or empty, or says 0, false, no or off in any case.
inline bool strictByEnvironment() {
  const char* variable = std::getenv("CUDA_SAMPLES_STRICT");
  std::string value = variable == nullptr ? "" : variable;
  for (char& letter : value) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return !(value.empty() || value == "0" || value == "false" || value == "no" || value == "off");
}

inline int printVerdict(int code, const std::string& reason) {
  const bool waived = code == EXIT_WAIVED && !strictByEnvironment();
  std::printf("%s: %s\n", waived ? "WAIVED" : "FAILED", reason.c_str());
  return waived ? EXIT_WAIVED : EXIT_FAILURE;
}

// Announces an early end and returns the exit code. A program may put its own in this place.
inline int (*announceStop)(int code, const std::string& reason) = printVerdict;

// Safe from any thread. The lock is never released, so the first caller alone is heard, and
// quick_exit runs no destructors, which would tear CUDA down under the threads still using it.
[[noreturn]] inline void stop(int code, const std::string& reason) {
  static std::mutex firstCaller;
  firstCaller.lock();
  code = announceStop(code, reason);
  std::fflush(nullptr);
  std::quick_exit(code);
}

[[noreturn]] inline void fail(const std::string& reason) { stop(EXIT_FAILURE, reason); }
[[noreturn]] inline void waive(const std::string& reason) { stop(EXIT_WAIVED, reason); }

// Whether each address is a multiple of `bytes`. Those from cudaMalloc are multiples of 256.
template <typename... Elements>
bool areAlignedTo(std::size_t bytes, const Elements*... pointers) {
  return ((reinterpret_cast<std::uintptr_t>(pointers) % bytes == 0) && ...);
}

// Whether two arrays have no byte in common. The counts are of elements.
template <typename A, typename B>
bool areDisjoint(const A* a, std::size_t countOfA, const B* b, std::size_t countOfB) {
  const auto startOfA = reinterpret_cast<std::uintptr_t>(a);
  const auto startOfB = reinterpret_cast<std::uintptr_t>(b);
  return countOfA == 0 || countOfB == 0 || startOfA + countOfA * sizeof(A) <= startOfB ||
         startOfB + countOfB * sizeof(B) <= startOfA;
}

// As nvcc spells it: 75 for compute capability 7.5. It is 0 if the device does not answer.
inline int computeCapabilityOf(int device) {
  int major = 0;
  int minor = 0;
  (void)cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  (void)cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  return 10 * major + minor;
}

inline std::string describeCapability(int capability) {
  return std::to_string(capability / 10) + "." + std::to_string(capability % 10);
}

// Empty, unless this toolkit has dropped such GPUs, so that no rebuild with it can help.
inline std::string whyToolkitIsTooNew(int capability) {
  if (CUDART_VERSION < 13000 || capability == 0 || capability >= 75) return "";
  return "this card needs CUDA 12, because CUDA 13 cannot build for compute capability " +
         describeCapability(capability);
}

inline bool meansNoCodeForThisGpu(cudaError_t error) {
  return error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction ||
         error == cudaErrorUnsupportedPtxVersion || error == cudaErrorJitCompilerNotFound ||
         error == cudaErrorJitCompilationDisabled;
}

// Too many threads, blocks, registers or bytes of shared memory. Other kernels can still run.
inline bool meansRefusedLaunch(cudaError_t error) {
  return error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue ||
         error == cudaErrorLaunchOutOfResources;
}

inline std::string describeStatus(cudaError_t error) {
  std::string text = std::string(cudaGetErrorName(error)) + " (" + cudaGetErrorString(error) + ")";
  if (!meansNoCodeForThisGpu(error)) return text;
  int device = 0;
  (void)cudaGetDevice(&device);
  const std::string tooNew = whyToolkitIsTooNew(computeCapabilityOf(device));
  if (!tooNew.empty()) return text + "; " + tooNew;
  return text +
         "; this binary has no code that this GPU can load, so rebuild it with: cmake -S . "
         "-B build -DCMAKE_CUDA_ARCHITECTURES=native && cmake --build build";
}

// Each library numbers its errors in its own way, so only the library that a status belongs to may
// name it. Each overload exists just for the type that its library's function takes, so a program
// needs the headers and libraries of no statuses but those that it passes.
namespace status_names {

inline const char* ask(...) { return nullptr; }  // cuFFT, cuRAND, cuSOLVER, NPP, nvJPEG, integers

#define SAMPLES_ASK_WITH(function)                        \
  template <typename Status>                              \
  auto ask(Status status) -> decltype(function(status)) { \
    return function(status);                              \
  }
SAMPLES_ASK_WITH(cublasGetStatusName)
SAMPLES_ASK_WITH(cufileop_status_error)
SAMPLES_ASK_WITH(cusparseGetErrorName)
SAMPLES_ASK_WITH(nvFatbinGetErrorString)
SAMPLES_ASK_WITH(nvmlErrorString)
SAMPLES_ASK_WITH(nvrtcGetErrorString)
SAMPLES_ASK_WITH(nvvmGetErrorString)
#undef SAMPLES_ASK_WITH

template <typename Result>
using NameIfValid = std::enable_if_t<std::is_enum_v<Result>, const char*>;

template <typename Status>
auto ask(Status status) -> NameIfValid<decltype(cuptiGetResultString(status, nullptr))> {
  const char* name = nullptr;
  return cuptiGetResultString(status, &name) == Status{} ? name : nullptr;
}

// A CUresult. The runtime fetches the driver's function, so that no program has to link libcuda.
template <typename Status>
auto ask(Status status) -> NameIfValid<decltype(cuGetErrorName(status, nullptr))> {
  void* function = nullptr;
#if CUDART_VERSION >= 13000
  cudaGetDriverEntryPointByVersion("cuGetErrorName", &function, 12000, cudaEnableDefault, nullptr);
#else
  cudaGetDriverEntryPoint("cuGetErrorName", &function, cudaEnableDefault, nullptr);
#endif
  if (function == nullptr) return nullptr;
  const auto getName = reinterpret_cast<Status (*)(Status, const char**)>(function);
  const char* name = nullptr;
  return getName(status, &name) == Status{} ? name : nullptr;
}

template <typename Type>
const char* signature() {
#ifdef _MSC_VER
  return __FUNCSIG__;
#else
  return __PRETTY_FUNCTION__;
#endif
}

// Cut from a signature, in which a known type shows how much stands before and after the name.
// typeid would give a mangled name, and none in a program that is built without RTTI.
template <typename Type>
std::string typeName() {
  const std::string_view known = "double";
  const std::string_view model = signature<double>();
  const std::string_view text = signature<Type>();
  return std::string(text.substr(model.rfind(known), text.size() + known.size() - model.size()));
}

}  // namespace status_names

// The library's own name for the status, or else its number and type.
template <typename Status,
          typename = std::enable_if_t<std::is_enum_v<Status> || std::is_integral_v<Status>>>
std::string describeStatus(Status status) {
  if (const char* name = status_names::ask(status)) return name;
  return "status " + std::to_string(static_cast<long long>(status)) + " of type " +
         status_names::typeName<Status>();
}

// For whatever else converts to a number.
inline std::string describeStatus(int status) { return describeStatus<int>(status); }

inline std::string describeCall(const char* call, std::string_view file, int line) {
  const std::string name(file.substr(file.find_last_of("/\\") + 1));
  return std::string(call) + " at " + name + ":" + std::to_string(line);
}

template <typename Status>
void checkStatus(Status status, const char* call, std::string_view file, int line) {
  if (status == Status{}) return;  // Success is 0 in every CUDA library.
  fail(describeCall(call, file, line) + ": " + describeStatus(status));
}

// While this points to a string, the first launch that this thread is refused is described there,
// and the program goes on. The harness uses that to reach the forms after a wrong one.
inline thread_local std::string* firstRefusedLaunch = nullptr;

inline void checkLaunch(cudaError_t status, const char* kernel, std::string_view file, int line) {
  if (status == cudaSuccess) return;
  const std::string reason = describeCall(kernel, file, line) + ": " + describeStatus(status);
  if (firstRefusedLaunch != nullptr && meansRefusedLaunch(status)) {
    if (firstRefusedLaunch->empty()) *firstRefusedLaunch = reason;
    return;
  }
  if (meansNoCodeForThisGpu(status)) fail(reason);
  fail(reason +
       "; this can also be the error of an earlier call, even one that the program handled, "
       "because CUDA keeps it until cudaGetLastError is called");
}

// `version` is written as 10020 for CUDA 10.2, and must not be newer than the driver.
inline void* fetchFromDriver(const char* name, [[maybe_unused]] unsigned version) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  checkCudaErrors(
      cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, nullptr));
#else
  // An older toolkit cannot ask for a version, and gets the function as it was in that toolkit.
  // None of the functions that the samples fetch had changed by then.
  checkCudaErrors(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr));
#endif
  if (function == nullptr) fail(std::string("the driver has no ") + name);
  return function;
}

inline std::string describeVersion(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

// At least 1. Waives where there is no GPU; fails where the driver is unusable. Makes no context.
inline int countDevices() {
  int driverVersion = 0;
  checkCudaErrors(cudaDriverGetVersion(&driverVersion));
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  // A missing driver and an old one give the same error. Only the version tells them apart.
  if (status == cudaErrorStubLibrary ||
      (status == cudaErrorInsufficientDriver && driverVersion == 0)) {
    waive("no NVIDIA driver is installed");
  }
  if (status == cudaErrorInsufficientDriver) {
    fail("the driver is too old: it supports CUDA " + describeVersion(driverVersion) +
         " and this binary needs CUDA " + describeVersion(CUDART_VERSION));
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    waive("the driver finds no CUDA device");
  }
  checkStatus(status, "cudaGetDeviceCount", __FILE__, __LINE__);
  return count;
}

inline void requireDevice(int device) {
  const int count = countDevices();
  if (device < 0 || device >= count) {
    fail("device " + std::to_string(device) + " does not exist: the last one is device " +
         std::to_string(count - 1));
  }
}

// Makes `device` current, and with that its context.
inline void selectDevice(int device) {
  requireDevice(device);
  checkCudaErrors(cudaSetDevice(device));
}

inline int deviceAttribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  checkCudaErrors(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

inline void requireFeature(cudaDeviceAttr attribute, int device, const std::string& feature) {
  if (deviceAttribute(attribute, device) == 0) waive("this device does not support " + feature);
}

}  // namespace samples

// Selects the device named by --device=N, --device N or -device=N, else device 0, and returns it.
inline int findCudaDevice(int argc, const char* const* argv) {
  int device = 0;
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    const std::string_view name = argument.substr(0, argument.find('='));
    if (name != "--device" && name != "-device") continue;
    std::string_view value;
    if (name.size() < argument.size()) {
      value = argument.substr(name.size() + 1);
    } else if (i + 1 < argc) {
      value = argv[++i];
    }
    const char* end = value.data() + value.size();
    const auto parsed = std::from_chars(value.data(), end, device);
    if (parsed.ec != std::errc() || parsed.ptr != end || device < 0) {
      std::fprintf(stderr, "--device takes a device number, not '%s'\n",
                   std::string(value).c_str());
      std::exit(samples::kExitUsage);
    }
  }
  samples::selectDevice(device);
  return device;
}

#endif  // CUDA_SAMPLES_HELPER_CUDA_H
