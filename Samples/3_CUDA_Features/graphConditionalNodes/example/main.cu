// Solves A x = b on a grid of 2 x 2 points, with a loop that runs on the GPU in one graph launch.

#include <cmath>
#include <cstdio>

#include "while_node.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  using namespace graphConditionalNodes;
  if (!while_node::hasWhileNodes()) samples::waive("WHILE nodes need CUDA 12.4");
  const double b[] = {-1, 3, 7, 11};  // This is A times {1, 2, 3, 4}.
  double* memory = nullptr;  // Five vectors of 4 points, and two arrays for the blocks' sums.
  checkCudaErrors(cudaMalloc(&memory, (5 * 4 + 2 * kMostBlocks) * sizeof(double)));
  checkCudaErrors(cudaMemcpy(memory, b, sizeof b, cudaMemcpyHostToDevice));
  Solver solver{};
  System& system = solver.system;
  system = {/*side=*/2, /*tolerance=*/1e-10, /*limit=*/100, /*b=*/memory, /*x=*/memory + 4};
  system.residual = memory + 8;
  system.direction = memory + 12;
  system.product = memory + 16;
  system.curvatures = memory + 20;
  system.squares = system.curvatures + kMostBlocks;
  checkCudaErrors(cudaMalloc(&system.progress, sizeof(Progress)));
  checkCudaErrors(cudaMallocHost(&solver.seen, sizeof(Progress)));
  checkCudaErrors(cudaStreamCreate(&solver.stream));

  const Recording loop = while_node::recordLoop(solver, /*iterations=*/1, /*overlap=*/false);
  while_node::solveInOneLaunch(loop);

  double x[4] = {};
  checkCudaErrors(cudaMemcpy(x, system.x, sizeof x, cudaMemcpyDeviceToHost));
  bool right = solver.seen->converged();
  for (int i = 0; i < 4; ++i) right = right && std::abs(x[i] - (i + 1)) < 1e-8;
  destroyRecording(loop);
  checkCudaErrors(cudaStreamDestroy(solver.stream));
  checkCudaErrors(cudaFreeHost(solver.seen));
  checkCudaErrors(cudaFree(system.progress));
  checkCudaErrors(cudaFree(memory));

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
