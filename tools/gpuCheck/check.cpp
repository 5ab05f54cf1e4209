#include "check.h"

#include <future>
#include <mutex>

#include "helper_text.h"
#include "interruption.h"

namespace gpucheck {
namespace {

using samples::formatQuantity;

// One hang may be the sample's own fault. Two are taken for the GPU's, since waiting out the
// deadline of every sample would outlast the job that runs the check, and lose the report.
constexpr std::size_t kMostHangs = 2;

// Why nothing more is to be run on the GPU of this run, which is the latest. Empty if it goes on.
std::string reasonToGiveUp(const Check& check, const Run& latest) {
  // Each further run would leave one more process stuck.
  if (latest.unkillable) return latest.sample + " is stuck on this GPU";
  Words hung;
  for (const Run& run : check.runs) {
    if (run.gpu == latest.gpu && run.timedOut) hung.push_back(run.sample);
  }
  return hung.size() < kMostHangs ? "" : join(hung, " and ") + " hung on this GPU";
}

void runAll(Check& check, const std::function<void(const Run&)>& announce) {
  const Settings& settings = check.settings;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::mutex recording;
  auto runOn = [&](int index, bool withFloors) {
    Gpu& gpu = check.gpus[index];
    for (const std::string& sample : settings.samples) {
      if (interruption() != 0) return;
      if ((settings.floors.count(sample) != 0) != withFloors) continue;
      Run run = runSample(folder / sample, gpu, settings);
      const std::lock_guard lock(recording);
      announce(check.runs.emplace_back(std::move(run)));
      if (gpu.fault.empty()) gpu.fault = reasonToGiveUp(check, check.runs.back());
    }
  };

  std::vector<std::future<void>> sideBySide;
  sideBySide.reserve(check.chosen.size());
  for (const int index : check.chosen) {
    sideBySide.push_back(std::async(std::launch::async, runOn, index, false));
  }
  for (std::future<void>& gpu : sideBySide) gpu.get();
  // GPUs share links and host memory, so a rate is held to a floor only with nothing else running.
  for (const int index : check.chosen) runOn(index, true);
}

void sortRuns(Check& check) {
  const Words& order = check.settings.samples;
  auto place = [&](const Run& run) {
    return std::pair(run.gpu, std::find(order.begin(), order.end(), run.sample));
  };
  std::sort(check.runs.begin(), check.runs.end(),
            [&](const Run& a, const Run& b) { return place(a) < place(b); });
}

// A copy is the work of a copy engine, so even a checked one says nothing of the multiprocessors.
bool provesComputing(const Run& run, const Build& build) {
  return run.status == Status::kPassed && run.result && run.result->passedChecks > 0 &&
         !contains(build.utilities, run.sample);
}

// A GPU on which nothing failed has still to be shown to work. A user who chose the samples gets
// the verdict on those, so then any pass will do.
void requireProof(Check& check) {
  const Settings& settings = check.settings;
  auto isUtility = [&](const std::string& name) {
    return contains(settings.build.utilities, name);
  };
  const bool onlyUtilities =
      std::all_of(settings.samples.begin(), settings.samples.end(), isUtility);
  const bool anyPass = !settings.only.empty() || (!settings.skip.empty() && onlyUtilities);
  Words unproven;
  for (const int index : check.chosen) {
    auto tells = [&](const Run& run) {
      if (run.gpu != index || run.status == Status::kWaived) return false;
      return anyPass || run.status == Status::kFailed || provesComputing(run, settings.build);
    };
    if (std::none_of(check.runs.begin(), check.runs.end(), tells)) {
      unproven.push_back(std::to_string(index));
    }
  }
  if (unproven.empty()) return;
  const std::string none = anyPass ? "none of the chosen samples" : "no sample that computes";
  check.problems.push_back(none + " passed on GPU " + join(unproven, ", "));
}

// The samples that a pass says nothing about. Those that --only leaves out go without saying.
Words untested(const Check& check) {
  const Settings& settings = check.settings;
  Words samples;
  for (const std::string& sample : settings.samples) {
    Words gpus;
    for (const Run& run : check.runs) {
      if (run.sample != sample || run.status != Status::kWaived) continue;
      gpus.push_back(std::to_string(run.gpu));
    }
    if (gpus.empty()) continue;
    const bool everywhere = gpus.size() == check.chosen.size();
    samples.push_back(everywhere ? sample : sample + " (GPU " + join(gpus, ", ") + ")");
  }
  for (const std::string& sample : settings.skip) samples.push_back(sample + " (skipped)");
  if (!settings.only.empty()) return samples;
  for (const std::string& sample : settings.build.leftOut) {
    samples.push_back(sample + " (not built)");
  }
  return samples;
}

}  // namespace

std::size_t Check::count(Status status) const {
  return std::count_if(runs.begin(), runs.end(),
                       [&](const Run& run) { return run.status == status; });
}

std::string Check::reason() const {
  if (passed()) {
    const std::size_t waived = count(Status::kWaived);
    const Words gaps = untested(*this);
    return formatQuantity(count(Status::kPassed), "run") + " passed on " +
           formatQuantity(chosen.size(), "GPU") +
           (waived == 0 ? "" : ", " + std::to_string(waived) + " waived") +
           (gaps.empty() ? "" : "; untested: " + join(gaps, ", "));
  }
  Words failedSamples;
  for (const Run& run : runs) {
    if (run.status == Status::kFailed && !contains(failedSamples, run.sample)) {
      failedSamples.push_back(run.sample);
    }
  }
  Words reasons = problems;
  if (!failedSamples.empty()) {
    reasons.push_back(std::to_string(count(Status::kFailed)) + " of " +
                      formatQuantity(runs.size(), "run") + " failed: " + join(failedSamples, ", "));
  }
  return join(reasons, "; ");
}

Check planCheck(const Settings& settings) {
  Check check(settings);
  try {
    check.gpus = listGpus(settings.timeout);
  } catch (const std::exception& error) {
    check.problems.emplace_back(error.what());
    return check;
  }
  const int count = static_cast<int>(check.gpus.size());
  if (settings.expectedGpus && *settings.expectedGpus != count) {
    check.problems.push_back("expected " + formatQuantity(*settings.expectedGpus, "GPU") +
                             ", but CUDA shows " + std::to_string(count) + visibilityNote());
  }
  if (settings.device && *settings.device >= count) {
    check.problems.push_back("device " + std::to_string(*settings.device) +
                             " does not exist: the last one is device " +
                             std::to_string(count - 1));
  }
  for (int index = 0; index < count; ++index) {
    if (settings.device.value_or(index) == index) check.chosen.push_back(index);
  }
  return check;
}

void runCheck(Check& check, const std::function<void(const Run&)>& announce) {
  try {
    runAll(check, announce);
  } catch (const std::exception& error) {
    check.problems.push_back(std::string("the check broke off: ") + error.what());
  }
  sortRuns(check);
  if (interruption() != 0) {
    check.problems.push_back("interrupted by " + describeSignal(interruption()));
  } else {
    requireProof(check);
  }
}

}  // namespace gpucheck
