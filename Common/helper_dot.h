// Writes a graph for Graphviz, for a sample's --dot.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>

#include "helper_cuda.h"
#include "helper_file.h"

namespace samples {

// `print` takes a path, passes it to cudaGraphDebugDotPrint, and returns that call's status. The
// call does not notice a write that fails, so its file is read back. A device or a pipe cannot be
// read back, and gets a copy of a temporary file.
template <typename Print>
void writeDotFile(const std::string& file, Print print) {
  namespace fs = std::filesystem;
  const bool needsCopy = fs::is_other(file);
  const std::string unique = "graph-" + std::to_string(std::random_device()()) + ".dot";
  const std::string written = needsCopy ? (fs::temp_directory_path() / unique).string() : file;
  const cudaError_t status = print(written.c_str());
  checkStatus(status, ("cudaGraphDebugDotPrint to " + written).c_str(), __FILE__, __LINE__);

  const std::string text(std::istreambuf_iterator<char>(std::ifstream(written).rdbuf()), {});
  if (needsCopy) fs::remove(written);
  auto count = [&](char brace) { return std::count(text.begin(), text.end(), brace); };
  if (count('{') == 0 || count('{') != count('}')) fail(written + " could not be written in full");
  if (!needsCopy) return;
  if (const std::string error = writeFile(file, text); !error.empty()) fail(error);
}

}  // namespace samples
