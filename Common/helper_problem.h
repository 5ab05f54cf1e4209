// A problem says what is to be computed. A form is one way to compute it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "helper_compare.h"
#include "helper_data.h"

namespace samples {

// What one run does, for its rate: in FLOP/s if there are flops, else in bytes a second.
struct Work {
  std::size_t bytes = 0;
  double flops = 0;
};

// An array that every form must fill, and what it must hold.
struct Output {
  void* data = nullptr;
  std::size_t count = 0;
  std::size_t elementBytes = 0;
  bool integers = false;
  bool onDevice = false;
  std::function<Comparison()> compare;
  bool poisoned = true;  // Before every run.
};

// Gives the output a `compare` for all of its array.
Output comparedBy(CompareSlice compareSlice, Output output);

// Element i must be expected(i). The output keeps a copy of `expected`.
template <typename T, typename Expected>
Output hostOutput(T* data, std::size_t count, Expected expected, Tolerance tolerance = kExact) {
  return comparedBy(sliceComparer<T>(std::move(expected), tolerance),
                    {data, count, sizeof(T), std::is_integral_v<T>, false, {}});
}

template <typename T, typename Expected>
Output deviceOutput(T* data, std::size_t count, Expected expected, Tolerance tolerance = kExact) {
  return comparedBy(sliceComparer<T>(std::move(expected), tolerance),
                    {data, count, sizeof(T), std::is_integral_v<T>, true, {}});
}

// For an output that is an input too, so that the problem's `reset` rewrites it.
Output inPlace(Output output);

// For a result that is gone by the end of the run, so that the run has to compare it on the way.
Output passingOutput(std::function<Comparison()> findings);

struct Problem {
  Work work;
  std::vector<Output> outputs;

  // Before every run, untimed, once the outputs are poisoned: restores inputs that a run changes,
  // and poisons any scratch memory in which the last run's values could hide a missing step.
  std::function<void()> reset = {};

  // If set, a form only queues work in this stream, and the GPU's clock times it. If not, a form
  // returns when its result is complete, and the host's clock times it.
  std::optional<cudaStream_t> timedStream = std::nullopt;

  // Ends the name of each measurement, where the same forms solve several problems: "_small".
  std::string suffix = {};

  // For a latency, which is only a part of a run: each run writes its microseconds here.
  const double* ownTime = nullptr;

  // For an array that the run itself allocates: each run describes it here.
  const Output* lateOutput = nullptr;

  // Each returns a copy with one thing changed: Problem{work, outputs}.in(stream).named("_small").
  [[nodiscard]] Problem in(cudaStream_t stream) const;
  [[nodiscard]] Problem named(const std::string& moreSuffix) const;
  [[nodiscard]] Problem expecting(Output output) const;  // In place of its outputs.
  // These two add to `reset`.
  [[nodiscard]] Problem resetBy(std::function<void()> step) const;
  template <typename T>
  [[nodiscard]] Problem poisoning(T* deviceScratch, std::size_t count) const {
    return poisoningBytes(deviceScratch, count * sizeof(T));
  }
  [[nodiscard]] Problem poisoningBytes(void* deviceScratch, std::size_t bytes) const;

  void prepare() const;  // Poisons the outputs, and calls `reset`.
};

// What a form is to its lesson. The usual ratios, the charts and the tools go by this.
enum class Role { Step, Library, Limit, Alternative };

// What a form says of itself, and so what its measurement says.
struct Facts {
  std::string name;   // With the suffix, up to 18 characters fit the table,
  std::string label;  // and up to 34 here.
  Role role = Role::Alternative;
  int step = 0;
  bool usesGpu = true;
  bool comparesRates = false;
  std::string unmetNeed = {};  // If there is one, the form does not run.
};

struct Form : Facts {
  Form(std::string formName, std::string whatItDoes, Problem itsProblem,
       std::function<void()> work = {});
  Form(const Form& other);
  Form& operator=(const Form& other);
  ~Form();

  // Each returns a copy with one thing changed.
  [[nodiscard]] Form on(const Problem& itsProblem) const;
  // Unless `isMet`, the harness skips the form, with a note that ends "which needs <need>."
  [[nodiscard]] Form needing(bool isMet, const std::string& need) const;
  // Its time is mostly the CPU's, so its speed says nothing about the GPU.
  [[nodiscard]] Form onCpu() const;
  // It does another amount of work than the others, so its ratios compare rates and not times.
  [[nodiscard]] Form byRate() const;
  // It is not timed in turn with the others: a slow form would change the clocks for the next.
  [[nodiscard]] Form alone() const;

  std::string fullName() const { return name + problem.suffix; }
  void execute() const;  // Calls `run`, in an NVTX range of that name.
  Comparison check() const;

  Problem problem;
  std::function<void()> run;
  bool isTimedAlone = false;
};

// A form of each role. These have no problem until Bench::compare or `on` gives them one.
Form step(int number, std::string name, std::string label, std::function<void()> run);
Form library(std::string name, std::string label, std::function<void()> run);
Form limit(std::string name, std::string label, std::function<void()> run);
Form alternative(std::string name, std::string label, std::function<void()> run);

}  // namespace samples
