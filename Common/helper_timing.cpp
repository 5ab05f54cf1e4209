#include "helper_timing.h"

#include <algorithm>
#include <chrono>

#include "helper_cuda.h"
#include "helper_owners.h"

namespace samples {
namespace {

constexpr int kWarmUps = 1;  // Besides the run that is checked.

// Pushes everything out of the L2 cache by writing half as much again as it holds.
class CacheEvictor {
 public:
  explicit CacheEvictor(int device)
      : bytes_(std::size_t{3} * deviceAttribute(cudaDevAttrL2CacheSize, device) / 2),
        scratch_(bytes_) {}

  void evict(cudaStream_t stream) const {
    checkCudaErrors(cudaMemsetAsync(scratch_, 0, bytes_, stream));
  }

 private:
  std::size_t bytes_;
  DeviceArray<char> scratch_;
};

void prepare(const Variant& variant) {
  variant.prepare();
  checkCudaErrors(cudaDeviceSynchronize());
}

double timeOnHost(const Variant& variant, const CacheEvictor& cache) {
  cache.evict(cudaStreamLegacy);
  checkCudaErrors(cudaStreamSynchronize(cudaStreamLegacy));
  const auto start = std::chrono::steady_clock::now();
  variant.run();
  const auto elapsed = std::chrono::steady_clock::now() - start;
  return std::chrono::duration<double, std::micro>(elapsed).count();
}

double timeOnGpu(const Variant& variant, const CacheEvictor& cache, cudaStream_t stream) {
  const TimingEvent start;
  const TimingEvent end;
  // The eviction keeps the GPU busy while the host queues the work, so that is not timed.
  cache.evict(stream);
  checkCudaErrors(cudaEventRecord(start, stream));
  variant.run();
  checkCudaErrors(cudaEventRecord(end, stream));
  checkCudaErrors(cudaEventSynchronize(end));
  float milliseconds = 0;
  checkCudaErrors(cudaEventElapsedTime(&milliseconds, start, end));
  return 1e3 * milliseconds;
}

}  // namespace

void verify(Report& report, const Variant& variant) {
  prepare(variant);
  variant.run();
  if (variant.timedStream) checkCudaErrors(cudaStreamSynchronize(*variant.timedStream));
  report.check(variant.name, variant.check());
}

void measure(Report& report, const Variant& variant) {
  verify(report, variant);

  const CacheEvictor cache(report.options.device);
  std::vector<double> microseconds;
  for (int run = -kWarmUps; run < report.options.repeats; ++run) {
    prepare(variant);
    const double time = variant.timedStream ? timeOnGpu(variant, cache, *variant.timedStream)
                                            : timeOnHost(variant, cache);
    if (run >= 0) microseconds.push_back(time);
  }
  report.check(variant.name + " after timing", variant.check());

  Measurement measurement{variant.name, variant.label, variant.bytes,
                          variant.timedStream ? "gpu" : "host"};
  summarize(std::move(microseconds), measurement);
  report.addMeasurement(measurement);
}

void summarize(std::vector<double> microseconds, Measurement& measurement) {
  std::sort(microseconds.begin(), microseconds.end());
  const std::size_t count = microseconds.size();
  measurement.median = (microseconds[(count - 1) / 2] + microseconds[count / 2]) / 2;
  measurement.minimum = microseconds.front();
  measurement.maximum = microseconds.back();
}

}  // namespace samples
