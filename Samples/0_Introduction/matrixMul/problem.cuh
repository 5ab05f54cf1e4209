// The matrices, and a reference for every element of their product.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "helper_bench.h"
#include "helper_product.h"

struct Sides {
  int m, n, k;
};

static __global__ void referenceKernel(const float* a, const float* b, double* c, Sides sides) {
  const std::size_t i = samples::threadInGrid();
  const std::size_t row = i / sides.n, column = i % sides.n;
  if (row >= sides.m) return;
  double sum = 0;
  for (std::size_t j = 0; j < sides.k; ++j)
    sum += double{a[row * sides.k + j]} * b[j * sides.n + column];
  c[i] = sum;
}

class Matrices {
  const Sides sides_;
  const std::size_t m_ = sides_.m, n_ = sides_.n, k_ = sides_.k;
  const std::string suffix_;
  std::vector<double> reference_;

 public:
  Matrices(samples::Bench& bench, Sides sides, std::string suffix)
      : sides_(ifTheyFit(sides)), suffix_(std::move(suffix)) {
    using samples::formatCount;
    bench.section("Multiply " + formatCount(m_) + " x " + formatCount(k_) + " by " +
                  formatCount(k_) + " x " + formatCount(n_) + " floats");
    const samples::SignedValues valuesA(bench.options.seed, 0), valuesB(bench.options.seed, 1);
    samples::fillDevice(a.get(), m_ * k_, valuesA);
    samples::fillDevice(b.get(), k_ * n_, valuesB);

    auto ofA = [&](std::size_t row, std::size_t column) { return valuesA(row * k_ + column); };
    auto ofB = [&](std::size_t row, std::size_t column) { return valuesB(row * n_ + column); };
    auto multiply = [&](double* product) {
      referenceKernel<<<samples::divideRoundingUp(m_ * n_, 256), 256>>>(a, b, product, sides_);
      getLastCudaError("referenceKernel");
    };
    reference_ =
        samples::checkedProduct(bench, "reference" + suffix_, {m_, n_, k_}, ofA, ofB, multiply);
  }

  // The terms have either sign, so a sum wanders up to about sqrt(k). Each of its k additions
  // rounds by up to 2^-24 of that, up or down alike, which comes to less than k * 2^-24. This
  // allows four times as much: 0.001 for k = 4,096, where a lost term is 0.25 on average.
  samples::Problem problem() const {
    const samples::Tolerance tolerance(0, 4 * static_cast<double>(k_) * 0x1p-24);
    auto expected = [this](std::size_t i) { return reference_[i]; };
    const samples::Work work{(m_ * k_ + k_ * n_ + m_ * n_) * sizeof(float),
                             2 * static_cast<double>(m_ * n_ * k_)};
    return {work,
            {samples::deviceOutput(c.get(), m_ * n_, expected, tolerance)},
            [] {},
            stream.get(),
            suffix_};
  }

  const samples::DeviceArray<float> a{m_ * k_}, b{k_ * n_}, c{m_ * n_};
  const samples::Stream stream;

 private:
  static Sides ifTheyFit(Sides sides) {
    const std::size_t m = sides.m, n = sides.n, k = sides.k;
    samples::requireMemory(m * n * sizeof(double), (m * k + k * n + 3 * m * n) * sizeof(float));
    return sides;
  }
};
