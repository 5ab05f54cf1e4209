#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "helper_text.h"

namespace samples {
namespace {

TEST(Text, CountsHaveThousandsSeparators) {
  EXPECT_EQ(formatCount(0), "0");
  EXPECT_EQ(formatCount(999), "999");
  EXPECT_EQ(formatCount(1000), "1,000");
  EXPECT_EQ(formatCount(100000), "100,000");
  EXPECT_EQ(formatCount(UINT64_MAX), "18,446,744,073,709,551,615");
}

TEST(Text, FiguresKeepThreeDigitsWhenRoundingCarries) {
  EXPECT_EQ(formatFigure(0), "0.00");
  EXPECT_EQ(formatFigure(9.994), "9.99");
  EXPECT_EQ(formatFigure(9.996), "10.0");
  EXPECT_EQ(formatFigure(99.96), "100");
  EXPECT_EQ(formatFigure(1234567.8), "1234568");
}

TEST(Text, BytesAndDurationsChooseTheirUnit) {
  EXPECT_EQ(formatBytes(1023), "1023 bytes");
  EXPECT_EQ(formatBytes(1024), "1.00 KiB");
  EXPECT_EQ(formatBytes(40000076), "38.1 MiB");
  EXPECT_EQ(formatBytes(3ULL << 40), "3.00 TiB");
  EXPECT_EQ(formatBytes(UINT64_MAX), "16384 PiB");
  EXPECT_EQ(formatDuration(999), "999 us");
  EXPECT_EQ(formatDuration(1830), "1.83 ms");
  EXPECT_EQ(formatDuration(2.5e7), "25.0 s");
}

TEST(Text, WrappingNeverBreaksAWord) {
  const std::string word(100, 'x');
  EXPECT_EQ(wrapText("> ", "a " + word + " b"), "> a\n  " + word + "\n  b\n");
  EXPECT_EQ(wrapText("> ", ""), "> \n");
}

TEST(TextProperty, WrappingKeepsTheWordsAndFitsEightyColumns) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::string lead(random() % 30, '>');
    std::string text;
    for (auto left = 1 + random() % 60; left > 0; --left) {
      text += std::string(1 + random() % 20, static_cast<char>('a' + left % 26)) + " ";
    }
    std::istringstream lines(wrapText(lead, text));
    std::string joined;
    for (std::string line; std::getline(lines, line);) {
      ASSERT_LE(line.size(), 80U);
      ASSERT_EQ(line.substr(0, lead.size()), joined.empty() ? lead : std::string(lead.size(), ' '));
      joined += line.substr(lead.size()) + " ";
    }
    ASSERT_EQ(joined, text);
  }
}

}  // namespace
}  // namespace samples
