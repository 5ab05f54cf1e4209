// All that a sample's harness needs, with <algorithm>, <string> and <vector>. Include it from a .cu
// file, below the lesson.
//
//   Bench bench(options);
//   const auto sums = Problem{{bytes}, {deviceOutput(sum, count, expected)}}.in(stream);
//   bench.compare(sums, {step(1, "naive", "one float per thread", [&] { addNaively(...); }),
//                        step(2, "tuned", "16-byte loads", [&] { addWidely(...); }),
//                        library("cublas", "cublasSaxpy", [&] { cublasSaxpy(...); })});
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "helper_baselines.h"
#include "helper_file.h"
#include "helper_machine.h"
#include "helper_report.h"

namespace samples {

// A report with its device open, which checks and times forms. A form that is wrong makes the
// verdict FAILED and is not timed, but the program goes on to the others.
class Bench : public Report {
 public:
  explicit inline Bench(const Options& parsedOptions, const ResultLines& lines = {});

  // Times the forms in turn, and adds the usual ratios. A form that has no problem gets this one.
  Timings compare(const Problem& problem, std::vector<Form> forms);

  // Checks the form, times it with a cold L2 cache, and checks it again. It adds no ratio.
  Timed time(const Form& form);
  Timed time(const std::string& name, const std::string& label, const Problem& problem,
             const std::function<void()>& run);

  // The same for forms with similar times. Each round runs each of them once, so that a drift in
  // the GPU's clocks or heat falls on all alike.
  Timings timeAllInTurn(const std::vector<Form>& forms);
  Timings timeAllInTurn(const Problem& problem, std::vector<Form> forms);

  // The same again: const auto [ours, theirs] = bench.timeInTurn({first, second});
  template <std::size_t kCount>
  std::array<Timed, kCount> timeInTurn(const Form (&forms)[kCount]) {
    std::array<Timed, kCount> timed;
    std::copy_n(timeAllInTurn({forms, forms + kCount}).begin(), kCount, timed.begin());
    return timed;
  }

  // Runs the form once and checks it. Returns whether it ran, and is right.
  bool verify(const Form& form);
  bool verify(const std::string& name, const Problem& problem, const std::function<void()>& run);

  // Checks each of these forms on this problem, in place of any of its own.
  void verifyAll(std::vector<Form> forms, const Problem& problem);

  // For work that the checks of the forms rest on. It runs whatever --form says, and the program
  // ends here if it is wrong.
  void verifyReference(const std::string& name, const Problem& problem,
                       const std::function<void()>& run);

  const int device;

 private:
  class Trial;
  void timeTogether(const Form* forms, std::size_t count, Timed* timed);

  // A .cpp file can launch no kernel, so the constructor passes these two in.
  void (*emptyCache_)(void* zeros, std::size_t bytes, cudaStream_t stream);
  void (*keepBusy_)(cudaStream_t stream);
};

// Too many threads, blocks, registers or bytes of shared memory. Other kernels can still run.
bool meansRefusedLaunch(cudaError_t error);

// As many runs of this length as fit into two seconds: at most `wanted`, and otherwise at least 3.
int affordableRepeats(int wanted, double microseconds);

// Fills in the median, minimum and maximum of at least one time, and how many there are.
void summarize(std::vector<double> microseconds, Timed& timed);

}  // namespace samples

#ifdef __CUDACC__
#include "helper_kernels.cuh"

inline samples::Bench::Bench(const Options& parsedOptions, const ResultLines& lines)
    : Report(parsedOptions, lines),
      device(openDevice()),
      emptyCache_(emptyCacheByReading),
      keepBusy_(keepBusyBySpinning) {}
#endif
