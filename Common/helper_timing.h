// Checks a variant, then times it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "helper_compare.h"
#include "helper_report.h"

namespace samples {

// One way to do a piece of work.
struct Variant {
  Variant(std::string variantName, std::string whatItDoes, std::size_t usefulBytes)
      : name(std::move(variantName)), label(std::move(whatItDoes)), bytes(usefulBytes) {}

  std::string name;   // Up to 19 characters fit the table,
  std::string label;  // and up to 34 here.
  std::size_t bytes;  // Counted in the rate.

  std::function<void()> prepare;      // Untimed, before every run: poisons outputs, resets inputs.
  std::function<void()> run;          // The work. It returns when the result is complete.
  std::function<Comparison()> check;  // Untimed.

  // If set, `run` only queues work in this stream, and the GPU's clock times it, not the host's.
  std::optional<cudaStream_t> timedStream;
};

// Runs the variant once and checks it.
void verify(Report& report, const Variant& variant);

// Verifies the variant, warms it up, times --repeats runs that each start with a cold L2 cache,
// and checks the last of those too.
void measure(Report& report, const Variant& variant);

// Fills in the median, minimum and maximum of at least one time.
void summarize(std::vector<double> microseconds, Measurement& measurement);

}  // namespace samples
