// Times roofline's arithmetic ceiling beside a large FP32 matrix product by cuBLAS. A ceiling that
// a real kernel can pass is no ceiling.

#include <vector>

#include "helper_bench.h"
#include "helper_cublas.h"
#include "helper_product.h"
#include "lesson.cuh"
#include "problem.cuh"

using namespace samples;

namespace {

constexpr int kSide = 4096;
constexpr std::size_t kElements = std::size_t{kSide} * kSide;

// cuBLAS is column-major, so B * A there is A * B in row-major order.
void multiplyWithCublas(cublasHandle_t handle, const float* a, const float* b, float* c) {
  const float one = 1, zero = 0;
  checkCudaErrors(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, b, kSide,
                              a, kSide, &zero, c, kSide));
}

void compareWithCublas(Bench& bench) {
  const std::size_t matrixBytes = 3 * kElements * sizeof(float);
  const std::size_t referenceBytes = kElements * sizeof(double);
  requireMemory(referenceBytes,
                2 * bench.options.size * sizeof(float) + matrixBytes + referenceBytes);
  const Arrays data(bench.options.seed, bench.options.size);
  const DeviceArray<float> a(kElements), b(kElements), c(kElements);
  const DeviceMatrix<float, SignedValues> ofA{a, kSide, 1, {bench.options.seed, 0}},
      ofB{b, kSide, 1, {bench.options.seed, 1}};
  fillDevice(a.get(), kElements, ofA.values);
  fillDevice(b.get(), kElements, ofB.values);
  const std::vector<double> reference =
      referenceProduct(bench, "reference", {kSide, kSide, kSide}, ofA, ofB);

  // The roundings of a sum of k signed terms come to less than k * 2^-24, as matrixMul argues.
  const Tolerance tolerance(0, 4 * kSide * 0x1p-24);
  auto expected = [&](std::size_t i) { return reference[i]; };
  const Work work{matrixBytes, 2.0 * kSide * kElements};
  const auto product =
      Problem{work, {deviceOutput(c.get(), kElements, expected, tolerance)}}.in(data.stream);

  bench.section("Multiply-adds on " + formatQuantity(data.count, "float") + ", and a product of " +
                formatCount(kSide) + " x " + formatCount(kSide) + " floats");
  const Cublas handle(data.stream);
  auto repeat = [&] {
    multiplyAddFours(data.in, data.out, data.count, kMostMultiplyAdds, data.stream);
  };
  const std::string label = formatCount(kMostMultiplyAdds) + " multiply-adds on each float";
  bench.compare(product,
                {step(2, "tuned", label, repeat)
                     .on(data.countingFlops({kFactor, kAddend, kMostMultiplyAdds}))
                     .byRate(),
                 library("cublas", "cublasSgemm", [&] { multiplyWithCublas(handle, a, b, c); })});
}

}  // namespace

int main(int argc, char** argv) {
  Options options("roofline_cublas", "Is roofline's arithmetic ceiling above cuBLAS's rate?",
                  kSizeOption);
  options.parseOrExit(argc, argv);

  Bench bench(options);
  compareWithCublas(bench);
  return bench.finish();
}
