// What a sample found: printed as it goes or, with --json, as one object at the end.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "helper_options.h"
#include "helper_problem.h"

// The lowest compute capability that the program is for, such as 75. The build takes it from the
// sample's info.xml.
#ifndef CUDA_SAMPLE_FLOOR
#define CUDA_SAMPLE_FLOOR 0
#endif

namespace samples {

// The measurement of a form. Its `name` has the problem's suffix. Times are in microseconds.
struct Timed : Facts {
  Timed() = default;
  explicit Timed(const Form& timedForm);

  bool wasTimed() const { return repeats > 0; }  // Not if it was wrong, or did not run.
  double rate() const { return (flops > 0 ? flops : static_cast<double>(bytes)) / median / 1e3; }
  std::string rateUnit() const { return flops > 0 ? "GFLOP/s" : "GB/s"; }

  std::string form;  // The name without the suffix.
  std::size_t bytes = 0;
  double flops = 0;  // If there are any, the rate counts these and not the bytes.
  std::string clock;
  double median = 0, minimum = 0, maximum = 0;
  int repeats = 0;
};

// The measurements of several forms, in their order, and also by name: timings["tuned"].
struct Timings : std::vector<Timed> {
  using std::vector<Timed>::operator[];
  const Timed& operator[](const std::string& form) const;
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
  void addMeasurement(const Timed& timed);
  // For each of these forms whose need is not met. Those with the same need share a note.
  void noteLeftOut(const std::vector<Form>& forms);

  // Whether --form lets this form run. `name` is `form` with its problem's suffix.
  bool wantsForm(const std::string& form, const std::string& name);
  // A failure from now on names this form. An empty name ends that.
  void blameForm(const std::string& name) { blamedForm_ = name; }
  // Like check, but a wrong form only decides the verdict, and the program goes on to the others.
  // `error` is a fault that makes it wrong whatever it computed. Returns whether it is right.
  bool checkForm(const std::string& name, const std::string& when, const Comparison& comparison,
                 const std::string& error = {});

  // Adds <ours>_vs_<theirs>, unless it is given a name: how many times as fast `ours` is. It goes
  // by time, unless a form compares rates. It is left out if either form was not timed.
  void ratio(const Timed& ours, const Timed& theirs, std::string name = {});
  void rateRatio(Timed ours, const Timed& theirs);

  // The ratio of `ours` to each of the others, and that of each step to the one before it.
  void ratios(const Timed& ours, const std::vector<Timed>& others);
  void ladder(const std::vector<Timed>& steps);
  // Both, for steps that are followed by this many rivals of the last.
  void ladderAndRivals(const std::vector<Timed>& all, std::ptrdiff_t rivals);
  // The same, by role: the rivals are the forms that are not steps. It passes over any form whose
  // need is not met, so the last step is the last that this machine can run.
  void usualRatios(const std::vector<Timed>& all);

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
  void requireCapability(int floor) const;
  // Returns what is wrong, or nothing.
  std::string recordCheck(const std::string& name, const Comparison& comparison,
                          const std::string& error);
  void printRow(const Timed& timed);
  std::string unknownForms() const;
  std::string missedFloors() const;
  std::string toJson(const std::string& status, const std::string& reason) const;
  std::string describeWrongForms() const;
  int conclude(int code, std::string reason);

  ResultLines resultLines_;
  bool showsTable_ = true;
  std::string tableUnit_;  // In the heading of the present table, if there is one.
  bool concluded_ = false;
  std::vector<std::string> offeredForms_, offeredNames_;  // Without and with their suffixes.
  std::string blamedForm_;
  std::string firstFault_;
  std::vector<std::string> wrongForms_;
  std::string device_ = "null";
  std::string section_;
  std::vector<Timed> timed_;
  // These are JSON already.
  std::vector<std::string> checks_, measurements_, leftOut_, notes_;
  json::Members ratios_, observations_;
};

}  // namespace samples
