#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "child.h"
#include "expect_text.h"
#include "helper_options.h"

namespace samples {
namespace {

using Words = std::vector<std::string>;

// The common options, and one of each kind that a sample can add.
struct ExampleOptions : Options {
  ExampleOptions() : Options("example", "Does it parse?", {"Elements", 100, 5000, 1000000}) {
    addInteger("threads", "Threads to use", threads, 2, 64);
    addFlag("fast", "Hurry", fast);
    addFile("dot", "Where to draw", dot);
  }
  explicit ExampleOptions(const Words& arguments) : ExampleOptions() { parse(arguments); }

  int threads = 4;
  bool fast = false;
  std::string dot;
};

std::string complaint(const Words& arguments) {
  try {
    const ExampleOptions options(arguments);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

Outcome parseOrExit(std::vector<const char*> argv) {
  return runInChild([&] {
    ExampleOptions().parseOrExit(static_cast<int>(argv.size()), argv.data());
    return 7;
  });
}

TEST(Options, FloorsAddUpAndNeedANameAndAPositiveRate) {
  const ExampleOptions options({"--at-least=htod:12.5", "--at-least", "dtod:2e3"});
  ASSERT_EQ(options.floors.size(), 2U);
  EXPECT_EQ(options.floors[0].name, "htod");
  EXPECT_EQ(options.floors[0].rate, 12.5);
  EXPECT_EQ(options.floors[1].rate, 2000);
  for (const std::string bad :
       {"htod", "htod:", ":1", "a:0", "a:-1", "a:1,5", "a:1GB", "a:nan", "a:1e999"}) {
    EXPECT_CONTAINS(complaint({"--at-least=" + bad}), "not '" + bad + "'");
  }
}

TEST(Options, AProgramsOwnOptionReplacesACommonOne) {
  ExampleOptions options;
  int version = 1;
  options.addInteger("version", "Of the kernel", version, 1, 3);
  options.parse({"--version=2"});
  EXPECT_EQ(version, 2);
  EXPECT_EQ(options.helpText().find("Show the version"), std::string::npos);
}

TEST(Options, BenchmarkChangesOnlyWhatWasNotGiven) {
  const ExampleOptions plain(Words{});
  EXPECT_EQ(plain.size, 100U);
  EXPECT_EQ(plain.threads, 4);
  EXPECT_FALSE(plain.benchmark || plain.json || plain.help || plain.fast || plain.given("size"));

  const ExampleOptions full({"--benchmark"});
  EXPECT_EQ(full.size, 5000U);
  EXPECT_GT(full.repeats, plain.repeats);

  const ExampleOptions chosen({"--size=100", "--benchmark", "--repeats=1"});
  EXPECT_EQ(chosen.size, 100U);
  EXPECT_EQ(chosen.repeats, 1);
}

TEST(Options, TakesTheLastOfARepeatedOptionAndAnyFileName) {
  EXPECT_EQ(ExampleOptions({"--size=1", "--size=2"}).size, 2U);
  EXPECT_EQ(ExampleOptions({"--dot", "a b=c.dot"}).dot, "a b=c.dot");
  EXPECT_EQ(ExampleOptions({"--dot=-=x"}).dot, "-=x");
  EXPECT_EQ(ExampleOptions({"--seed=18446744073709551615"}).seed, UINT64_MAX);
}

TEST(Options, SaysWhatIsWrong) {
  for (const char* word : {"--sizes=1", "--siz=1", "size=1", "---size=1", "", "-", "--", "12"}) {
    EXPECT_EQ(complaint({word}), "unknown option '" + std::string(word) + "'");
  }
  EXPECT_EQ(complaint({"--json=0"}), "--json takes no value");
  EXPECT_EQ(complaint({"--size"}), "--size needs a value: --size=N");
  EXPECT_EQ(complaint({"--size=", "5"}), "--size needs a value: --size=N");
  EXPECT_EQ(complaint({"--dot", "--json"}), "--dot needs a value: --dot=FILE");
  for (const std::string value : {"1", "65", "-4", "+4", " 4", "4 ", "4.0", "4e0", "0x4", "4k",
                                  "4294967300", "18446744073709551620"}) {
    EXPECT_EQ(complaint({"--threads=" + value}),
              "--threads takes a whole number from 2 to 64, not '" + value + "'");
  }
}

TEST(Options, ExitsOnlyForHelpOrABadCommandLine) {
  EXPECT_EQ(parseOrExit({"program", "--size=1"}), Outcome{7});
  EXPECT_EQ(parseOrExit({}), Outcome{7});
  EXPECT_EQ(parseOrExit({"program", "-h"}), (Outcome{0, ExampleOptions().helpText()}));
  EXPECT_EQ(parseOrExit({"program", "--json", "-x"}),
            (Outcome{64, "", "example: unknown option '-x'\nTry 'example --help'.\n"}));
}

TEST(Options, HelpGivesLimitsAndTheDefaultsFromBeforeParsing) {
  const std::string help = ExampleOptions({"--threads=9"}).helpText();
  EXPECT_CONTAINS(help, "Usage: example [options]\n\nDoes it parse?\n");
  EXPECT_CONTAINS(help, "Threads to use (2 to 64; default 4)\n");
  EXPECT_CONTAINS(help, "Elements (1 to 1000000; default 100,");
  EXPECT_CONTAINS(help, "  --dot=FILE ");
}

TEST(OptionsProperty, ValuesArriveInAnyOrderAndSpellingIfAllAreInRange) {
  const std::map<std::string, std::pair<long, long>> ranges = {
      {"device", {0, INT32_MAX}}, {"size", {1, 1000000}}, {"threads", {2, 64}}};
  int accepted = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const bool fast = random() % 2 == 0;
    std::vector<Words> groups{{fast ? "--fast" : "--json"}};
    std::map<std::string, long> values;
    bool inRange = true;
    for (const auto& [name, range] : ranges) {
      const auto [low, high] = range;
      const long inside = low + static_cast<long>(random() % (high - low));
      const long choices[] = {low - 1, low, inside, inside, inside, high, high + 1};
      const long value = values[name] = choices[random() % std::size(choices)];
      inRange = inRange && value >= low && value <= high;
      const std::string option = (random() % 2 == 0 ? "--" : "-") + name;
      const std::string text = std::to_string(value);
      groups.push_back(random() % 2 == 0 ? Words{option, text} : Words{option + "=" + text});
    }
    std::shuffle(groups.begin(), groups.end(), random);
    Words arguments;
    for (const Words& group : groups) arguments.insert(arguments.end(), group.begin(), group.end());

    ASSERT_EQ(complaint(arguments) == "accepted", inRange) << complaint(arguments);
    if (!inRange) continue;
    ++accepted;
    const ExampleOptions options(arguments);
    ASSERT_EQ(options.device, values["device"]);
    ASSERT_EQ(static_cast<long>(options.size), values["size"]);
    ASSERT_EQ(options.threads, values["threads"]);
    ASSERT_EQ(options.fast, fast);
    ASSERT_EQ(options.json, !fast);
  }
  EXPECT_GT(accepted, 200);
}

TEST(OptionsProperty, AGarbledNumberIsTakenWholeOrNotAtAll) {
  const std::string alphabet = "00112233456789-+=. ex\xFF";
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text(1 + random() % 4, ' ');
    for (char& character : text) character = alphabet[random() % alphabet.size()];
    const bool digits = text.find_first_not_of("0123456789") == std::string::npos;
    if (digits && std::stoi(text) >= 2 && std::stoi(text) <= 64) {
      ASSERT_EQ(ExampleOptions({"--threads=" + text}).threads, std::stoi(text));
    } else {
      ASSERT_THROW(ExampleOptions({"--threads=" + text}), UsageError) << text;
    }
  }
}

TEST(Options, OwnValuesHoldDefaultsTooButNoFileAndNoCommonOption) {
  Options options("example", "", {"Elements", 1, 1});
  int radius = 3, rows = 0;
  bool padded = false;
  std::string file;
  options.addInteger("radius", "", radius, 1, 7);
  options.addInteger("rows", "", rows, 0, 9);
  options.addFlag("padded", "", padded);
  options.addFile("output", "", file);
  for (const char* name : {"mode", "unused", "device"})
    options.add(name, "WHICH", "", [](auto&) {});
  options.parse({"--rows=8", "--padded", "--output=a", "--mode=\"", "--device=all", "--seed=2"});
  EXPECT_EQ(json::object(options.ownValues()),
            R"({"radius": 3, "rows": 8, "padded": true, "mode": "\""})");
}

}  // namespace
}  // namespace samples
