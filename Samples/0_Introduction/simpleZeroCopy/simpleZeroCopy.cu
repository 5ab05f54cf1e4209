// When should a kernel read host memory in place?
//
// Pinned host memory can be mapped into the GPU's address space. A kernel's loads and stores then
// cross the link (PCIe or NVLink) as it issues them, and nothing is copied first.
//
//   copying    |--- copy in ---|kernel|- copy out -|
//   in place   |--- loads -----|
//              |--- stores ----|                        the link carries both directions at once
//
// The rule: read in place what you touch once, or only in part. Copy what you will read again,
// because every read of host memory pays for the link again.

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <new>
#include <string>

#include "copying.h"
#include "helper_cuda.h"
#include "helper_grid.cuh"
#include "helper_memory.h"
#include "helper_options.h"
#include "helper_owners.h"
#include "helper_report.h"
#include "helper_timing.h"
#include "workloads.h"

using namespace samples;

constexpr int kThreadsPerBlock = 256;

// The kernels are ordinary: they cannot tell which side of the link a pointer leads to. What
// matters is that neighbouring threads touch neighbouring floats, so that a warp's accesses cross
// as one large packet. That alone fills the link; wider loads gain nothing.
__global__ void add(const float* a, const float* b, float* sum, std::size_t count) {
  const std::size_t i = threadInGrid();
  if (i < count) sum[i] = a[i] + b[i];
}

__global__ void gatherRows(const float* table, const std::size_t* rows, float* gathered,
                           std::size_t count) {
  const std::size_t i = threadInGrid();
  if (i < count) gathered[i] = table[rows[i / kRowLength] * kRowLength + i % kRowLength];
}

void launchAdd(const float* a, const float* b, float* sum, std::size_t count, cudaStream_t stream) {
  add<<<divideRoundingUp(count, kThreadsPerBlock), kThreadsPerBlock, 0, stream>>>(a, b, sum, count);
  getLastCudaError("add");
}

void launchGather(const float* table, const Gather& gather) {
  gatherRows<<<divideRoundingUp(gather.count, kThreadsPerBlock), kThreadsPerBlock>>>(
      table, gather.rowsOnDevice, gather.gathered, gather.count);
  getLastCudaError("gatherRows");
}

