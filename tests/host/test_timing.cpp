#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "helper_bench.h"

namespace samples {
namespace {

using Summary = std::array<double, 3>;

Summary minimumMedianMaximum(const std::vector<double>& times) {
  Timed measurement;
  summarize(times, measurement);
  return {measurement.minimum, measurement.median, measurement.maximum};
}

TEST(Summarize, OneTimeIsAllThree) { EXPECT_EQ(minimumMedianMaximum({7}), (Summary{7, 7, 7})); }

TEST(Summarize, AnEvenCountAveragesTheMiddleTwo) {
  EXPECT_EQ(minimumMedianMaximum({9, 1, 4, 2}), (Summary{1, 3, 9}));
}

TEST(Summarize, AnOutlierAnywhereMovesOnlyTheMaximum) {
  std::vector<double> times{1, 2, 3, 4, 1e9};
  do {
    ASSERT_EQ(minimumMedianMaximum(times), (Summary{1, 3, 1e9}));
  } while (std::next_permutation(times.begin(), times.end()));
}

TEST(Repeats, AreFewerOnlyForAVerySlowForm) {
  EXPECT_EQ(affordableRepeats(21, 0), 21);
  EXPECT_EQ(affordableRepeats(21, 95e3), 21);
  EXPECT_EQ(affordableRepeats(21, 200e3), 10);
  EXPECT_EQ(affordableRepeats(21, 60e6), 3);
  EXPECT_EQ(affordableRepeats(1, 60e6), 1);
}

}  // namespace
}  // namespace samples
