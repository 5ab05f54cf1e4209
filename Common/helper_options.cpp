#include "helper_options.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <locale>
#include <sstream>
#include <utility>

#include "helper_cuda.h"

namespace samples {
namespace {

constexpr int kPlainRepeats = 5;
constexpr int kBenchmarkRepeats = 21;
constexpr int kMostRepeats = 1000;

std::string twoDefaults(std::size_t plain, std::size_t benchmark) {
  return std::to_string(plain) + ", or " + std::to_string(benchmark) + " with --benchmark";
}

}  // namespace

Floor parseFloor(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  Floor floor{text.substr(0, colon), 0};
  std::istringstream number(colon == std::string::npos ? "" : text.substr(colon + 1));
  number.imbue(std::locale::classic());
  if (floor.name.empty() || !(number >> floor.rate) || !number.eof() || floor.rate <= 0) {
    throw UsageError("--at-least takes a name, a colon and a rate above 0, such as 12.5, not '" +
                     text + "'");
  }
  return floor;
}

std::uint64_t parseNumber(const std::string& option, const std::string& text, std::uint64_t minimum,
                          std::uint64_t maximum) {
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end || value < minimum || value > maximum) {
    throw UsageError("--" + option + " takes a whole number from " + std::to_string(minimum) +
                     " to " + std::to_string(maximum) + ", not '" + text + "'");
  }
  return value;
}

template <typename Integer>
void Options::addNumber(const std::string& name, const std::string& description, Integer& target,
                        std::uint64_t minimum, std::uint64_t maximum, const std::string& defaults) {
  const std::string range = std::to_string(minimum) + " to " + std::to_string(maximum);
  auto store = [=, &target](const std::string& text) {
    target = static_cast<Integer>(parseNumber(name, text, minimum, maximum));
  };
  add(name, "N", description + " (" + range + "; default " + defaults + ")", store);
  entries_.back().value = [&target] { return std::to_string(target); };
}

Options::Options(std::string sampleName, std::string question, const SizeOption& sizeOption)
    : sample(std::move(sampleName)),
      strict(strictByEnvironment()),
      question_(std::move(question)),
      sizeOption_(sizeOption) {
  addFlag("help", "Show this text; also -h", help);
  addFlag("version", "Show the version", version);
  addInteger("device", "The GPU to use", device, 0, std::numeric_limits<int>::max());
  addNumber("size", sizeOption.meaning, size, 1, sizeOption.maximum,
            twoDefaults(sizeOption.plain, sizeOption.benchmark));
  addNumber("seed", "Seed of the inputs", seed, 0, std::numeric_limits<std::uint64_t>::max(),
            std::to_string(seed));
  addNumber("repeats", "Timed runs of each form", repeats, 1, kMostRepeats,
            twoDefaults(kPlainRepeats, kBenchmarkRepeats));
  addFlag("benchmark", "Use the full sizes", benchmark);
  addFlag("json", "Print one JSON object instead of text", json);
  addFile("json-file", "Also write that object to this file", jsonFile);
  add("form", "NAME", "Run only this form, such as a row of the table; repeatable",
      [this](const std::string& text) { forms.push_back(text); });
  add("at-least", "NAME:RATE",
      "Fail unless that row of the table reaches this rate, in GB/s or GFLOP/s; repeatable",
      [this](const std::string& text) { floors.push_back(parseFloor(text)); });
  addFlag("strict", "Fail instead of waiving; also CUDA_SAMPLES_STRICT=1", strict);
  for (const Entry& entry : entries_) commonNames_.push_back(entry.name);
}

void Options::add(const std::string& name, const std::string& placeholder,
                  const std::string& description, std::function<void(const std::string&)> store) {
  remove(name);
  entries_.push_back({name, placeholder, description, std::move(store)});
}

void Options::remove(const std::string& name) {
  auto sameName = [&](const Entry& entry) { return entry.name == name; };
  entries_.erase(std::remove_if(entries_.begin(), entries_.end(), sameName), entries_.end());
}

