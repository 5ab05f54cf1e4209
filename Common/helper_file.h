// Writes the files that the user asked for. A pipe or a device will do.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace samples {

// Returns what went wrong, or nothing if all of `text` was written.
[[nodiscard]] std::string writeFile(const std::string& path, const std::string& text);

// Writes the graph for Graphviz, or fails. With no path, it does nothing.
void writeDotFile(const std::string& path, cudaGraph_t graph);

}  // namespace samples
