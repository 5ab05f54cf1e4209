// Bench times the whole of a form. A latency is only a part of it, which the form times itself.
#pragma once

#include <vector>

#include "helper_bench.h"
#include "helper_stopwatch.h"

// Checks each form, runs it --repeats times, and checks it again. Every run must set `latency`, in
// microseconds.
inline std::vector<samples::Timed> timeLatencies(samples::Bench& bench,
                                                 const std::vector<samples::Form>& forms,
                                                 const double& latency) {
  using namespace samples;
  const CacheEvictor cache(bench.device, Method{emptyCacheByReading});
  std::vector<Timed> all;
  for (const Form& form : forms) {
    const Variant variant = variantOf(form);
    all.push_back({{variant.name, variant.label, variant.bytes, "host"}, form.name});
    if (!runAndCheck(bench, variant)) continue;

    Stopwatch stopwatch(bench, variant);
    std::vector<double> latencies(bench.options.repeats);
    for (double& one : latencies) {
      stopwatch.runOnHostClock(cache);
      one = latency;
    }
    if (!bench.checkForm(variant.name, " after timing", variant.check(), stopwatch.fault()))
      continue;
    all.back().repeats = bench.options.repeats;
    summarize(latencies, all.back());
    bench.addMeasurement(all.back());
  }
  return all;
}
