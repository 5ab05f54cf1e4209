// The same product by cuSPARSE, the toolkit's library for sparse matrices.
#pragma once

#if __has_include(<cusparse.h>)  // Some distributions package it apart from the toolkit.
#include <cusparse.h>

#include <algorithm>
#include <cstddef>
#include <optional>

#include "helper_owners.h"
#include "helper_problem.h"

// cuSPARSE computes y = alpha A x + beta y, and takes each operand through a descriptor, an object
// that records its address, size and type. All that can be done once for a matrix is done in the
// constructor, and is not timed.
class CusparseProduct {
 public:
  template <typename Matrix>
  CusparseProduct(const Matrix& a, const float* x, float* y, cudaStream_t stream)
      : result_(y), rows_(a.rows) {
    checkCudaErrors(cusparseCreate(&handle_));
    checkCudaErrors(cusparseSetStream(handle_, stream));
    checkCudaErrors(cusparseCreateConstCsr(&a_, a.rows, a.columns, a.nonzeros, a.rowStarts,
                                           a.columnOf, a.values, kIndex, kIndex, kBase, kFloat));
    checkCudaErrors(cusparseCreateConstDnVec(&x_, a.columns, x, kFloat));
    checkCudaErrors(cusparseCreateDnVec(&y_, a.rows, y, kFloat));
    std::size_t bytes = 0;
    checkCudaErrors(cusparseSpMV_bufferSize(handle_, kAsItIs, &alpha_, a_, x_, &beta_, y_, kFloat,
                                            kAlgorithm, &bytes));
    scratch_.emplace(std::max<std::size_t>(bytes, 1));
#if CUSPARSE_VERSION >= 12300  // From CUDA 12.4. It is the library's counterpart of makePlan.
    checkCudaErrors(cusparseSpMV_preprocess(handle_, kAsItIs, &alpha_, a_, x_, &beta_, y_, kFloat,
                                            kAlgorithm, *scratch_));
    label_ = "cuSPARSE, preprocessed";
#endif
  }
  CusparseProduct(const CusparseProduct&) = delete;
  CusparseProduct& operator=(const CusparseProduct&) = delete;
  ~CusparseProduct() {
    checkCudaErrors(cusparseDestroyDnVec(y_));
    checkCudaErrors(cusparseDestroyDnVec(x_));
    checkCudaErrors(cusparseDestroySpMat(a_));
    checkCudaErrors(cusparseDestroy(handle_));
  }

  // Before a run, the harness poisons y: it fills it with a wrong value, so that a missing write is
  // noticed. That value is usually a NaN, but 0 times NaN is NaN. So this form gets a huge number
  // in y instead, and is right whether or not the library multiplies y by a beta of 0.
  samples::Form form(const samples::Problem& problem) const {
    auto poison = [this] { checkCudaErrors(cudaMemset(result_, 0x7E, rows_ * sizeof(float))); };
    return samples::library("cusparse", label_, [this] { multiply(); }).on(problem.resetBy(poison));
  }

 private:
  void multiply() const {
    checkCudaErrors(
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the constructor has filled it.
        cusparseSpMV(handle_, kAsItIs, &alpha_, a_, x_, &beta_, y_, kFloat, kAlgorithm, *scratch_));
  }

  static constexpr auto kIndex = CUSPARSE_INDEX_32I;
  static constexpr auto kBase = CUSPARSE_INDEX_BASE_ZERO;
  static constexpr auto kFloat = CUDA_R_32F;
  static constexpr auto kAsItIs = CUSPARSE_OPERATION_NON_TRANSPOSE;
  static constexpr auto kAlgorithm = CUSPARSE_SPMV_ALG_DEFAULT;

  const float alpha_ = 1, beta_ = 0;
  const char* label_ = "cuSPARSE";
  float* result_;
  std::size_t rows_;
  cusparseHandle_t handle_ = nullptr;
  cusparseConstSpMatDescr_t a_ = nullptr;
  cusparseConstDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
  std::optional<samples::DeviceArray<char>> scratch_;
};
#endif
