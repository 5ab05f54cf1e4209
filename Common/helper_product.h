// A reference for a product of matrices that the CPU would take minutes over.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "helper_bench.h"

namespace samples {

// A matrix, given by element(row, column), times a vector.
template <typename Matrix>
std::vector<double> timesVector(const Matrix& element, std::size_t rows,
                                const std::vector<double>& vector) {
  std::vector<double> result(rows);
  forEachRow(rows, vector.size(), [&](std::size_t row) {
    double sum = 0;
    for (std::size_t i = 0; i < vector.size(); ++i) sum += element(row, i) * vector[i];
    result[row] = sum;
  });
  return result;
}

struct ProductShape {
  std::size_t m, n, k;     // A is m x k, and B is k x n.
  double largestTerm = 1;  // Of any element of A times any of B.
};

// Returns C = A * B, row-major. multiply(c) launches a simple kernel that computes it, in double.
// The CPU checks that with a random vector x: C * x must be A * (B * x), which takes no product of
// matrices.
template <typename MatrixA, typename MatrixB, typename Multiply>
std::vector<double> checkedProduct(Bench& bench, const std::string& name, const ProductShape& shape,
                                   const MatrixA& a, const MatrixB& b, const Multiply& multiply) {
  const std::size_t m = shape.m, n = shape.n, k = shape.k;
  std::vector<double> c(m * n), x(n), found(m);
  fillHost(x.data(), n, SeededValues(bench.options.seed, 2));
  auto expected = [rows = timesVector(a, m, timesVector(b, k, x))](std::size_t i) {
    return rows[i];
  };
  // Each side adds n * k terms, whose roundings of 2^-53 mostly cancel.
  const Tolerance tolerance(0, static_cast<double>(n * k) * shape.largestTerm * 0x1p-46);
  const DeviceArray<double> onDevice(m * n);
  const Problem problem{{}, {hostOutput(found.data(), m, expected, tolerance)}, [&] {
                          poisonDevice(onDevice.get(), m * n);
                        }};
  bench.verify(name, problem, [&] {
    multiply(onDevice.get());
    checkCudaErrors(cudaMemcpy(c.data(), onDevice, m * n * sizeof(double), cudaMemcpyDeviceToHost));
    auto ofC = [&](std::size_t row, std::size_t column) { return c[row * n + column]; };
    const std::vector<double> rows = timesVector(ofC, m, x);
    std::copy(rows.begin(), rows.end(), found.begin());
  });
  return c;
}

}  // namespace samples
