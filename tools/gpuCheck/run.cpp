#include "run.h"

#include <unistd.h>

#include <utility>

#include "child.h"
#include "helper_cuda.h"
#include "helper_multiprocess.h"

namespace gpucheck {
namespace {

Words commandFor(const std::filesystem::path& program, const Settings& settings) {
  // A pipe, so that no folder need be writable.
  Words command{program, "--json-file=/proc/self/fd/" + std::to_string(kResultDescriptor)};
  if (settings.benchmark) command.emplace_back("--benchmark");
  if (settings.strict) command.emplace_back("--strict");
  const auto floors = settings.floors.find(program.filename());
  if (floors != settings.floors.end()) {
    for (const std::string& floor : floors->second) command.push_back("--at-least=" + floor);
  }
  return command;
}

// A sample with no inputs, such as deviceQuery, refuses a seed before it does anything else.
Ending runWithSeed(const Words& command, const Gpu& gpu, const Settings& settings) {
  if (settings.seed) {
    Words seeded = command;
    seeded.push_back("--seed=" + std::to_string(*settings.seed));
    Ending ending = runProgram(seeded, kVisibleDevices, gpu.selector, settings.timeout);
    const bool refused = ending.exitedWith(samples::kExitUsage) &&
                         ending.errors.find("unknown option '--seed=") != std::string::npos;
    if (!refused) return ending;
  }
  return runProgram(command, kVisibleDevices, gpu.selector, settings.timeout);
}

// Why this waiver is a failure, or empty if it may stand.
std::string objectionToWaiver(const Run& run, const Settings& settings) {
  // A sample waives before it has opened a device only if it finds none.
  if (run.result && run.result->uuid.empty()) return "this GPU was there when the check began";
  if (settings.floors.count(run.sample) != 0) return "so its floor was not measured";
  return settings.strict ? "strict mode allows no waiver" : "";
}

void execute(Run& run, const std::filesystem::path& program, const Gpu& gpu,
             const Settings& settings) {
  samples::checkSystem(access(program.c_str(), X_OK), program.c_str());
  const auto start = std::chrono::steady_clock::now();
  Ending ending = runWithSeed(commandFor(program, settings), gpu, settings);
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  static_cast<Verdict&>(run) = judge(ending, run.sample, gpu);
  run.timedOut = ending.cause == Ending::Cause::kDeadline;
  run.unkillable = ending.unkillable;
  run.output = std::move(ending.output);
  run.errors = std::move(ending.errors);
}

}  // namespace

Run runSample(const std::filesystem::path& program, const Gpu& gpu, const Settings& settings) {
  Run run;
  run.sample = program.filename();
  run.gpu = gpu.index;
  if (!gpu.fault.empty()) {
    run.reason = "not run: " + gpu.fault;
    return run;
  }
  try {
    execute(run, program, gpu, settings);
  } catch (const std::system_error& error) {
    run.reason = std::string("could not be run: ") + error.what();
  }
  if (run.status != Status::kWaived) return run;
  if (const std::string objection = objectionToWaiver(run, settings); !objection.empty()) {
    run.status = Status::kFailed;
    run.reason += " (" + objection + ")";
  }
  return run;
}

}  // namespace gpucheck
