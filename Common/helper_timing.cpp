#include "helper_timing.h"

#include <algorithm>
#include <chrono>

#include "helper_cuda.h"
#include "helper_owners.h"

#if __has_include(<nvtx3/nvToolsExt.h>)  // Some distributions package it apart from the toolkit.
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

namespace samples {
namespace {

class CacheEvictor {
 public:
  CacheEvictor(int device, const Method& method)
      : method_(method),
        bytes_(std::size_t{2} * deviceAttribute(cudaDevAttrL2CacheSize, device)),
        scratch_(bytes_) {
    emptyCacheByWriting(scratch_, bytes_, cudaStreamLegacy);
  }

  void evict(cudaStream_t stream) const { method_.emptyCache(scratch_, bytes_, stream); }

  // The GPU is still busy when the host has queued the work, so the queueing is not timed.
  void evictSlowly(cudaStream_t stream) const {
    method_.keepBusy(stream);
    evict(stream);
  }

 private:
  Method method_;
  std::size_t bytes_;
  DeviceArray<char> scratch_;
};

// A profiler shows the range under the variant's name, and can be told to look only inside it.
void runInRange(const Variant& variant) {
  nvtxRangePushA(variant.name.c_str());
  variant.run();
  nvtxRangePop();
}

void prepare(const Variant& variant) {
  variant.prepare();
  checkCudaErrors(cudaDeviceSynchronize());
}

double timeOnHost(const Variant& variant, const CacheEvictor& cache) {
  cache.evict(cudaStreamLegacy);
  checkCudaErrors(cudaStreamSynchronize(cudaStreamLegacy));
  const auto start = std::chrono::steady_clock::now();
  runInRange(variant);
  const auto elapsed = std::chrono::steady_clock::now() - start;
  return std::chrono::duration<double, std::micro>(elapsed).count();
}

double timeOnGpu(const Variant& variant, const CacheEvictor& cache, cudaStream_t stream) {
  const TimingEvent start;
  const TimingEvent end;
  cache.evictSlowly(stream);
  checkCudaErrors(cudaEventRecord(start, stream));
  runInRange(variant);
  checkCudaErrors(cudaEventRecord(end, stream));
  checkCudaErrors(cudaEventSynchronize(end));
  float milliseconds = 0;
  checkCudaErrors(cudaEventElapsedTime(&milliseconds, start, end));
  return 1e3 * milliseconds;
}

double timeOnce(const Variant& variant, const CacheEvictor& cache) {
  prepare(variant);
  return variant.timedStream ? timeOnGpu(variant, cache, *variant.timedStream)
                             : timeOnHost(variant, cache);
}

}  // namespace

void emptyCacheByWriting(void* scratch, std::size_t bytes, cudaStream_t stream) {
  checkCudaErrors(cudaMemsetAsync(scratch, 0, bytes, stream));
}

void verify(Report& report, const Variant& variant) {
  prepare(variant);
  runInRange(variant);
  if (variant.timedStream) checkCudaErrors(cudaStreamSynchronize(*variant.timedStream));
  report.check(variant.name, variant.check());
}

void measure(Report& report, const Variant& variant) { measureInTurn(report, {variant}); }

std::vector<Measurement> measureInTurn(Report& report, const std::vector<Variant>& variants,
                                       const Method& method) {
  for (const Variant& variant : variants) verify(report, variant);

  const CacheEvictor cache(report.options.device, method);
  const int rounds = report.options.repeats;
  const bool mayShorten = method.fewerRepeatsIfSlow && !report.options.given("repeats");
  std::vector<Measurement> measurements;
  for (const Variant& variant : variants) {
    const double warmUp = timeOnce(variant, cache);
    Measurement measurement{variant.name, variant.label, variant.bytes,
                            variant.timedStream ? "gpu" : "host"};
    measurement.flops = variant.flops;
    measurement.repeats = mayShorten ? affordableRepeats(rounds, warmUp) : rounds;
    measurements.push_back(measurement);
  }

  std::vector<std::vector<double>> microseconds(variants.size());
  for (int round = 1; round <= rounds; ++round) {
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (round > measurements[i].repeats) continue;
      microseconds[i].push_back(timeOnce(variants[i], cache));
      // At once, because the next variant may write to the same outputs.
      if (round == measurements[i].repeats) {
        report.check(variants[i].name + " after timing", variants[i].check());
      }
    }
  }

  for (std::size_t i = 0; i < variants.size(); ++i) {
    summarize(std::move(microseconds[i]), measurements[i]);
    report.addMeasurement(measurements[i]);
  }
  return measurements;
}

int affordableRepeats(int wanted, double microseconds) {
  constexpr double kBudget = 2e6;
  constexpr int kFewestForAMedian = 3;
  if (wanted * microseconds <= kBudget) return wanted;
  return std::min(wanted, std::max(kFewestForAMedian, static_cast<int>(kBudget / microseconds)));
}

void summarize(std::vector<double> microseconds, Measurement& measurement) {
  std::sort(microseconds.begin(), microseconds.end());
  const std::size_t count = microseconds.size();
  measurement.median = (microseconds[(count - 1) / 2] + microseconds[count / 2]) / 2;
  measurement.minimum = microseconds.front();
  measurement.maximum = microseconds.back();
}

}  // namespace samples
