#include "helper_report.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <iomanip>
#include <new>
#include <sstream>

#include "helper_cuda.h"
#include "helper_file.h"
#include "helper_machine.h"
#include "helper_text.h"

namespace samples {
namespace {

constexpr int kSchema = 1;

Report* activeReport = nullptr;
std::terminate_handler earlierTerminateHandler = nullptr;

std::string tableRow(const std::string& name, const std::string& label, const std::string& median,
                     const std::string& spread, const std::string& rate) {
  std::ostringstream row;
  row << "  " << std::left << std::setw(20) << name + " " << std::setw(35) << label << std::right
      << std::setw(8) << median << std::setw(7) << spread << std::setw(8) << " " + rate << "\n";
  return row.str();
}

std::string describeCapability(int capability) {
  return std::to_string(capability / 10) + "." + std::to_string(capability % 10);
}

std::string stringOrNull(const std::string& text) {
  return text.empty() ? "null" : json::string(text);
}

}  // namespace

void failOnUncaughtException() {
  try {
    if (const auto exception = std::current_exception()) std::rethrow_exception(exception);
  } catch (const std::bad_alloc&) {
    fail("out of host memory; try a smaller --size");
  } catch (const std::exception& error) {
    fail(error.what());
  } catch (...) {
    fail("an unknown exception was thrown");
  }
  fail("std::terminate was called");
}

Report::Report(const Options& parsedOptions, ResultLines lines)
    : options(parsedOptions), resultLines_(std::move(lines)), choice_(options.forms) {
  activeReport = this;
  announceStop = [](int code, const std::string& reason) {
    const std::string& form = activeReport->blamedForm_;
    const bool blames = code == EXIT_FAILURE && !form.empty();
    return activeReport->conclude(code, blames ? form + ": " + reason : reason);
  };
  earlierTerminateHandler = std::set_terminate(failOnUncaughtException);
#ifdef SIGXFSZ
  // A write beyond `ulimit -f` then fails like any other, where the signal would leave no verdict.
  const auto earlier = std::signal(SIGXFSZ, SIG_IGN);
  if (earlier != SIG_DFL) std::signal(SIGXFSZ, earlier);
#endif
}

Report::~Report() {
  if (!wrongForms_.empty() && !concluded_) fail("");  // Even a main that never calls finish().
  std::set_terminate(earlierTerminateHandler);
  announceStop = printVerdict;
  activeReport = nullptr;
}

int Report::openDevice(int floor) {
  selectDevice(options.device);
  const std::string name = identifyDevice(options.device);
  print(
      wrapText("", options.sample + " on device " + std::to_string(options.device) + ", " + name));
  if (floor > 0) requireCapability(floor);
  return options.device;
}

void Report::requireCapability(int floor) const {
  const int capability = 10 * deviceAttribute(cudaDevAttrComputeCapabilityMajor, options.device) +
                         deviceAttribute(cudaDevAttrComputeCapabilityMinor, options.device);
  if (capability < floor) {
    waive("this sample needs compute capability " + describeCapability(floor) +
          ", and this device has " + describeCapability(capability));
  }
  if (CUDART_VERSION >= 13000 && capability < 75) {
    fail("this card needs CUDA 12, because CUDA 13 cannot build for compute capability " +
         describeCapability(capability));
  }
}

std::string Report::identifyDevice(int device) {
  cudaDeviceProp properties{};
  checkCudaErrors(cudaGetDeviceProperties(&properties, device));
  int driverVersion = 0;
  checkCudaErrors(cudaDriverGetVersion(&driverVersion));
  const std::string capability =
      std::to_string(properties.major) + "." + std::to_string(properties.minor);
  device_ = json::object({{"index", std::to_string(device)},
                          {"name", json::string(properties.name)},
                          {"compute_capability", json::string(capability)},
                          {"multiprocessors", std::to_string(properties.multiProcessorCount)},
                          {"memory_bytes", std::to_string(properties.totalGlobalMem)},
                          {"driver_cuda", json::string(describeVersion(driverVersion))},
                          {"toolkit", json::string(describeVersion(CUDART_VERSION))},
                          {"driver", stringOrNull(driverRelease())},
                          {"uuid", json::string(uuidOf(properties))},
                          {"pci_address", json::string(pciAddressOf(properties))}});
  return properties.name;
}

void Report::section(const std::string& title) {
  section_ = title;
  print("\n" + wrapText("", title));
}

std::string Report::recordCheck(const std::string& name, const Comparison& comparison,
                                const std::string& error) {
  const bool passed = error.empty() && comparison.passed();
  const std::string fault = passed ? "" : error.empty() ? comparison.describe() : error;
  json::Members members{{"name", json::string(name)},
                        {"elements", std::to_string(comparison.count)},
                        {"matched", std::to_string(comparison.matched)},
                        {"passed", json::boolean(passed)}};
  if (!passed) members.emplace_back("reason", json::string(fault));
  checks_.push_back(json::object(members));
  return passed ? "" : name + ": " + fault;
}

void Report::check(const std::string& name, const Comparison& comparison) {
  if (const std::string fault = recordCheck(name, comparison, ""); !fault.empty()) fail(fault);
}

bool Report::wantsForm(const std::string& form, const std::string& name) {
  const bool wanted = choice_.wants(form, name);
  if (!wanted) untimedForms_.insert(name);
  return wanted;
}

bool Report::checkForm(const std::string& name, const std::string& when,
                       const Comparison& comparison, const std::string& error) {
  const std::string fault = recordCheck(name + when, comparison, error);
  if (fault.empty()) return true;
  if (wrongForms_.empty()) firstFault_ = fault;
  wrongForms_.push_back(name);
  untimedForms_.insert(name);
  print(wrapText("  WRONG ", fault));
  return false;
}

std::string Report::describeWrongForms() const {
  if (wrongForms_.size() == 1) return firstFault_;
  return firstFault_ +
         "; also wrong: " + joinWithCommas({wrongForms_.begin() + 1, wrongForms_.end()});
}

void Report::addMeasurement(const Measurement& measurement) {
  const bool startsTable = measurements_.empty() || measurements_.back().section != section_ ||
                           measurements_.back().rateUnit() != measurement.rateUnit();
  measurements_.push_back({measurement, section_});
  if (showsTable_) printRow(measurement, startsTable);
}

// Rows are printed as they come, so the first that reaches a TFLOP/s gets a new heading.
void Report::printRow(const Measurement& measurement, bool startsTable) {
  const bool large = measurement.flops > 0 && measurement.rate() >= 1000;
  if (startsTable || (large && !showsTeraflops_)) {
    showsTeraflops_ = large;
    print(tableRow("form", "", "median", "spread", large ? "TFLOP/s" : measurement.rateUnit()));
  }
  const double spread = (measurement.maximum - measurement.minimum) / measurement.median;
  print(tableRow(measurement.name, measurement.label, formatDuration(measurement.median),
                 std::to_string(std::lround(100 * spread)) + "%",
                 formatFigure(measurement.rate() / (showsTeraflops_ ? 1000 : 1))));
}

const Measurement* Report::findMeasurement(const std::string& name) const {
  const auto found = std::find_if(measurements_.begin(), measurements_.end(),
                                  [&](const Measurement& known) { return known.name == name; });
  return found == measurements_.end() ? nullptr : &*found;
}

const Measurement& Report::measurementNamed(const std::string& name) const {
  const Measurement* found = findMeasurement(name);
  if (found == nullptr) fail("a ratio needs '" + name + "', which was not measured");
  return *found;
}

bool Report::eitherIsUntimed(const std::string& variant, const std::string& baseline) const {
  return untimedForms_.count(variant) + untimedForms_.count(baseline) > 0;
}

void Report::addRatio(const std::string& name, const std::string& variant,
                      const std::string& baseline) {
  if (eitherIsUntimed(variant, baseline)) return;
  const Measurement& ours = measurementNamed(variant);
  const Measurement& theirs = measurementNamed(baseline);
  recordRatio(name, theirs.median / ours.median, theirs);
}

void Report::addRateRatio(const std::string& name, const std::string& variant,
                          const std::string& baseline) {
  if (eitherIsUntimed(variant, baseline)) return;
  const Measurement& ours = measurementNamed(variant);
  const Measurement& theirs = measurementNamed(baseline);
  if (ours.rateUnit() != theirs.rateUnit()) fail(name + " compares rates of different units");
  recordRatio(name, ours.rate() / theirs.rate(), theirs);
}

void Report::recordRatio(const std::string& name, double ratio, const Measurement& theirs) {
  ratios_.emplace_back(name, json::number(ratio));
  const std::string line = "  => " + name + ": " + formatFigure(ratio) + "x the speed";
  const std::string baseline = " of " + theirs.name;
  print(line + (line.size() + baseline.size() <= kColumns ? baseline : "") + "\n");
}

void Report::observe(const std::string& name, double value, const std::string& sentence) {
  observations_.emplace_back(name, json::number(value));
  if (!sentence.empty()) print(wrapText("  ", sentence));
}

void Report::note(const std::string& sentence) {
  notes_.push_back(json::string(sentence));
  print(wrapText("  ", sentence));
}

std::string Report::missedFloors() const {
  std::string missed;
  for (const Floor& floor : options.floors) {
    const Measurement* run = findMeasurement(floor.name);
    if (run != nullptr && isFinite(run->rate()) && run->rate() >= floor.rate) continue;
    if (!missed.empty()) missed += "; ";
    if (run == nullptr) {
      missed += "--at-least names '" + floor.name + "', which was not measured";
    } else {
      missed += floor.name + " reached " + formatFigure(run->rate()) + " " + run->rateUnit() +
                ", " + formatFigure(100 * (1 - run->rate() / floor.rate)) +
                "% below its floor of " + json::number(floor.rate);
    }
  }
  return missed;
}

int Report::finish() {
  if (checks_.empty() && choice_.complaint().empty()) return conclude(EXIT_FAILURE, "no check ran");
  const std::string checks =
      checks_.size() == 1 ? "1 check" : "all " + std::to_string(checks_.size()) + " checks";
  return finishWithoutChecks(checks + " matched the reference");
}

int Report::finishWithoutChecks(const std::string& reason) {
  const std::string unknown = choice_.complaint();
  if (!unknown.empty() || !wrongForms_.empty()) return conclude(EXIT_FAILURE, unknown);
  const std::string missed = missedFloors();
  return missed.empty() ? conclude(EXIT_SUCCESS, reason) : conclude(EXIT_FAILURE, missed);
}

void Report::print(const std::string& text) const {
  if (options.json) return;
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);  // Shows progress through a pipe too.
}

