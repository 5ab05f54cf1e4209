// Compiled, with the helpers that it tests, by -O2 -ffast-math.
#include <gtest/gtest.h>

#include <cstdlib>
#include <vector>

#include "helper_compare.h"
#include "helper_text.h"

namespace samples {
namespace {

// Made at run time, as the result of a faulty kernel would be.
std::string numberFrom(const char* text) { return json::number(std::strtod(text, nullptr)); }

TEST(FastMath, NumbersThatJsonLacksAreStillNull) {
  for (const char* text : {"nan", "-nan", "inf", "-inf"})
    EXPECT_EQ(numberFrom(text), "null") << text;
  EXPECT_EQ(numberFrom("-1.5e300"), "-1.5e+300");
}

TEST(FastMath, NoNanOrInfinityMatches) {
  for (const char* text : {"nan", "-nan", "inf", "-inf"}) {
    const std::vector<float> odd(1000, std::strtof(text, nullptr));
    const std::vector<float> ones(1000, 1);
    for (const Tolerance tolerance : {Tolerance(kExact), Tolerance(0.5, 0.5)}) {
      for (const auto& [actual, expected] : {std::pair{&odd, &ones}, {&ones, &odd}, {&odd, &odd}}) {
        auto reference = [values = expected](std::size_t i) { return (*values)[i]; };
        EXPECT_EQ(sliceComparer<float>(reference, tolerance)(actual->data(), 0, 1000).matched, 0U)
            << text;
      }
    }
  }
}

}  // namespace
}  // namespace samples
