// The method of checking and timing. Times are in microseconds.
#include "helper_bench.h"

#include <chrono>
#include <utility>

namespace samples {
namespace {

// Each is counted from the start of the run.
struct HostTimes {
  double promised;    // Until the form has returned and its stream, if it has one, is empty.
  double whole;       // Until the GPU has finished everything, in every stream.
  double askedAgain;  // Until a second wait for the GPU, which has nothing to wait for, returns.

  // Whether the GPU was still working when the form should have been complete. The second wait
  // shows what a wait costs on this machine when there is nothing to wait for. A remainder below 2%
  // of the run is less than the noise of most figures, and is let be.
  bool leftWorkRunning() const {
    constexpr double kJitter = 3;
    return whole - promised > 2 * (askedAgain - whole) + kJitter + 0.02 * promised;
  }
};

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

// What makes the running form wrong whatever it computes.
std::string* runningFault = nullptr;

bool keepRefusedLaunch(cudaError_t status, const std::string& reason) {
  if (meansRefusedLaunch(status) && runningFault->empty()) *runningFault = reason;
  return meansRefusedLaunch(status);
}

using EmptyCache = std::function<void(cudaStream_t)>;

}  // namespace

// The runs of one form. Each starts with its problem's `prepare`, and ends with an idle GPU.
class Bench::Trial {
 public:
  Trial(Bench& bench, const Form& form) : bench_(bench), form_(form) {}

  // A form with no stream promises its result when it returns, so that is when it is compared.
  bool runAndCheck() {
    if (!form_.unmetNeed.empty() || !bench_.wantsForm(form_.name, name_)) return false;
    begin();
    form_.execute();
    if (stream_) checkCudaErrors(cudaDeviceSynchronize());
    const Comparison comparison = form_.check();
    checkCudaErrors(cudaDeviceSynchronize());
    end();
    if (!comparison.passed() && !stream_ && fault_.empty() && form_.check().passed()) {
      fault_ =
          "it returns before its work on the GPU has ended, so the result was right only later";
    }
    return bench_.checkForm(name_, "", comparison, fault_);
  }

  // Also chooses the clock, and the number of runs.
  void warmUp(const EmptyCache& emptyCache) {
    // One late wait can be the operating system's doing, so it takes three in a row.
    HostTimes times{};
    for (int tries = 0; tries < 3 && (tries == 0 || leavesWork_); ++tries) {
      times = runOnHostClock(emptyCache);
      leavesWork_ = times.leftWorkRunning() && form_.problem.ownTime == nullptr;
    }
    const Options& options = bench_.options;
    repeats_ = options.given("repeats") ? options.repeats
                                        : affordableRepeats(options.repeats, times.whole);
  }

  void runOnceMore(const EmptyCache& emptyCache) {
    if (times_.size() == repeats_) return;
    if (stream_ && !leavesWork_) {
      times_.push_back(runOnGpuClock(emptyCache, *stream_));
    } else {
      const HostTimes times = runOnHostClock(emptyCache);
      const double* own = form_.problem.ownTime;
      times_.push_back(own != nullptr ? *own : leavesWork_ ? times.whole : times.promised);
    }
    // At once, because the next form may write to the same outputs.
    if (times_.size() == repeats_) {
      isRight_ = bench_.checkForm(name_, " after timing", form_.check(), fault_);
    }
  }

  void conclude(Timed& timed) {
    if (!isRight_) return;
    timed.clock = stream_ && !leavesWork_ ? "gpu" : "host";
    summarize(times_, timed);
    bench_.addMeasurement(timed);
    if (!leavesWork_) return;
    const char* cause = stream_ ? " runs work outside the stream that it was given. Does a launch "
                                  "lack its stream argument?"
                                : " returns before its work on the GPU has ended.";
    bench_.note(name_ + cause + " It was timed by the host's clock, until the whole GPU was idle.");
  }

 private:
  void begin() {
    form_.problem.prepare();
    checkCudaErrors(cudaDeviceSynchronize());
    (void)cudaGetLastError();  // An error that the program handled earlier is not this form's.
    bench_.blameForm(name_);
    runningFault = &fault_;
    excuseLaunch = keepRefusedLaunch;
  }

  void end() {
    // For a launch that the form did not check. Any other error here is one that it has handled.
    const cudaError_t last = cudaGetLastError();
    if ((meansRefusedLaunch(last) || meansNoCodeForThisGpu(last)) && fault_.empty()) {
      fault_ = "a launch was refused: " + describeStatus(last);
    }
    excuseLaunch = nullptr;
    runningFault = nullptr;
    bench_.blameForm("");
  }

