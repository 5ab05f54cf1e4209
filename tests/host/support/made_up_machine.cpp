#include "made_up_machine.h"

#include <algorithm>
#include <cstdio>

MadeUpMachine machine;

// In two steps, because CUDA 12 makes cudaGetDeviceProperties a macro for another name.
#define WRAPPED_NAME(call) __wrap_##call
#define WRAP(call) extern "C" cudaError_t WRAPPED_NAME(call)

WRAP(cudaDriverGetVersion)(int* version) {
  *version = machine.driverVersion;
  return cudaSuccess;
}

WRAP(cudaGetDeviceCount)(int* count) {
  if (machine.startUpError == cudaSuccess) *count = machine.devices;
  return machine.startUpError;
}

WRAP(cudaSetDevice)(int device) {
  machine.currentDevice = device;
  return machine.selectionError;
}

WRAP(cudaGetDevice)(int* device) {
  *device = std::max(machine.currentDevice, 0);
  return cudaSuccess;
}

WRAP(cudaDeviceGetAttribute)(int* value, cudaDeviceAttr attribute, int) {
  *value = attribute == cudaDevAttrIntegrated ? machine.integrated : machine.everyAttribute;
  if (attribute == cudaDevAttrComputeCapabilityMajor) *value = machine.capability / 10;
  if (attribute == cudaDevAttrComputeCapabilityMinor) *value = machine.capability % 10;
  return cudaSuccess;
}

WRAP(cudaGetDeviceProperties)(cudaDeviceProp* properties, int device) {
  std::snprintf(properties->name, sizeof properties->name, "Made-up \"GPU\" %d", device);
  properties->major = machine.capability / 10;
  properties->minor = machine.capability % 10;
  properties->multiProcessorCount = 7;
  properties->totalGlobalMem = 2 * machine.freeBytes;
  return cudaSuccess;
}

static cudaError_t giveDriverFunction(void** function) {
  *function = machine.driverFunction;
  return machine.driverVersion == 0 ? cudaErrorInsufficientDriver : cudaSuccess;
}

#if CUDART_VERSION >= 12050
WRAP(cudaGetDriverEntryPointByVersion)(const char*, void** function, unsigned, unsigned long long,
                                       cudaDriverEntryPointQueryResult*) {
  return giveDriverFunction(function);
}
#endif

#if CUDART_VERSION < 13000
WRAP(cudaGetDriverEntryPoint)(const char*, void** function, unsigned long long,
                              cudaDriverEntryPointQueryResult*) {
  return giveDriverFunction(function);
}
#endif

WRAP(cudaGetLastError)() { return machine.launchError; }

WRAP(cudaMemGetInfo)(std::size_t* freeBytes, std::size_t* totalBytes) {
  *freeBytes = machine.freeBytes;
  *totalBytes = 2 * machine.freeBytes;
  return cudaSuccess;
}
