// All that a sample's harness needs. Include it from a .cu file, below the lesson.
//
//   Bench bench(options);
//   const Problem sums{{bytes}, {deviceOutput(sum, count, expected)}};
//   const auto naive = bench.time("naive", "one float a thread", sums, [&] { addNaively(...); });
//   const auto tuned = bench.time("tuned", "16-byte loads", sums, [&] { addWide(...); });
//   bench.ratio(tuned, naive);  // tuned_vs_naive
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "helper_data.h"
#include "helper_kernels.cuh"
#include "helper_memory.h"
#include "helper_options.h"
#include "helper_owners.h"
#include "helper_problem.h"
#include "helper_report.h"
#include "helper_text.h"
#include "helper_timing.h"

namespace samples {

struct Timed : Measurement {
  std::string form;  // The name without the problem's suffix.
};

// A report with its device open, which times forms.
class Bench : public Report {
 public:
  explicit Bench(const Options& parsedOptions, const ResultLines& lines = {})
      : Report(parsedOptions, lines), device(openDevice()) {}

  // Runs the form once and checks it.
  void verify(const std::string& name, const Problem& problem, const std::function<void()>& run) {
    samples::verify(*this, variantOf({name, "", problem, run}));
  }

  // Checks the form, times it with a cold L2 cache, and checks it again.
  Timed time(const std::string& name, const std::string& label, const Problem& problem,
             const std::function<void()>& run) {
    return timeInTurn({{name, label, problem, run}})[0];
  }

  // For forms that race closely: auto [ours, theirs] = bench.timeInTurn({{...}, {...}});
  template <std::size_t kCount>
  std::array<Timed, kCount> timeInTurn(const Form (&forms)[kCount]) {
    const std::vector<Timed> all = timeAllInTurn({forms, forms + kCount});
    std::array<Timed, kCount> timed;
    std::copy(all.begin(), all.end(), timed.begin());
    return timed;
  }

  // The same, where the machine decides which forms there are.
  std::vector<Timed> timeAllInTurn(const std::vector<Form>& forms) {
    std::vector<Variant> variants;
    variants.reserve(forms.size());
    for (const Form& form : forms) variants.push_back(variantOf(form));
    const Method method{emptyCacheByReading, true, keepBusyBySpinning};
    const auto measurements = measureInTurn(*this, variants, method);
    std::vector<Timed> timed(forms.size());
    for (std::size_t i = 0; i < forms.size(); ++i) timed[i] = {measurements[i], forms[i].name};
    return timed;
  }

  // How many times as fast `ours` is, by time. Use the second where the amounts of work differ.
  void ratio(const Timed& ours, const Timed& theirs) {
    addRatio(ours.form + "_vs_" + theirs.name, ours.name, theirs.name);
  }
  void rateRatio(const Timed& ours, const Timed& theirs) {
    addRateRatio(ours.form + "_vs_" + theirs.name, ours.name, theirs.name);
  }

  const int device;
};

}  // namespace samples
