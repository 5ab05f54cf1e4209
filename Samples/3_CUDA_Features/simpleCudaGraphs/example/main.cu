// Records a chain of two kernels as a graph, and launches that graph twice.

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "simpleCudaGraphs.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  // Each launch turns x into 3 * (3 * x + 1) + 2, which is 9 * x + 5.
  const unsigned numbers[] = {0, 1, 2}, expected[] = {50, 131, 212};
  unsigned* data = nullptr;
  checkCudaErrors(cudaMalloc(&data, sizeof numbers));
  checkCudaErrors(cudaMemcpy(data, numbers, sizeof numbers, cudaMemcpyHostToDevice));
  cudaStream_t stream = nullptr;
  checkCudaErrors(cudaStreamCreate(&stream));

  const simpleCudaGraphs::Chain chain{data, std::size(numbers), /*stages=*/2, /*key=*/1};
  cudaGraph_t graph = simpleCudaGraphs::captureChain(chain, stream);
  const auto recording = simpleCudaGraphs::createRecording(graph);
  simpleCudaGraphs::replay(recording, stream);
  simpleCudaGraphs::replay(recording, stream);
  simpleCudaGraphs::destroyRecording(recording);

  unsigned result[3] = {};
  checkCudaErrors(cudaMemcpy(result, data, sizeof result, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaStreamDestroy(stream));
  checkCudaErrors(cudaFree(data));
  const bool right = std::equal(std::begin(result), std::end(result), expected);

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
