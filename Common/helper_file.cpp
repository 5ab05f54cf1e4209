#include "helper_file.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <system_error>

#include "helper_cuda.h"

namespace samples {

std::string writeFile(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();  // A full disk may show only here.
  if (file) return {};
  return path + " could not be written: " + std::generic_category().message(errno);
}

// CUDA does not notice a write that fails, so its file is read back. A device or a pipe cannot be
// read back, and gets a copy of a temporary file.
void writeDotFile(const std::string& path, cudaGraph_t graph) {
  namespace fs = std::filesystem;
  if (path.empty()) return;
  const bool needsCopy = fs::is_other(path);
  const std::string unique = "graph-" + std::to_string(std::random_device()()) + ".dot";
  const std::string written = needsCopy ? (fs::temp_directory_path() / unique).string() : path;
  const cudaError_t status = cudaGraphDebugDotPrint(graph, written.c_str(), 0);
  checkStatus(status, ("cudaGraphDebugDotPrint to " + written).c_str(), __FILE__, __LINE__);

  const std::string text(std::istreambuf_iterator<char>(std::ifstream(written).rdbuf()), {});
  if (needsCopy) fs::remove(written);
  auto count = [&](char brace) { return std::count(text.begin(), text.end(), brace); };
  if (count('{') == 0 || count('{') != count('}')) fail(written + " could not be written in full");
  if (!needsCopy) return;
  if (const std::string error = writeFile(path, text); !error.empty()) fail(error);
}

}  // namespace samples
