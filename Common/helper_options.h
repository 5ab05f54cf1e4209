// The command line: the options that every sample has, and a way to add its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "helper_text.h"

namespace samples {

constexpr const char* kVersion = "0.4.0";  // Of the collection.

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What --size counts in one sample, and its value in a plain run and under --benchmark.
struct SizeOption {
  std::string meaning;
  std::size_t plain;
  std::size_t benchmark;
  std::size_t maximum = std::size_t{1} << 40;  // Beyond any memory, yet byte counts cannot wrap.
};

// --at-least=NAME:RATE: the measurement of that name must reach this rate, in its own unit.
struct Floor {
  std::string name;
  double rate;
};

// Both throw UsageError.
Floor parseFloor(const std::string& text);
std::uint64_t parseNumber(const std::string& option, const std::string& text, std::uint64_t minimum,
                          std::uint64_t maximum);

class Options {
 public:
  Options(std::string sampleName, std::string question, const SizeOption& sizeOption);
  Options(const Options&) = delete;  // The entries refer to this object's fields.
  Options& operator=(const Options&) = delete;

  // Each option is stored in `target`, whose present value is the default. One that has the name of
  // a common option takes its place.
  void addFlag(const std::string& name, const std::string& help, bool& target);
  void addInteger(const std::string& name, const std::string& help, int& target, int minimum,
                  int maximum);
  void addFile(const std::string& name, const std::string& help, std::string& target);
  // For any other kind of value. `store` throws UsageError for a bad one.
  void add(const std::string& name, const std::string& placeholder, const std::string& help,
           std::function<void(const std::string&)> store);
  void remove(const std::string& name);  // For a common option that means nothing to the program.

  // Exits with 0 after --help or --version, and with 64 on a bad command line.
  void parseOrExit(int argc, const char* const* argv);
  void parseOrExit(const std::vector<std::string>& arguments);
  // Exits with 64. For options that are wrong only together.
  [[noreturn]] void refuse(const std::string& complaint) const;
  // Throws UsageError. `arguments` excludes the program's name.
  void parse(const std::vector<std::string>& arguments);

  bool given(const std::string& name) const;
  std::string helpText() const;
  // The values of the program's own options, for its JSON. They say nothing of files.
  json::Members ownValues() const;

  std::string sample;
  int device = 0;
  std::size_t size = 0;
  std::uint64_t seed = 1;
  int repeats = 0;
  bool benchmark = false;
  bool json = false;
  bool strict = false;
  bool help = false;
  bool version = false;
  std::vector<Floor> floors;
  std::vector<std::string> forms;  // Those that --form picked. With none, every form runs.
  std::string jsonFile;
  bool canBeWaived = true;  // Whether --help lists that exit code.

 private:
  struct Entry {
    std::string name;
    std::string placeholder;  // Empty for a flag.
    std::string help;
    std::function<void(const std::string&)> store;
    std::function<std::string()> value = {};  // As JSON, where that is not the text as given.
    bool given = false;
    std::string text = {};
  };

  template <typename Integer>
  void addNumber(const std::string& name, const std::string& description, Integer& target,
                 std::uint64_t minimum, std::uint64_t maximum, const std::string& defaults);

  std::string question_;
  SizeOption sizeOption_;
  std::vector<Entry> entries_;
  std::vector<std::string> commonNames_;
};

}  // namespace samples
