// Programs read the JSON and the text, so neither may follow the locale of the one that writes.
#include <gtest/gtest.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <locale>

#include "child.h"
#include "helper_text.h"

namespace samples {
namespace {

// For C++ streams only, but possible on every machine.
void useMadeUpCommaLocale() {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::locale::global(std::locale(std::locale::classic(), new Comma));
}

// For printf too. False if the build could not make the locale.
bool useGermanLocale() {
  setenv("LOCPATH", TEST_LOCALES, 1);
  if (std::setlocale(LC_ALL, "de_DE") == nullptr) return false;
  std::locale::global(std::locale("de_DE"));
  return true;
}

void printNumbers() {
  for (const std::string& text :
       {json::number(1234567.5), json::number(1.5e-20), formatFigure(1.5), formatFigure(1234567.8),
        formatCount(1234567), formatBytes(40000076), formatDuration(1830)}) {
    std::printf("%s|", text.c_str());
  }
}

const Outcome kExpected{0, "1234567.5|1.5e-20|1.50|1234568|1,234,567|38.1 MiB|1.83 ms|"};

TEST(Locale, NumbersIgnoreThatOfStreams) {
  const Outcome outcome = outcomeOf([] {
    useMadeUpCommaLocale();
    printNumbers();
  });
  EXPECT_EQ(outcome, kExpected);
}

TEST(Locale, NumbersIgnoreARealOne) {
  constexpr int kMissing = 77;
  const Outcome outcome = runInChild([] {
    if (!useGermanLocale()) return kMissing;
    printNumbers();
    return *std::localeconv()->decimal_point == ',' ? 0 : 1;
  });
  if (outcome.code == kMissing) GTEST_SKIP() << "localedef could not make de_DE";
  EXPECT_EQ(outcome, kExpected);
}

}  // namespace
}  // namespace samples
