// A Poisson problem, and the solution that every form must reach.
#pragma once

#include "conjugate_gradient.cuh"
#include "helper_bench.h"

class Poisson {
 public:
  Poisson(samples::Bench& bench, unsigned side, double tolerance, int limit, std::string suffix)
      : bench_(bench),
        side_(side),
        points_(ifTheyFit(std::size_t{side} * side)),
        tolerance_(tolerance),
        limit_(limit != 0 ? limit : 10 * side + 100),
        suffix_(std::move(suffix)),
        values_(bench.options.seed, 0) {
    bench.section("Solve on " + samples::formatShape(side, side) +
                  " points, until the residual is 1/" +
                  samples::formatCount(std::lround(1 / tolerance)) + " of what it was");
    samples::fillDevice(b_.get(), points_, values_);
  }

  System system() const {
    double* work = work_;
    double* shares = work + 3 * points_;
    return {
        side_,  tolerance_,           limit_,   b_, x_, work, work + points_, work + 2 * points_,
        shares, shares + kMostBlocks, progress_};
  }

  // The CPU checks this solver's answer by its true residual, which owes nothing to the one that
  // the solver keeps. Every form must then give the same bits, in the same number of iterations.
  samples::Problem solvedLike(const std::function<void()>& solve) {
    // Rounding makes the two residuals drift apart, by far less than a hundredth at these sizes.
    const double allowed = 1.01 * tolerance_ * lengthOf(values_);
    std::vector<double> product(points_);
    double residual = NAN;
    auto compareLength = [&] {
      return samples::compareHost(&residual, 1, [](std::size_t) { return 0; }, {0, allowed});
    };
    // No element of the residual is longer than the whole, so the first only shows where it is off.
    const auto ofResidual =
        withPoisonedScratch({{},
                             {samples::hostOutput(product.data(), points_, values_, {0, allowed}),
                              samples::passingOutput(compareLength)}})
            .poisoning(x_.get(), points_);
    bench_.verifyReference("residual" + suffix_, ofResidual, [&] {
      solve();
      if (seen.get()->iterations == limit_ && !seen.get()->converged()) {
        bench_.note("The solve reached its limit of " +
                    samples::formatQuantity(limit_, "iteration") + ".");
      }
      checkCudaErrors(
          cudaMemcpy(solution_.data(), x_, points_ * sizeof(double), cudaMemcpyDeviceToHost));
      samples::fillHost(product.data(), points_, [&](std::size_t i) { return timesSolution(i); });
      residual = lengthOf([&](std::size_t i) { return values_(i) - product[i]; });
    });

    const int iterations = seen.get()->iterations;
    bench_.observe("iterations" + suffix_, iterations,
                   "Each form must take " + samples::formatQuantity(iterations, "iteration") + ".");
    constexpr std::size_t kVectorsMoved = 11;  // Read or written in an iteration.
    return withPoisonedScratch(
               {{iterations * kVectorsMoved * points_ * sizeof(double)},
                {samples::deviceOutput(x_.get(), points_,
                                       [this](std::size_t i) { return solution_[i]; }),
                 samples::hostOutput(&seen.get()->iterations, 1,
                                     [=](std::size_t) { return iterations; })}})
        .named(suffix_);
  }

 private:
  static std::size_t ifTheyFit(std::size_t points) {
    samples::requireMemory(2 * points * sizeof(double), 5 * points * sizeof(double));
    return points;
  }

  // Row i of A, times the solution. It shares no code with the kernels, so it checks their A too.
  double timesSolution(std::size_t i) const {
    // Before the first row or column, an unsigned number wraps to beyond the last.
    auto at = [this](std::size_t row, std::size_t column) {
      return row < side_ && column < side_ ? solution_[row * side_ + column] : 0;
    };
    const std::size_t row = i / side_, column = i % side_;
    return 4 * at(row, column) - at(row - 1, column) - at(row + 1, column) - at(row, column - 1) -
           at(row, column + 1);
  }

  template <typename Vector>
  double lengthOf(const Vector& element) const {
    return std::sqrt(samples::sumOnHost(
        points_, [&](std::size_t i) { return std::pow(double{element(i)}, 2); }));
  }

  samples::Problem withPoisonedScratch(const samples::Problem& problem) const {
    return problem.poisoning(work_.get(), workDoubles_).poisoning(progress_.get(), 1);
  }

  samples::Bench& bench_;
  unsigned side_;
  std::size_t points_;
  std::size_t workDoubles_ = 3 * points_ + std::size_t{2} * kMostBlocks;
  double tolerance_;
  int limit_;
  std::string suffix_;
  samples::SignedValues values_;
  std::vector<double> solution_ = std::vector<double>(points_);
  samples::DeviceArray<double> b_{points_}, x_{points_}, work_{workDoubles_};
  samples::DeviceArray<Progress> progress_{1};

 public:
  const samples::PinnedArray<Progress> seen{1};
  const samples::Stream stream;
};