std::string Report::toJson(const std::string& status, const std::string& reason) const {
  std::vector<std::string> measurements;
  measurements.reserve(measurements_.size());
  for (const SectionMeasurement& run : measurements_) {
    measurements.push_back(json::object({{"name", json::string(run.name)},
                                         {"label", json::string(run.label)},
                                         {"section", json::string(run.section)},
                                         {"clock", json::string(run.clock)},
                                         {"unit", json::string("us")},
                                         {"median", json::number(run.median)},
                                         {"minimum", json::number(run.minimum)},
                                         {"maximum", json::number(run.maximum)},
                                         {"bytes", std::to_string(run.bytes)},
                                         {"flops", json::number(run.flops)},
                                         {"rate", json::number(run.rate())},
                                         {"rate_unit", json::string(run.rateUnit())},
                                         {"repeats", std::to_string(run.repeats)}}));
  }
  std::vector<std::string> forms(options.forms.size());
  std::transform(options.forms.begin(), options.forms.end(), forms.begin(), json::string);
  const std::string settings = json::object({{"size", std::to_string(options.size)},
                                             {"seed", std::to_string(options.seed)},
                                             {"repeats", std::to_string(options.repeats)},
                                             {"benchmark", json::boolean(options.benchmark)},
                                             {"forms", json::array(forms)}});
  const std::string host =
      json::object({{"name", stringOrNull(hostName())}, {"cpu", stringOrNull(cpuModel())}});
  return json::object({{"schema", std::to_string(kSchema)},
                       {"sample", json::string(options.sample)},
                       {"status", json::string(status)},
                       {"reason", json::string(reason)},
                       {"device", device_},
                       {"options", settings},
                       {"checks", json::array(checks_)},
                       {"measurements", json::array(measurements)},
                       {"ratios", json::object(ratios_)},
                       {"observations", json::object(observations_)},
                       {"notes", json::array(notes_)},
                       {"version", json::string(kVersion)},
                       {"host", host},
                       {"time", json::string(formatTime(std::time(nullptr)))}});
}