void Options::addFlag(const std::string& name, const std::string& description, bool& target) {
  add(name, "", description, [&target](const std::string&) { target = true; });
  entries_.back().value = [&target] { return json::boolean(target); };
}

void Options::addInteger(const std::string& name, const std::string& description, int& target,
                         int minimum, int maximum) {
  addNumber(name, description, target, minimum, maximum, std::to_string(target));
}

void Options::addFile(const std::string& name, const std::string& description,
                      std::string& target) {
  add(name, "FILE", description, [&target](const std::string& text) { target = text; });
}

void Options::parse(const std::vector<std::string>& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string argument = arguments[i] == "-h" ? "--help" : arguments[i];
    const std::size_t equals = argument.find('=');
    const std::string spelled = argument.substr(0, equals);
    const auto entry = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& known) {
      return spelled == "--" + known.name || spelled == "-" + known.name;
    });
    if (entry == entries_.end()) throw UsageError("unknown option '" + argument + "'");

    const bool takesValue = !entry->placeholder.empty();
    std::string value;
    if (equals != std::string::npos) {
      if (!takesValue) throw UsageError("--" + entry->name + " takes no value");
      value = argument.substr(equals + 1);
    } else if (takesValue && i + 1 < arguments.size() && arguments[i + 1].rfind('-', 0) != 0) {
      value = arguments[++i];
    }
    if (takesValue && value.empty()) {
      throw UsageError("--" + entry->name + " needs a value: --" + entry->name + "=" +
                       entry->placeholder);
    }
    entry->store(value);
    entry->given = true;
    entry->text = value;
  }
  if (!given("size")) size = benchmark ? sizeOption_.benchmark : sizeOption_.plain;
  if (!given("repeats")) repeats = benchmark ? kBenchmarkRepeats : kPlainRepeats;
}

void Options::refuse(const std::string& complaint) const {
  std::fprintf(stderr, "%s: %s\nTry '%s --help'.\n", sample.c_str(), complaint.c_str(),
               sample.c_str());
  std::exit(kExitUsage);
}

void Options::parseOrExit(int argc, const char* const* argv) {
  parseOrExit({argv + std::min(argc, 1), argv + argc});
}

void Options::parseOrExit(const std::vector<std::string>& arguments) {
  try {
    parse(arguments);
  } catch (const UsageError& error) {
    refuse(error.what());
  }
  if (help || version) {
    const std::string text =
        help ? helpText() : sample + " (Verified CUDA Samples) " + kVersion + "\n";
    const bool written = std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
    std::exit(written ? EXIT_SUCCESS : EXIT_FAILURE);
  }
}

bool Options::given(const std::string& name) const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return entry.name == name && entry.given; });
}

json::Members Options::ownValues() const {
  json::Members values;
  for (const Entry& entry : entries_) {
    const bool common = std::count(commonNames_.begin(), commonNames_.end(), entry.name) > 0;
    if (common || entry.placeholder == "FILE" || !(entry.value || entry.given)) continue;
    values.emplace_back(entry.name, entry.value ? entry.value() : json::string(entry.text));
  }
  return values;
}

std::string Options::helpText() const {
  constexpr std::size_t kHelpColumn = 24;
  std::string text = "Usage: " + sample + " [options]\n\n" + wrapText("", question_) + "\n";
  for (const Entry& entry : entries_) {
    std::string lead = "  --" + entry.name;
    if (!entry.placeholder.empty()) lead += "=" + entry.placeholder;
    lead.resize(std::max(kHelpColumn, lead.size() + 2), ' ');
    text += wrapText(lead, entry.help);
  }
  const std::string waived = canBeWaived ? " 2 waived (cannot run here)," : "";
  return text + "\nExit codes: 0 passed, 1 failed," + waived + " 64 bad options.\n";
}

}  // namespace samples
