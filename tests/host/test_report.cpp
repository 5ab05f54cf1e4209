// The times in this file are made up: they are the report's input.
#include <gtest/gtest.h>

#include <new>
#include <optional>
#include <sstream>
#include <thread>

#include "child.h"
#include "expect_text.h"
#include "helper_report.h"
#include "made_up_machine.h"

namespace samples {
namespace {

// A sample's main, around `body`.
Outcome run(const std::vector<std::string>& arguments, const std::function<void(Report&)>& body) {
  return runInChild([&] {
    Options options("example", "Does it report?", {"Elements", 100, 5000});
    options.parse(arguments);
    Report report(options);
    body(report);
    return report.finish();
  });
}

Comparison compareWithOnes(const std::vector<float>& values) {
  auto one = [](std::size_t) { return 1.0; };
  return compareHost(values.data(), values.size(), one, kExact);
}

void passOneCheck(Report& report) { report.check("sum", compareWithOnes({1, 1})); }
void waiveAtOnce(Report&) { waive("no teleporter"); }

void useEverything(Report& report) {
  machine.driverVersion = 12040;
  report.openDevice();
  report.section("Add");
  passOneCheck(report);
  report.addMeasurement({"slow", "the old way", 8000, "host", 8, 6, 10});
  report.addMeasurement({"fast", "the new way", 4000, "gpu", 2, 1.5, 2.5});
  report.addRatio("by_time", "fast", "slow");
  report.addRateRatio("by_rate", "fast", "slow");
  report.observe("reused", 3, "Three addresses were reused.");
  report.note("A \"note\".");
}

TEST(Report, PassesOnlyIfACheckRan) {
  EXPECT_EQ(run({}, passOneCheck), (Outcome{0, "PASSED: 1 check matched the reference\n"}));
  EXPECT_EQ(run({}, [](Report&) {}), (Outcome{1, "FAILED: no check ran\n"}));
  EXPECT_EQ(run({}, [](Report& report) { report.check("sum", {}); }),
            (Outcome{1, "FAILED: sum: nothing was compared\n"}));
}

TEST(Report, AWrongResultEndsTheRun) {
  const Outcome outcome = run({}, [](Report& report) {
    passOneCheck(report);
    report.check("product", compareWithOnes({1, 3}));
    report.note("Never reached.");
  });
  EXPECT_EQ(outcome,
            (Outcome{1, "FAILED: product: 1 of 2 elements are wrong; [1] is 3, expected 1\n"}));
}

TEST(Report, StrictModeTurnsAWaiverAloneIntoAFailure) {
  EXPECT_EQ(run({}, waiveAtOnce), (Outcome{2, "WAIVED: no teleporter\n"}));
  EXPECT_EQ(run({"--strict"}, waiveAtOnce),
            (Outcome{1, "FAILED: no teleporter (strict mode allows no waiver)\n"}));
  EXPECT_EQ(run({"--strict"}, passOneCheck).code, 0);
  EXPECT_CONTAINS(run({"--strict", "--json"}, waiveAtOnce).out, R"("status": "failed")");
}

TEST(Report, TheVerdictIsOneLine) {
  EXPECT_EQ(run({}, [](Report&) { fail("first\nPASSED"); }),
            (Outcome{1, "FAILED: first PASSED\n"}));
}

TEST(Report, AnExceptionInAnyThreadIsAFailure) {
  auto throwing = [](auto exception) {
    return run({}, [=](Report& report) {
      passOneCheck(report);
      std::thread([=] { throw exception; }).join();
    });
  };
  EXPECT_EQ(throwing(std::runtime_error("lost")), (Outcome{1, "FAILED: lost\n"}));
  EXPECT_EQ(throwing(std::bad_alloc()),
            (Outcome{1, "FAILED: out of host memory; try a smaller --size\n"}));
  EXPECT_EQ(throwing(42), (Outcome{1, "FAILED: an unknown exception was thrown\n"}));
}

TEST(Report, ARatioNeedsBothMeasurements) {
  const Outcome outcome = run({}, [](Report& report) {
    useEverything(report);
    report.addRatio("typo", "fast", "slwo");
  });
  EXPECT_EQ(outcome.code, 1);
  EXPECT_CONTAINS(outcome.out, "FAILED: a ratio needs 'slwo', which was not measured\n");
}

TEST(Report, OutputThatCannotBeWrittenIsAFailure) {
  const Outcome outcome = run({"--json"}, [](Report& report) {
    passOneCheck(report);
    if (std::freopen("/dev/full", "w", stdout) == nullptr) std::abort();
  });
  EXPECT_EQ(outcome,
            (Outcome{1, "", "FAILED: the report could not be written to standard output\n"}));
}

TEST(Report, TextShowsEverythingAndEndsWithTheVerdict) {
  const Outcome outcome = run({"--device=2"}, useEverything);
  EXPECT_EQ(outcome.code, 0);
  std::istringstream words(outcome.out);
  std::string text;
  for (std::string word; words >> word;) text += word + " ";
  EXPECT_CONTAINS(text, "example on device 2, Made-up \"GPU\" 2 Add ");
  EXPECT_CONTAINS(text, "slow the old way 8.00 us 50% 1.00 fast the new way 2.00 us 50% 2.00 ");
  EXPECT_CONTAINS(text, "by_time: 4.00x");
  EXPECT_CONTAINS(text, "by_rate: 2.00x");
  EXPECT_CONTAINS(text, "Three addresses were reused. A \"note\".");
  EXPECT_EQ(outcome.out.substr(outcome.out.rfind("\n\n")),
            "\n\nPASSED: 1 check matched the reference\n");
}

TEST(Report, JsonIsOneObjectWithEverything) {
  const std::string expected =
      R"({"schema": 1, "sample": "example", "status": "passed", )"
      R"("reason": "1 check matched the reference", "device": {"index": 0, )"
      R"("name": "Made-up \"GPU\" 0", "compute_capability": "8.6", "multiprocessors": 7, )"
      R"("memory_bytes": 17179869184, "driver_cuda": "12.4", "toolkit": ")" +
      describeVersion(CUDART_VERSION) +
      R"("}, "options": {"size": 100, "seed": 9, "repeats": 3, "benchmark": false}, )"
      R"("checks": [{"name": "sum", "elements": 2, "matched": 2, "passed": true}], )"
      R"("measurements": [{"name": "slow", "label": "the old way", "section": "Add", )"
      R"("clock": "host", "unit": "us", "median": 8, "minimum": 6, "maximum": 10, "bytes": 8000}, )"
      R"({"name": "fast", "label": "the new way", "section": "Add", "clock": "gpu", "unit": "us", )"
      R"("median": 2, "minimum": 1.5, "maximum": 2.5, "bytes": 4000}], )"
      R"("ratios": {"by_time": 4, "by_rate": 2}, "observations": {"reused": 3}, )"
      R"("notes": ["A \"note\"."]})"
      "\n";
  EXPECT_EQ(run({"--json", "--seed=9", "--repeats=3"}, useEverything), (Outcome{0, expected}));
}

TEST(Report, JsonOfAFailureKeepsWhatWasFound) {
  const Outcome outcome = run({"--json"}, [](Report& report) {
    useEverything(report);
    report.check("product", compareWithOnes({1, 3}));
  });
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.out.find('\n'), outcome.out.size() - 1);
  EXPECT_CONTAINS(outcome.out, R"("status": "failed", "reason": "product: 1 of 2 )");
  EXPECT_CONTAINS(outcome.out, R"("elements": 2, "matched": 1, "passed": false)");
  EXPECT_CONTAINS(outcome.out, R"("by_time": 4)");
}

TEST(Report, HandsTheVerdictBackWhenItEnds) {
  const Outcome outcome = outcomeOf([] {
    Options options("example", "", {"Elements", 1, 1});
    options.parse({"--json"});
    std::optional<Report> report(options);
    report.reset();
    fail("afterwards");
  });
  EXPECT_EQ(outcome, (Outcome{1, "FAILED: afterwards\n"}));
}

}  // namespace
}  // namespace samples
