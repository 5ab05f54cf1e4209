// The times in this file are made up: they are the report's input.
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <new>
#include <optional>
#include <sstream>
#include <thread>

#include "child.h"
#include "expect_text.h"
#include "helper_machine.h"
#include "helper_report.h"
#include "made_up_machine.h"

namespace samples {
namespace {

// A sample's main, around `body`.
Outcome run(const std::vector<std::string>& arguments, const std::function<void(Report&)>& body,
            const ResultLines& lines = {}) {
  return runInChild([&] {
    Options options("example", "Does it report?", {"Elements", 100, 5000});
    options.parse(arguments);
    Report report(options, lines);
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

Timed timed(const Form& form, const Work& work, double median, const std::string& clock = "gpu") {
  Timed result(form.on({work, {}}));
  result.clock = clock;
  result.median = median;
  result.minimum = 0.75 * median;
  result.maximum = 1.25 * median;
  result.repeats = form.unmetNeed.empty() ? 3 : 0;
  return result;
}

const Timed kSlow = timed(library("slow", "the old way", {}).onCpu(), {8000}, 8, "host");
const Timed kFast = timed(step(2, "fast", "the new way", {}), {4000}, 2);

void useEverything(Report& report) {
  machine.driverVersion = 12040;
  report.openDevice();
  report.section("Add");
  passOneCheck(report);
  report.addMeasurement(kSlow);
  report.addMeasurement(kFast);
  report.ratio(kFast, kSlow, "by_time");
  report.rateRatio(kFast, kSlow);
  report.noteLeftOut({step(3, "next", "", {}).needing(false, "a teleporter")});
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

// Offers three forms, of which "good" alone is right, as the harness would.
void offerForms(Report& report) {
  for (const std::string form : {"bad", "good", "worse"}) {
    const std::string name = form + "_small";
    if (!report.wantsForm(form, name)) continue;
    if (report.checkForm(name, "", compareWithOnes({form == "good" ? 1.F : 3.F})))
      report.addMeasurement(timed(alternative(name, "", {}), {8000}, 8));
  }
}

std::string verdictOf(const Outcome& outcome) {
  const std::size_t start = outcome.out.rfind('\n', outcome.out.size() - 2) + 1;
  return std::to_string(outcome.code) + " " + outcome.out.substr(start);
}

TEST(Report, GoesOnAfterAWrongFormAndNamesThemAll) {
  const std::string wrong =
      "1 FAILED: bad_small: 1 of 1 elements are wrong; [0] is 3, expected 1; also wrong: "
      "worse_small";
  const Outcome outcome = run({}, offerForms);
  EXPECT_EQ(verdictOf(outcome), wrong + "\n");
  EXPECT_CONTAINS(outcome.out, "   good_small ");
  EXPECT_CONTAINS(outcome.out, "  WRONG worse_small: 1 of 1");

  // Neither a later waiver nor a main that forgets the verdict can hide it.
  EXPECT_EQ(verdictOf(run({},
                          [](Report& report) {
                            offerForms(report);
                            waiveAtOnce(report);
                          })),
            wrong + "; then no teleporter\n");
  EXPECT_EQ(verdictOf(outcomeOf([] {
              const Options options("example", "", {"", 1, 1});
              Report report(options);
              offerForms(report);
            })),
            wrong + "\n");
}

TEST(Report, FormPicksByEitherNameAndRefusesAnUnknownOne) {
  const std::string passed = "0 PASSED: 1 check matched the reference\n";
  EXPECT_EQ(verdictOf(run({"--form=good"}, offerForms)), passed);
  EXPECT_EQ(verdictOf(run({"--form", "good_small", "--form=good"}, offerForms)), passed);
  EXPECT_EQ(run({"--form=good", "--form=bad"}, offerForms).code, 1);
  const std::string unknown =
      "1 FAILED: --form names 'god', but this run has only these forms: bad, good, worse\n";
  EXPECT_EQ(verdictOf(run({"--form=god"}, offerForms)), unknown);
  EXPECT_EQ(verdictOf(run({"--form=good", "--form=god"}, offerForms)), unknown);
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

// The text of the JSON's ratios, for these forms. Each takes half as long as the one before.
std::string usualRatiosOf(const std::vector<Form>& forms) {
  const std::string json =
      run({"--json"}, [&](Report& report) {
        std::vector<Timed> all;
        for (const Form& form : forms) {
          all.push_back(timed(form, {form.comparesRates ? 3000U : 1000U}, 64 >> all.size()));
        }
        report.usualRatios(all);
      }).out;
  const std::size_t start = json.find('{', json.find("ratios"));
  return json.substr(start, json.find('}', start) + 1 - start);
}

TEST(Report, TheUsualRatiosGoByRoleAndNotByPosition) {
  const Form one = step(1, "one", "", {}), two = step(2, "two", "", {});
  const Form three = step(3, "three", "", {}), blas = library("blas", "", {});
  EXPECT_EQ(usualRatiosOf({blas, one, limit("copy", "", {}).byRate(), two}),
            R"({"two_vs_one": 4, "two_vs_blas": 8, "two_vs_copy": 0.666666666666667})");
  EXPECT_EQ(usualRatiosOf({one, two.needing(false, "more"), three}), R"({"three_vs_one": 4})");
  EXPECT_EQ(usualRatiosOf({one, two.needing(false, "more"), blas}), R"({"one_vs_blas": 0.25})");
  EXPECT_EQ(usualRatiosOf({blas}), "{}");
}

TEST(Report, FormsWithTheSameNeedShareOneNote) {
  const Outcome outcome = run({}, [](Report& report) {
    auto lacking = [](const char* name, const char* need) {
      return step(1, name, "", {}).needing(false, need);
    };
    const std::vector<Form> forms{lacking("a", "x"), lacking("b", "y"), step(1, "c", "", {}),
                                  lacking("d", "x"), lacking("e", "x")};
    for (int problem = 0; problem < 2; ++problem) report.noteLeftOut(forms);
  });
  EXPECT_EQ(
      outcome.out,
      "   Skipped a, d and e, which need x.\n   Skipped b, which needs y.\nFAILED: no check ran\n");
}

TEST(Report, AMistypedNameOfAFormIsAFailure) {
  const Outcome outcome = run({}, [](Report&) { Timings{{kFast}}["fsat"]; });
  EXPECT_CONTAINS(outcome.out, "FAILED: there is no form 'fsat'");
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
  EXPECT_CONTAINS(
      text, "slow library: the old way 8.00 us 50% 1.00 2. fast the new way 2.00 us 50% 2.00 ");
  EXPECT_CONTAINS(
      outcome.out,
      "\n   => by_time: 4.00x the speed of slow\n   => fast_vs_slow: 2.00x the speed of slow\n");
  EXPECT_CONTAINS(text, "Three addresses were reused. A \"note\".");
  EXPECT_EQ(outcome.out.substr(outcome.out.rfind("\n\n")),
            "\n\nPASSED: 1 check matched the reference\n");
}

TEST(Report, TheLongestNamesAndLabelsFitEightyColumns) {
  const Outcome outcome = run({}, [](Report& report) {
    const std::string ours(18, 'a'), theirs(18, 'b'), label = "a label of all its 34 characters..";
    report.section("Multiply");
    passOneCheck(report);
    Timed first = timed(step(1, ours, label, {}), {0, 5e10}, 12.5);
    first.minimum = 1, first.maximum = 200;
    report.addMeasurement(first);
    report.ratio(first, timed(step(2, theirs, label, {}), {0, 5e10}, 125));
  });
  EXPECT_CONTAINS(outcome.out, "12.5 us  1592%    4000\n");
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80U) << line;
}

TEST(Report, JsonIsOneObjectWithEverything) {
  auto known = [](const std::string& text) { return text.empty() ? "null" : json::string(text); };
  const std::string expected =
      R"({"schema": 1, "sample": "example", "status": "passed", )"
      R"("reason": "1 check matched the reference", "device": {"index": 0, )"
      R"("name": "Made-up \"GPU\" 0", "compute_capability": "8.6", "multiprocessors": 7, )"
      R"("memory_bytes": 17179869184, "driver_cuda": "12.4", "toolkit": ")" +
      describeVersion(CUDART_VERSION) + R"(", "driver": )" + known(driverRelease()) +
      R"(, "uuid": "GPU-00000000-0000-0000-0000-000000000000", "pci_address": "0000:00:00.0"}, )"
      R"("options": {"size": 100, "seed": 9, "repeats": 3, "benchmark": false, "forms": [], )"
      R"("own": {}}, )"
      R"("checks": [{"name": "sum", "elements": 2, "matched": 2, "passed": true}], )"
      R"("measurements": [{"name": "slow", "label": "library: the old way", )"
      R"("role": "library", "step": null, "uses_gpu": false, "section": "Add", )"
      R"("clock": "host", "unit": "us", "median": 8, "minimum": 6, "maximum": 10, "bytes": 8000, )"
      R"("flops": 0, "rate": 1, "rate_unit": "GB/s", "repeats": 3}, )"
      R"({"name": "fast", "label": "the new way", "role": "step", "step": 2, )"
      R"("uses_gpu": true, "section": "Add", "clock": "gpu", "unit": "us", )"
      R"("median": 2, "minimum": 1.5, "maximum": 2.5, "bytes": 4000, )"
      R"("flops": 0, "rate": 2, "rate_unit": "GB/s", "repeats": 3}], )"
      R"("left_out": [{"name": "next", "needs": "a teleporter"}], )"
      R"("ratios": {"by_time": 4, "fast_vs_slow": 2}, "observations": {"reused": 3}, )"
      R"("notes": ["Skipped next, which needs a teleporter.", "A \"note\"."], "version": ")" +
      kVersion + R"(", "host": {"name": )" + known(hostName()) + R"(, "cpu": )" +
      known(cpuModel()) + R"(}, "time": ")";
  const Outcome outcome = run({"--json", "--seed=9", "--repeats=3"}, useEverything);
  const std::string time = outcome.out.substr(expected.size(), formatTime(0).size());
  EXPECT_EQ(outcome, (Outcome{0, expected + time + "\"}\n"}));
  EXPECT_GE(time, formatTime(std::time(nullptr) - 120));
}

TEST(Report, TheJsonCanGoToAFileBesideTheText) {
  const std::string file = testing::TempDir() + "report " + std::to_string(getpid());
  EXPECT_EQ(run({"--json-file", file}, waiveAtOnce), (Outcome{2, "WAIVED: no teleporter\n"}));
  std::string object;
  std::getline(std::ifstream(file), object);
  std::remove(file.c_str());
  EXPECT_CONTAINS(object, R"("status": "waived", "reason": "no teleporter")");
  EXPECT_EQ(run({"--json-file=/dev/full"}, passOneCheck),
            (Outcome{1, "FAILED: /dev/full could not be written: No space left on device\n"}));
}

TEST(Report, AFloorHoldsOnlyIfItsRateWasMeasuredAndReached) {
  auto verdict = [](const std::vector<std::string>& floors) {
    const Outcome outcome = run(floors, useEverything);
    return std::to_string(outcome.code) + " " + outcome.out.substr(outcome.out.rfind("\n\n") + 2);
  };
  EXPECT_EQ(verdict({"--at-least=fast:2", "--at-least=slow:0.5"}),
            "0 PASSED: 1 check matched the reference\n");
  EXPECT_EQ(verdict({"--at-least=slow:1", "--at-least=fast:2.5", "--at-least=fsat:1"}),
            "1 FAILED: fast reached 2.00 GB/s, 20.0% below its floor of 2.5; "
            "--at-least names 'fsat', which was not measured\n");
}

TEST(Report, AScriptsResultLineFollowsTheOutcome) {
  auto ending = [](const std::vector<std::string>& arguments, void (*body)(Report&)) {
    return run(arguments, body, {"Result = PASS", "Result = FAIL"}).out;
  };
  EXPECT_EQ(ending({}, passOneCheck), "Result = PASS\nPASSED: 1 check matched the reference\n");
  EXPECT_EQ(ending({}, waiveAtOnce), "Result = FAIL\nWAIVED: no teleporter\n");
  EXPECT_EQ(ending({"--at-least=a:1"}, passOneCheck).rfind("Result = FAIL\nFAILED", 0), 0U);
  EXPECT_EQ(ending({"--json"}, passOneCheck).find("Result"), std::string::npos);
}

TEST(Report, FlopsHaveAUnitOfTheirOwn) {
  const Outcome outcome = run({}, [](Report& report) {
    useEverything(report);
    const Timed product = timed(alternative("product", "", {}), {4000, 1.5e9}, 2);
    report.addMeasurement(timed(alternative("small", "", {}), {4000, 1e6}, 2));
    report.addMeasurement(product);
    report.rateRatio(product, kFast);
  });
  EXPECT_CONTAINS(outcome.out, "spread GFLOP/s\n");
  EXPECT_CONTAINS(outcome.out, " 500\n   form ");
  EXPECT_CONTAINS(outcome.out, "spread TFLOP/s\n");
  EXPECT_CONTAINS(outcome.out, " 750\n");
  EXPECT_CONTAINS(outcome.out, "FAILED: product_vs_fast compares rates of different units");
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
