#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <set>
#include <vector>

#include "helper_data.h"

namespace samples {
namespace {

constexpr int kDraws = 20000;

// How many of kDraws values agree. By chance, one in 2^23 does.
int agreements(const SeededValues& left, const SeededValues& right, std::uint64_t shift = 0) {
  int count = 0;
  for (int i = 0; i < kDraws; ++i) count += left(i) == right(i + shift);
  return count;
}

TEST(SeededValues, SpreadEvenlyFromOneToTwo) {
  constexpr int kBins = 10;
  for (const std::uint64_t seed : {0ULL, 1ULL, ~0ULL}) {
    const SeededValues values(seed, 0);
    std::array<int, kBins> bins{};
    for (int i = 0; i < kDraws; ++i) {
      ASSERT_TRUE(values(i) >= 1 && values(i) < 2) << values(i);
      ++bins.at(static_cast<int>((values(i) - 1.0) * kBins));
    }
    const double expected = static_cast<double>(kDraws) / kBins;
    for (const int count : bins) EXPECT_NEAR(count, expected, 5 * std::sqrt(expected));
  }
}

TEST(SeededValues, DependOnTheSeedAndTheSeriesAlone) {
  EXPECT_EQ(agreements({7, 1}, {7, 1}), kDraws);
  EXPECT_LE(agreements({7, 1}, {8, 1}), 1);
  EXPECT_LE(agreements({7, 1}, {7, 2}), 1);
  EXPECT_LE(agreements({0, 1}, {1, 0}), 1);
  EXPECT_LE(agreements({7, 1}, {7 + (1ULL << 32), 1}), 1);
}

TEST(SeededValues, DifferWhenMisplacedByAnyPowerOfTwo) {
  for (int bit = 0; bit <= 40; ++bit) {
    EXPECT_LE(agreements({1, 0}, {1, 0}, 1ULL << bit), 2) << "shifted by 2^" << bit;
  }
}

TEST(FillHost, WritesEveryElementAndNoMore) {
  for (const std::size_t count : {0, 1, 33, (1 << 20) + 3}) {
    std::vector<std::size_t> data(count + 1);
    fillHost(data.data(), count, [](std::size_t i) { return i + 1; });
    for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(data[i], i + 1);
    EXPECT_EQ(data[count], 0U);
  }
}

TEST(Poison, IsNanInBothPrecisions) {
  std::array<float, 3> floats{};
  std::array<double, 3> doubles{};
  poisonHost(floats.data(), 2);
  poisonHost(doubles.data(), 2);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(std::isnan(floats[i]), i < 2);
    EXPECT_EQ(std::isnan(doubles[i]), i < 2);
  }
}

TEST(SignedValues, FillTheirRangeEvenly) {
  const SignedValues values(1, 0);
  int quarters[4] = {};
  for (int i = 0; i < 40'000; ++i) {
    ASSERT_TRUE(values(i) >= -1 && values(i) < 1);
    ++quarters[static_cast<int>(2 * (values(i) + 1))];
  }
  for (const int count : quarters) EXPECT_NEAR(count, 10'000, 400);
}

TEST(SeededIntegers, IncludeBothEndsAndTakeTheWidestRange) {
  const SeededIntegers small(1, 0, -2, 2);
  std::set<int> seen;
  for (int i = 0; i < 1000; ++i) seen.insert(small(i));
  EXPECT_EQ(seen, (std::set{-2, -1, 0, 1, 2}));

  const SeededIntegers any(1, 0, INT32_MIN, INT32_MAX);
  for (int i = 0; i < 1000; ++i) seen.insert(any(i));
  EXPECT_LT(*seen.begin(), -2'000'000'000);
  EXPECT_GT(*seen.rbegin(), 2'000'000'000);
}

TEST(ForEachRow, VisitsEachRowOnceWhereverTheSlicesEnd) {
  for (const std::size_t length : {1, 7, 300'007, 5'000'011}) {
    std::vector<int> visits(11);
    forEachRow(visits.size(), length, [&](std::size_t row) { ++visits.at(row); });
    EXPECT_EQ(visits, std::vector<int>(11, 1));
  }
}

TEST(SumOnHost, TakesEachTermOnceInAnyNumberOfSlices) {
  for (const std::size_t count : {0, 1, 1000, 3'000'017}) {
    const double sum = sumOnHost(count, [](std::size_t i) { return static_cast<double>(i + 1); });
    EXPECT_EQ(sum, static_cast<double>(count) * static_cast<double>(count + 1) / 2);
  }
}

}  // namespace
}  // namespace samples