  HostTimes runOnHostClock(const EmptyCache& emptyCache) {
    begin();
    emptyCache(cudaStreamLegacy);
    checkCudaErrors(cudaStreamSynchronize(cudaStreamLegacy));
    using Clock = std::chrono::steady_clock;
    auto elapsed = [start = Clock::now()] {
      return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
    };
    form_.execute();
    if (stream_) checkCudaErrors(cudaStreamSynchronize(*stream_));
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
  double runOnGpuClock(const EmptyCache& emptyCache, cudaStream_t stream) {
    const TimingEvent start, done, strayWorkDone;
    const bool watchesDefaultStream = isNonBlocking(stream);
    begin();
    // The GPU is still busy when the host has queued the work, so the queueing is not timed.
    bench_.keepBusy_(stream);
    emptyCache(stream);
    checkCudaErrors(cudaEventRecord(start, stream));
    if (watchesDefaultStream) checkCudaErrors(cudaStreamWaitEvent(cudaStreamLegacy, start));
    form_.execute();
    checkCudaErrors(cudaEventRecord(done, stream));
    if (watchesDefaultStream) checkCudaErrors(cudaEventRecord(strayWorkDone, cudaStreamLegacy));
    checkCudaErrors(cudaDeviceSynchronize());
    end();
    const double inStream = microsecondsBetween(start, done);
    if (!watchesDefaultStream) return inStream;
    return std::max(inStream, microsecondsBetween(start, strayWorkDone));
  }

  Bench& bench_;
  const Form& form_;
  const std::string name_ = form_.fullName();
  const std::optional<cudaStream_t> stream_ = form_.problem.timedStream;
  std::string fault_;
  std::size_t repeats_ = 0;
  std::vector<double> times_;
  bool leavesWork_ = false, isRight_ = false;
};

void Bench::timeTogether(const Form* forms, std::size_t count, Timed* timed) {
  std::vector<std::pair<Trial, Timed*>> trials;
  for (std::size_t i = 0; i < count; ++i) {
    Trial trial(*this, forms[i]);
    if (trial.runAndCheck()) trials.emplace_back(trial, &timed[i]);
  }
  if (trials.empty()) return;

  const std::size_t bytes =
      std::size_t{2} * deviceAttribute(cudaDevAttrL2CacheSize, options.device);
  const DeviceArray<char> zeros(bytes);
  checkCudaErrors(cudaMemsetAsync(zeros, 0, bytes, cudaStreamLegacy));
  const EmptyCache emptyCache = [&](cudaStream_t stream) { emptyCache_(zeros, bytes, stream); };
  for (auto& [trial, result] : trials) trial.warmUp(emptyCache);
  for (int round = 0; round < options.repeats; ++round) {
    for (auto& [trial, result] : trials) trial.runOnceMore(emptyCache);
  }
  for (auto& [trial, result] : trials) trial.conclude(*result);
}

Timings Bench::timeAllInTurn(const std::vector<Form>& forms) {
  Timings all;
  for (const Form& form : forms) all.emplace_back(form);
  for (std::size_t first = 0, end = 1; end <= forms.size(); ++end) {
    if (end < forms.size() && !forms[end - 1].isTimedAlone && !forms[end].isTimedAlone) continue;
    timeTogether(&forms[first], end - first, &all[first]);
    first = end;
  }
  noteLeftOut(forms);
  return all;
}

Timings Bench::timeAllInTurn(const Problem& problem, std::vector<Form> forms) {
  for (Form& form : forms) {
    if (form.problem.outputs.empty() && !form.problem.lateOutput) form.problem = problem;
  }
  return timeAllInTurn(forms);
}

Timings Bench::compare(const Problem& problem, std::vector<Form> forms) {
  Timings all = timeAllInTurn(problem, std::move(forms));
  usualRatios(all);
  return all;
}

Timed Bench::time(const Form& form) { return timeAllInTurn({form}).front(); }

Timed Bench::time(const std::string& name, const std::string& label, const Problem& problem,
                  const std::function<void()>& run) {
  return time({name, label, problem, run});
}

bool Bench::verify(const Form& form) {
  noteLeftOut({form});
  return Trial(*this, form).runAndCheck();
}

bool Bench::verify(const std::string& name, const Problem& problem,
                   const std::function<void()>& run) {
  return verify({name, "", problem, run});
}

void Bench::verifyAll(std::vector<Form> forms, const Problem& problem) {
  for (Form& form : forms) {
    form.problem = problem;
    Trial(*this, form).runAndCheck();
  }
  noteLeftOut(forms);
}

void Bench::verifyReference(const std::string& name, const Problem& problem,
                            const std::function<void()>& run) {
  const Form form(name, "", problem, run);
  problem.prepare();
  checkCudaErrors(cudaDeviceSynchronize());
  form.execute();
  checkCudaErrors(cudaDeviceSynchronize());
  check(form.fullName(), form.check());
}

bool meansRefusedLaunch(cudaError_t error) {
  return error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue ||
         error == cudaErrorLaunchOutOfResources;
}

int affordableRepeats(int wanted, double microseconds) {
  constexpr double kBudget = 2e6;
  constexpr int kFewestForAMedian = 3;
  if (wanted * microseconds <= kBudget) return wanted;
  return std::min(wanted, std::max(kFewestForAMedian, static_cast<int>(kBudget / microseconds)));
}

void summarize(std::vector<double> microseconds, Timed& timed) {
  std::sort(microseconds.begin(), microseconds.end());
  const std::size_t count = microseconds.size();
  timed.median = (microseconds[(count - 1) / 2] + microseconds[count / 2]) / 2;
  timed.minimum = microseconds.front();
  timed.maximum = microseconds.back();
  timed.repeats = static_cast<int>(count);
}

}  // namespace samples
