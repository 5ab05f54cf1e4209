// Refuses a size that cannot fit before anything is allocated: asking anyway can end in swapping,
// the out-of-memory killer or, with managed memory, a hung GPU.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

namespace samples {

// Each fails with the need and the limit.
void requireWithin(std::size_t bytes, std::size_t limit, const std::string& memory);
void requireHostMemory(std::size_t bytes);
void requireDeviceMemory(std::size_t bytes);
void requireManagedMemory(std::size_t bytes);

// Half of the GPU's free memory, and never more than 1 GiB.
std::size_t managedMemoryLimit(std::size_t freeDeviceBytes);

// What Linux has available, or a container's limit where that is lower. Unknown on other systems.
std::optional<std::size_t> availableHostMemory(const std::filesystem::path& root = "/");

}  // namespace samples