int Report::conclude(int code, std::string reason) {
  concluded_ = true;
  if (!wrongForms_.empty()) {
    code = EXIT_FAILURE;
    reason = describeWrongForms() + (reason.empty() ? "" : "; then " + reason);
  }
  if (code == EXIT_WAIVED && options.strict) {
    code = EXIT_FAILURE;
    reason += " (strict mode allows no waiver)";
  }
  auto verdict = [&](const char* passed, const char* waived, const char* failed) {
    return code == EXIT_SUCCESS ? passed : code == EXIT_WAIVED ? waived : failed;
  };
  auto object = [&] { return toJson(verdict("passed", "waived", "failed"), reason) + "\n"; };
  if (!options.jsonFile.empty()) {
    if (const std::string error = writeFile(options.jsonFile, object()); !error.empty()) {
      reason = code == EXIT_SUCCESS ? error : reason + "; " + error;
      code = EXIT_FAILURE;
    }
  }
  if (options.json) {
    std::fputs(object().c_str(), stdout);
  } else {
    std::replace(reason.begin(), reason.end(), '\n', ' ');  // The verdict is the last line.
    std::string result = code == EXIT_SUCCESS ? resultLines_.ifPassed : resultLines_.otherwise;
    if (!result.empty()) result += "\n";
    std::printf("%s%s%s: %s\n", section_.empty() ? "" : "\n", result.c_str(),
                verdict("PASSED", "WAIVED", "FAILED"), reason.c_str());
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    std::fputs("FAILED: the report could not be written to standard output\n", stderr);
    return EXIT_FAILURE;
  }
  return code;
}

}  // namespace samples
