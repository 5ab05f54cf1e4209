// Times simpleAWBarrier's ring beside the same work done by cuBLAS: one dot and two scal.

#include <cublas_v2.h>

// The sample itself, so that the very kernel and launch that users read are the ones timed.
#define main sampleMain
#include "simpleAWBarrier.cu"  // NOLINT(bugprone-suspicious-include)
#undef main

namespace {

__global__ void reciprocalRoot(float* value) { *value = 1 / sqrtf(*value); }

void runCublas(Problem& problem, cublasHandle_t handle) {
  // cuBLAS adds in float, in an order that it does not state. Its sum is a tree of short chains,
  // so this allows a depth of a few hundred roundings.
  constexpr double kTolerance = 2e-5;
  const Vectors& vectors = problem.vectors;
  const auto count = static_cast<int>(vectors.count);
  const DeviceArray<float> scale(1);
  auto enqueue = [&](cudaStream_t stream) {
    checkCudaErrors(cublasSetStream(handle, stream));
    checkCudaErrors(cublasSdot(handle, count, vectors.a, 1, vectors.b, 1, scale));
    reciprocalRoot<<<1, 1, 0, stream>>>(scale);
    getLastCudaError("reciprocalRoot");
    checkCudaErrors(cublasSscal(handle, count, scale, vectors.a, 1));
    checkCudaErrors(cublasSscal(handle, count, scale, vectors.b, 1));
  };
  problem.measureVariant("cublas", "cuBLAS: one dot and two scal", enqueue, kTolerance);
}

void compareWithCublas(Report& report, RingShape shape, std::size_t count) {
  Problem problem(report, count);
  runRing(problem, shape, "ring", "producer warp and a full ring");
  cublasHandle_t handle = nullptr;
  checkCudaErrors(cublasCreate(&handle));
  // The scale stays on the GPU, so that the host never waits between the calls.
  checkCudaErrors(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  runCublas(problem, handle);
  checkCudaErrors(cublasDestroy(handle));
  problem.addRatio("ring", "cublas");
}

}  // namespace

int main(int argc, char** argv) {
  SizeOption size = kSizeOption;
  size.maximum = INT_MAX;
  Options options("simpleAWBarrier_cublas", "Is simpleAWBarrier's ring faster than cuBLAS?", size);
  options.parseOrExit(argc, argv);

  Report report(options);
  const int device = report.openDevice();
  requireFeature(cudaDevAttrCooperativeLaunch, device, "cooperative launch");
  const RingShape shape = chooseRing(report, device);
  for (const std::size_t count : sizesToRun(options)) compareWithCublas(report, shape, count);
  return report.finish();
}
