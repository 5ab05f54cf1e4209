// What a sample found: printed as it goes or, with --json, as one object at the end.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "helper_compare.h"
#include "helper_form_choice.h"
#include "helper_json.h"
#include "helper_options.h"

// The lowest compute capability that the program is for, such as 75. The build takes it from the
// sample's info.xml.
#ifndef CUDA_SAMPLE_FLOOR
#define CUDA_SAMPLE_FLOOR 0
#endif

namespace samples {

// Times are in microseconds.
struct Measurement {
  std::string name;
  std::string label;
  std::size_t bytes = 0;
  std::string clock;
  double median = 0;
  double minimum = 0;
  double maximum = 0;
  double flops = 0;  // If there are any, the rate counts these and not the bytes.
  int repeats = 0;

  double rate() const { return (flops > 0 ? flops : static_cast<double>(bytes)) / median / 1e3; }
  std::string rateUnit() const { return flops > 0 ? "GFLOP/s" : "GB/s"; }
};

// A handler for std::set_terminate: it calls fail() with the exception's message.
[[noreturn]] void failOnUncaughtException();

// For scripts that search for a line of their own. It is printed just before the verdict.
struct ResultLines {
  std::string ifPassed = {};
  std::string otherwise = {};
};

// While a Report lives, it also gives the verdict on a failed CUDA call, on fail() and waive(),
// and on an uncaught exception. A program has one.
class Report {
 public:
  explicit Report(const Options& parsedOptions, ResultLines lines = {});
  ~Report();
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  // Makes the device chosen by --device current, names it in the report and returns its number.
  // Waives if it is below the floor.
  int openDevice(int floor = CUDA_SAMPLE_FLOOR);
  // Only puts the device into the JSON, and returns its name. That makes no context.
  std::string identifyDevice(int device);

  // Starts a group of forms that do the same work.
  void section(const std::string& title);
  // Ends the program with FAILED unless the comparison passed.
  void check(const std::string& name, const Comparison& comparison);
  void addMeasurement(const Measurement& measurement);

  // Whether --form lets this form run. `name` is `form` with its problem's suffix.
  bool wantsForm(const std::string& form, const std::string& name);
  // A failure from now on names this form. An empty name ends that.
  void blameForm(const std::string& name) { blamedForm_ = name; }
  // Like check, but a wrong form only decides the verdict, and the program goes on to the others.
  // `error` is a fault that makes it wrong whatever it computed. Returns whether it is right.
  bool checkForm(const std::string& name, const std::string& when, const Comparison& comparison,
                 const std::string& error = {});

  // How many times as fast `variant` is as `baseline`. The first compares their times for the
  // same work; the second their rates, where they do different amounts. A ratio is left out if
  // either form was wrong or not picked.
  void addRatio(const std::string& name, const std::string& variant, const std::string& baseline);
  void addRateRatio(const std::string& name, const std::string& variant,
                    const std::string& baseline);

  // A fact that is neither checked nor timed: any `sentence` in the text, `value` in the JSON.
  void observe(const std::string& name, double value, const std::string& sentence);
  void note(const std::string& sentence);

  // Holds the measurements to any --at-least, prints the verdict and returns the exit code.
  int finish();
  // The same for a program that computes nothing, and so has nothing to check.
  int finishWithoutChecks(const std::string& reason);

  // For a sample whose text other people's scripts read. None of this shows in the JSON.
  void print(const std::string& text) const;
  void hideTable() { showsTable_ = false; }

  const Options& options;

 private:
  struct SectionMeasurement : Measurement {
    std::string section;
  };

  void requireCapability(int floor) const;
  // Returns what is wrong, or nothing.
  std::string recordCheck(const std::string& name, const Comparison& comparison,
                          const std::string& error);
  void printRow(const Measurement& measurement, bool startsTable);
  bool eitherIsUntimed(const std::string& variant, const std::string& baseline) const;
  const Measurement* findMeasurement(const std::string& name) const;
  const Measurement& measurementNamed(const std::string& name) const;
  void recordRatio(const std::string& name, double ratio, const Measurement& theirs);
  std::string missedFloors() const;
  std::string toJson(const std::string& status, const std::string& reason) const;
  std::string describeWrongForms() const;
  int conclude(int code, std::string reason);

  ResultLines resultLines_;
  bool showsTable_ = true;
  bool showsTeraflops_ = false;  // In the present table.
  bool concluded_ = false;
  FormChoice choice_;
  std::string blamedForm_;
  std::string firstFault_;
  std::vector<std::string> wrongForms_;
  std::set<std::string> untimedForms_;
  std::string device_ = "null";
  std::string section_;
  std::vector<SectionMeasurement> measurements_;
  std::vector<std::string> checks_;
  std::vector<std::string> notes_;
  json::Members ratios_;
  json::Members observations_;
};

}  // namespace samples
