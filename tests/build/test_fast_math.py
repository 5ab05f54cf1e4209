"""Clang drops more tests for NaN under -ffast-math than GCC does. The checks must survive it."""

import os

from building import REPOSITORY, BuildTest

CLANG = os.environ.get("CUDA_SAMPLES_TEST_CLANG")
SOURCE = r"""#include <cstdio>
#include <cstdlib>
#include <vector>
#include "helper_compare.h"
#include "helper_text.h"
#ifndef __FAST_MATH__
#error fast math is off
#endif
using namespace samples;

template <typename T>
void printMatches(T value) {
  const std::vector<T> given(100, value), ones(100, 1);
  for (const Tolerance tolerance : {Tolerance(kExact), Tolerance(0.5, 0.5)}) {
    for (const auto& pair : {std::pair{&given, &ones}, {&ones, &given}, {&given, &given}}) {
      auto expected = [&](std::size_t i) { return (*pair.second)[i]; };
      const CompareSlice compare = sliceComparer<T>(expected, tolerance);
      std::printf(" %llu", compare(pair.first->data(), 0, 100).matched);
    }
  }
}

int main(int, char** argv) {
  const double value = std::strtod(argv[1], nullptr);
  std::printf("%s", json::number(value).c_str());
  printMatches(value);
  printMatches(std::strtof(argv[1], nullptr));
}
"""


class FastMath(BuildTest):
    def test_no_nan_or_infinity_matches_under_clang(self):
        if not CLANG:  # One that was named has to work.
            self.need("clang++")
        source = self.write("numbers.cpp", SOURCE)
        common = REPOSITORY / "Common"
        command = [CLANG or "clang++", "-std=c++17", f"-I{common}", source]
        command += [common / "helper_text.cpp", "-o", "numbers"]
        for flags in (["-O2", "-ffast-math"], ["-Ofast"]):
            with self.subTest(flags):
                self.command(*command, *flags)
                self.assertEqual(self.command("./numbers", "1"), "1" + " 100" * 12)
                for text in ("nan", "-nan", "inf", "-inf"):
                    self.assertEqual(self.command("./numbers", text), "null" + " 0" * 12, text)
