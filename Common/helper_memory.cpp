#include "helper_memory.h"

#include <algorithm>
#include <fstream>

#include "helper_cuda.h"
#include "helper_text.h"

namespace samples {
namespace {

std::size_t freeDeviceMemory() {
  std::size_t freeBytes = 0;
  std::size_t totalBytes = 0;
  checkCudaErrors(cudaMemGetInfo(&freeBytes, &totalBytes));
  return freeBytes;
}

}  // namespace

void requireWithin(std::size_t bytes, std::size_t limit, const std::string& memory) {
  if (bytes <= limit) return;
  fail("this run needs " + formatBytes(bytes) + " of " + memory + " and the limit is " +
       formatBytes(limit) + "; try a smaller --size");
}

void requireHostMemory(std::size_t bytes) {
  if (const auto available = availableHostMemory()) requireWithin(bytes, *available, "host memory");
}

void requireDeviceMemory(std::size_t bytes) {
  requireWithin(bytes, freeDeviceMemory(), "GPU memory");
}

void requireManagedMemory(std::size_t bytes) {
  requireWithin(bytes, managedMemoryLimit(freeDeviceMemory()),
                "managed memory (at most 1 GiB, and half of the GPU's free memory)");
  requireHostMemory(bytes);
}

std::size_t managedMemoryLimit(std::size_t freeDeviceBytes) {
  return std::min(freeDeviceBytes / 2, std::size_t{1} << 30);
}

std::optional<std::size_t> availableHostMemory(const std::filesystem::path& root) {
  std::ifstream meminfo(root / "proc/meminfo");
  std::string word;
  while (meminfo >> word && word != "MemAvailable:") {
  }
  std::size_t kibibytes = 0;
  if (!(meminfo >> kibibytes)) return std::nullopt;

  std::size_t available = kibibytes * 1024;
  for (const char* file : {"memory.max", "memory/memory.limit_in_bytes"}) {  // cgroup 2, then 1
    std::ifstream cgroup(root / "sys/fs/cgroup" / file);
    if (std::size_t limit = 0; cgroup >> limit) available = std::min(available, limit);
  }
  return available;
}

}  // namespace samples