namespace {

// One piece of memory under two addresses. They are often equal, but CUDA does not promise it:
// the CPU uses the first, and kernels only ever the second.
struct Mapped {
  float* host = nullptr;
  float* device = nullptr;
};

// Launches kernels on `device` and synchronises, as addInPlace below does. It must return with the
// GPU idle, because the memory is released next.
using Work = std::function<void(Mapped)>;

// Form 1: let CUDA allocate the memory. Pinned pages are ones that the system may not move, so the
// GPU can address them. Pinning is slow and such memory is scarce: do it once, for what you need.
void withAllocatedMemory(std::size_t count, const Work& work) {
  Mapped memory;
  checkCudaErrors(cudaHostAlloc(&memory.host, count * sizeof(float), cudaHostAllocMapped));
  checkCudaErrors(cudaHostGetDevicePointer(&memory.device, memory.host, 0));
  work(memory);
  checkCudaErrors(cudaFreeHost(memory.host));
}

// Form 2: pin ordinary memory, such as a buffer that another library gave you.
void withRegisteredMemory(std::size_t count, const Work& work) {
  // Pinning applies to whole pages, so take whole pages, and share none with another buffer.
  constexpr std::size_t kPage = std::size_t{64} << 10;  // A multiple of the usual page sizes.
  const std::size_t bytes = divideRoundingUp(count * sizeof(float), kPage) * kPage;
  Mapped memory;
  memory.host = static_cast<float*>(operator new(bytes, std::align_val_t{kPage}));

  checkCudaErrors(cudaHostRegister(memory.host, bytes, cudaHostRegisterMapped));
  checkCudaErrors(cudaHostGetDevicePointer(&memory.device, memory.host, 0));
  work(memory);
  checkCudaErrors(cudaHostUnregister(memory.host));  // First, while the pages are still ours.

  operator delete(memory.host, std::align_val_t{kPage});
}

// Every byte crosses once, as it would in a copy, but both directions are busy together.
void addInPlace(Report& report, const std::string& name, const std::string& label, Mapped memory) {
  const Vectors cpuView(memory.host, report.options.size);
  const Vectors gpuView(memory.device, report.options.size);
  Variant variant = additionVariant(report.options, name, label, cpuView);
  variant.run = [&] {
    launchAdd(gpuView.a, gpuView.b, gpuView.sum, gpuView.count);
    // No copy follows that would wait for the kernel. Until this returns, the CPU may neither
    // read the sum nor change the inputs.
    checkCudaErrors(cudaDeviceSynchronize());
  };
  measure(report, variant);
}

// Where it wins by far: only the rows that the kernel asks for cross the link.
void gatherInPlace(Report& report, Mapped table) {
  report.section("Gather 1% of the 512-byte rows of a table into GPU memory");
  const Gather gather(report.options, table.host);
  Variant variant = gather.variant("gather", "kernel reads the rows in place");
  variant.run = [&] {
    launchGather(table.device, gather);
    checkCudaErrors(cudaDeviceSynchronize());
  };
  measure(report, variant);
  compareWithCopying(report, gather);
}

// Where it loses: nothing stays on the GPU, so each pass fetches the whole vector again.
void rereadInPlace(Report& report, Mapped values) {
  report.section("Read one vector " + std::to_string(Reread::kPasses) + " times");
  const Reread reread(report.options, values.host);
  Variant variant = reread.variant("reread", "every pass reads it in place");
  variant.run = [&] {
    reread.launchPasses(values.device);
    checkCudaErrors(cudaDeviceSynchronize());
  };
  measure(report, variant);
  compareWithCopying(report, reread);
}

void addInEachForm(Report& report, bool allocated, bool registered) {
  report.section("Add two vectors that start and end on the host (GB/s counts inputs only)");
  const std::size_t count = Vectors::blockLength(report.options.size);
  if (allocated) {
    withAllocatedMemory(count, [&](Mapped memory) {
      addInPlace(report, "mapped", "in place, cudaHostAlloc", memory);
    });
  }
  if (registered) {
    withRegisteredMemory(count, [&](Mapped memory) {
      addInPlace(report, "registered", "in place, cudaHostRegister", memory);
    });
  } else {
    report.note("Left out: registered, because this device does not support host registration.");
  }
  compareAddWithCopying(report, allocated ? "mapped" : "registered");
}

// Current drivers imply this flag. Older ones need it after cudaSetDevice, before any allocation.
void enableMapping(int device) {
  requireFeature(cudaDevAttrCanMapHostMemory, device, "mapped host memory");
  checkCudaErrors(cudaSetDeviceFlags(cudaDeviceMapHost));
}

}  // namespace

int main(int argc, char** argv) {
  Options options("simpleZeroCopy", "When should a kernel read host memory in place?",
                  {"Floats in each vector and in the table", 10'000'019, std::size_t{1} << 26});
  bool registeredOnly = false;
  options.addFlag("use_generic_memory", "Pin ordinary memory only, and leave out cudaHostAlloc",
                  registeredOnly);
  options.parseOrExit(argc, argv);

  Report report(options);
  const int device = report.openDevice();
  enableMapping(device);
  const bool canRegister = deviceAttribute(cudaDevAttrHostRegisterSupported, device) != 0;
  if (registeredOnly && !canRegister) waive("this device does not support host registration");
  requireDeviceMemory(Vectors::blockLength(options.size) * sizeof(float));
  requireHostMemory(Vectors::blockLength(options.size) * sizeof(float));

  addInEachForm(report, !registeredOnly, canRegister);
  const auto withMemory = registeredOnly ? withRegisteredMemory : withAllocatedMemory;
  withMemory(Gather::tableLength(options.size), [&](Mapped memory) {
    gatherInPlace(report, memory);
    rereadInPlace(report, memory);
  });
  return report.finish();
}
