#include <cmath>

#include "helper_machine.h"
#include "helper_options.h"
#include "helper_text.h"
#include "reports.h"

namespace gpucheck {
namespace {

namespace json = samples::json;

std::string stringOrNull(const std::string& text) {
  return text.empty() ? "null" : json::string(text);
}

template <typename Number>
std::string numberOrNull(const std::optional<Number>& number) {
  return number ? std::to_string(*number) : "null";
}

std::string toJson(const std::string& word) { return json::string(word); }

std::string toJson(const Gpu& gpu) {
  return json::object({{"index", std::to_string(gpu.index)},
                       {"name", json::string(gpu.name)},
                       {"uuid", json::string(gpu.uuid)},
                       {"pci_address", json::string(gpu.pciAddress)}});
}

std::string toJson(const Run& run) {
  return json::object({{"sample", json::string(run.sample)},
                       {"gpu", std::to_string(run.gpu)},
                       {"status", json::string(nameOf(run.status))},
                       {"reason", json::string(run.reason)},
                       {"seconds", json::number(std::round(run.seconds * 1e3) / 1e3)},
                       {"result", run.result ? run.result->json : "null"}});
}

template <typename Item>
std::string arrayOf(const std::vector<Item>& items) {
  std::vector<std::string> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(toJson(item));
  return json::array(values);
}

std::string optionsOf(const Settings& settings) {
  Words floors;
  for (const auto& [sample, own] : settings.floors) {
    for (const std::string& floor : own) floors.push_back(join({sample, floor}, "."));
  }
  return json::object({{"device", numberOrNull(settings.device)},
                       {"expect_gpus", numberOrNull(settings.expectedGpus)},
                       {"only", arrayOf(settings.only)},
                       {"skip", arrayOf(settings.skip)},
                       {"at_least", arrayOf(floors)},
                       {"seed", numberOrNull(settings.seed)},
                       {"timeout", std::to_string(settings.timeout.count())},
                       {"benchmark", json::boolean(settings.benchmark)},
                       {"strict", json::boolean(settings.strict)}});
}

}  // namespace

std::string jsonReport(const Check& check) {
  const std::string host = json::object(
      {{"name", stringOrNull(samples::hostName())}, {"cpu", stringOrNull(samples::cpuModel())}});
  return json::object({{"schema", "1"},
                       {"program", json::string("gpuCheck")},
                       {"sample", json::string("gpuCheck")},
                       {"version", json::string(samples::kVersion)},
                       {"status", json::string(check.passed() ? "passed" : "failed")},
                       {"reason", json::string(check.reason())},
                       {"time", json::string(samples::formatTime(std::time(nullptr)))},
                       {"host", host},
                       {"gpus", arrayOf(check.gpus)},
                       {"runs", arrayOf(check.runs)},
                       {"options", optionsOf(check.settings)},
                       {"not_built", arrayOf(check.settings.build.leftOut)}}) +
         "\n";
}

}  // namespace gpucheck
