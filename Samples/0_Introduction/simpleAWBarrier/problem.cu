#include <cmath>

#include "helper_compare.h"
#include "helper_cuda.h"
#include "helper_grid.cuh"
#include "helper_memory.h"
#include "helper_parallel.h"
#include "helper_text.h"
#include "helper_timing.h"
#include "problem.cuh"

using namespace samples;

namespace {

// The inputs are made on the GPU, so that the host needs no memory for them at any size.
__global__ void generate(Vectors vectors, SeededValues a, SeededValues b) {
  for (std::size_t i = threadInGrid(); i < vectors.count; i += threadsInGrid()) {
    vectors.a[i] = a(i);
    vectors.b[i] = b(i);
  }
}

double dotOnCpu(const SeededValues& a, const SeededValues& b, std::size_t count) {
  auto dotOfSlice = [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += static_cast<double>(a(i)) * b(i);
    return sum;
  };
  double sum = 0;
  for (auto& slice : runInSlices(count, dotOfSlice)) sum += slice.get();
  return sum;
}

std::size_t ifBothFit(std::size_t count) {
  requireDeviceMemory(2 * count * sizeof(float));
  return count;
}

}  // namespace

std::vector<std::size_t> sizesToRun(const Options& options) {
  if (options.benchmark && !options.given("size")) return {kSizeOption.plain, options.size};
  return {options.size};
}

Problem::Problem(Report& report, std::size_t count)
    : device(report.options.device),
      report_(report),
      suffix_(count < std::size_t{1} << 26 ? "_small" : "_large"),
      inputA_(report.options.seed, 0),
      inputB_(report.options.seed, 1),
      mostBlocks_(std::size_t(deviceAttribute(cudaDevAttrMultiProcessorCount, device)) *
                  deviceAttribute(cudaDevAttrMaxBlocksPerMultiprocessor, device)),
      a_(ifBothFit(count)),
      b_(count),
      blockSums_(mostBlocks_) {
  report.section("Normalise two vectors of " + formatCount(count) + " floats");
  vectors = {a_, b_, count, blockSums_};
  root_ = std::sqrt(dotOnCpu(inputA_, inputB_, count));
}

void Problem::reset() const {
  generate<<<mostBlocks_, 256>>>(vectors, inputA_, inputB_);
  getLastCudaError("generate");
  poisonDevice(vectors.blockSums, mostBlocks_);
}

void Problem::measureVariant(const std::string& name, const std::string& label,
                             const std::function<void(cudaStream_t)>& enqueue, double tolerance) {
  // Two vectors, each read twice and written once. What stays on chip is counted all the same.
  Variant variant(name + suffix_, label, 6 * vectors.count * sizeof(float));
  variant.timedStream = stream_;
  variant.prepare = [&] { reset(); };
  variant.run = [&] { enqueue(stream_); };
  variant.check = [&] {
    auto compare = [&](const float* actual, const SeededValues& input) {
      auto expected = [&](std::size_t i) { return input(i) / root_; };
      return compareDevice(actual, vectors.count, expected, tolerance);
    };
    return compare(vectors.a, inputA_).append(compare(vectors.b, inputB_));
  };
  measure(report_, variant);
}

void Problem::measureCopy() {
  const std::size_t bytes = vectors.count * sizeof(float);
  Variant variant("copy" + suffix_, "copy one vector over the other", 2 * bytes);
  variant.timedStream = stream_;
  variant.prepare = [&] { reset(); };
  variant.run = [&] {
    checkCudaErrors(
        cudaMemcpyAsync(vectors.b, vectors.a, bytes, cudaMemcpyDeviceToDevice, stream_));
  };
  variant.check = [&] { return compareDevice(vectors.b, vectors.count, inputA_, kExact); };
  measure(report_, variant);
}

// By rate, because the copy moves a third of the bytes.
void Problem::addRatio(const std::string& variant, const std::string& baseline) {
  report_.addRateRatio(variant + "_vs_" + baseline + suffix_, variant + suffix_,
                       baseline + suffix_);
}
