#include "helper_stopwatch.h"

#include <algorithm>
#include <chrono>

#include "helper_cuda.h"

#if __has_include(<nvtx3/nvToolsExt.h>)  // Some distributions package it apart from the toolkit.
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

namespace samples {
namespace {

double microsecondsBetween(cudaEvent_t start, cudaEvent_t end) {
  float milliseconds = 0;
  checkCudaErrors(cudaEventElapsedTime(&milliseconds, start, end));
  return 1e3 * milliseconds;
}

bool isNonBlocking(cudaStream_t stream) {
  unsigned flags = 0;
  checkCudaErrors(cudaStreamGetFlags(stream, &flags));
  return (flags & cudaStreamNonBlocking) != 0;
}

}  // namespace

CacheEvictor::CacheEvictor(int device, const Method& method)
    : method_(method),
      bytes_(std::size_t{2} * deviceAttribute(cudaDevAttrL2CacheSize, device)),
      scratch_(bytes_) {
  emptyCacheByWriting(scratch_, bytes_, cudaStreamLegacy);
}

void CacheEvictor::evict(cudaStream_t stream) const {
  method_.emptyCache(scratch_, bytes_, stream);
}

void CacheEvictor::evictSlowly(cudaStream_t stream) const {
  method_.keepBusy(stream);
  evict(stream);
}

// The second wait shows what a wait costs on this machine when there is nothing to wait for. A
// remainder below 2% of the run is less than the noise of most figures, and is let be.
bool HostTimes::leftWorkRunning() const {
  constexpr double kJitter = 3;
  return whole - promised > 2 * (askedAgain - whole) + kJitter + 0.02 * promised;
}

void Stopwatch::begin() {
  variant_.prepare();
  checkCudaErrors(cudaDeviceSynchronize());
  (void)cudaGetLastError();  // An error that the program handled earlier is not this variant's.
  report_.blameForm(variant_.name);
  static std::string* fault;
  fault = &fault_;
  excuseLaunch = [](cudaError_t status, const std::string& reason) {
    if (meansRefusedLaunch(status) && fault->empty()) *fault = reason;
    return meansRefusedLaunch(status);
  };
}

// A profiler shows the range under the variant's name, and can be told to look only inside it.
void Stopwatch::run() const {
  nvtxRangePushA(variant_.name.c_str());
  variant_.run();
  nvtxRangePop();
}

void Stopwatch::end() {
  // For a launch that the variant did not check. Any other error here is one that it has handled.
  const cudaError_t last = cudaGetLastError();
  if ((meansRefusedLaunch(last) || meansNoCodeForThisGpu(last)) && fault_.empty()) {
    fault_ = "a launch was refused: " + describeStatus(last);
  }
  excuseLaunch = nullptr;
  report_.blameForm("");
}

// A variant with no stream promises its result when it returns, so that is when it is compared.
Comparison Stopwatch::runAndCompare() {
  begin();
  run();
  if (variant_.timedStream) checkCudaErrors(cudaDeviceSynchronize());
  const Comparison comparison = variant_.check();
  checkCudaErrors(cudaDeviceSynchronize());
  end();
  if (!comparison.passed() && !variant_.timedStream && fault_.empty() &&
      variant_.check().passed()) {
    fault_ = "it returns before its work on the GPU has ended, so the result was right only later";
  }
  return comparison;
}

HostTimes Stopwatch::runOnHostClock(const CacheEvictor& cache) {
  begin();
  cache.evict(cudaStreamLegacy);
  checkCudaErrors(cudaStreamSynchronize(cudaStreamLegacy));
  using Clock = std::chrono::steady_clock;
  auto elapsed = [start = Clock::now()] {
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  };
  run();
  if (variant_.timedStream) checkCudaErrors(cudaStreamSynchronize(*variant_.timedStream));
  HostTimes times{elapsed(), 0, 0};
  for (double* time : {&times.whole, &times.askedAgain}) {
    checkCudaErrors(cudaDeviceSynchronize());
    *time = elapsed();
  }
  end();
  return times;
}

// The default stream waits for every stream but the non-blocking ones, and they wait for it. So a
// wait and an event there keep work that strays into any of them between the start and the end.
double Stopwatch::runOnGpuClock(const CacheEvictor& cache, cudaStream_t stream) {
  const TimingEvent start, done, strayWorkDone;
  const bool watchesDefaultStream = isNonBlocking(stream);
  begin();
  cache.evictSlowly(stream);
  checkCudaErrors(cudaEventRecord(start, stream));
  if (watchesDefaultStream) checkCudaErrors(cudaStreamWaitEvent(cudaStreamLegacy, start));
  run();
  checkCudaErrors(cudaEventRecord(done, stream));
  if (watchesDefaultStream) checkCudaErrors(cudaEventRecord(strayWorkDone, cudaStreamLegacy));
  checkCudaErrors(cudaDeviceSynchronize());
  end();
  const double inStream = microsecondsBetween(start, done);
  if (!watchesDefaultStream) return inStream;
  return std::max(inStream, microsecondsBetween(start, strayWorkDone));
}

}  // namespace samples
