// Says what is wrong with a learner's answer to an exercise, and what the evidence suggests.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <functional>
#include <iomanip>
#include <locale>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "helper_bench.h"

namespace samples {

// An error that a call of `solve` left behind, and its usual causes.
inline std::string explainError(cudaError_t error) {
  const std::string sentence = "CUDA reported " + describeStatus(error) + ".";
  if (meansRefusedLaunch(error)) {
    return sentence +
           " A call or a launch was refused. A launch needs at least 1 block and at most 65,535 "
           "along y and z, and a block may have 1,024 threads and 48 KiB of shared memory.";
  }
  if (error == cudaErrorIllegalAddress) {
    return sentence + " A kernel used an index far outside its array, or a host pointer.";
  }
  if (error == cudaErrorMisalignedAddress) {
    return sentence + " The address of a float4, say, must be a multiple of its 16 bytes.";
  }
  return sentence;
}

// An array as the learner knows it. It is a matrix if it has columns.
struct NamedArray {
  std::string name;
  std::size_t count;
  std::size_t columns = 0;

  std::string element(std::size_t i) const {
    const std::string place = name + "[" + std::to_string(i) + "]";
    if (columns == 0) return place;
    return place + " (row " + std::to_string(i / columns) + ", column " +
           std::to_string(i % columns) + ")";
  }
};

// What an output must hold.
template <typename T>
struct Answer {
  std::function<double(std::size_t)> value;
  Tolerance tolerance = kExact;
  // Recognises the mistakes that are particular to one exercise. Returns a sentence, or nothing.
  std::function<std::string(const std::vector<T>& found)> explain = {};

  bool accepts(const std::vector<T>& found, std::size_t i) const {
    return matches(found[i], value(i), tolerance);
  }
  bool accepts(const std::vector<T>& found) const {
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!accepts(found, i)) return false;
    }
    return true;
  }
};

// The elements that differ from the answer. Every byte of the output was `filler` before the call.
template <typename T>
class WrongElements {
 public:
  WrongElements(const NamedArray& array, const std::vector<T>& found, const Answer<T>& answer,
                unsigned char filler)
      : array_(array), found_(found), answer_(answer), firstColumn_(array.columns) {
    std::array<unsigned char, sizeof(T)> untouched{}, bytes{};
    untouched.fill(filler);
    for (std::size_t i = 0; i < found.size(); ++i) {
      largestValue_ = std::max(largestValue_, std::fabs(answer.value(i)));
      if (answer.accepts(found, i)) continue;
      if (count_++ == 0) first_ = i;
      if (array.columns > 0) firstColumn_ = std::min(firstColumn_, i % array.columns);
      std::memcpy(bytes.data(), &found[i], sizeof(T));
      if (bytes == untouched) ++unwritten_;
      if (!isFinite(found[i])) ++notFinite_;
      largestError_ = std::max(largestError_, std::fabs(found[i] - answer.value(i)));
    }
  }

  // The first of them, with both values.
  std::string describe() const {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << std::setprecision(std::is_integral_v<T> ? 10 : 9) << array_.element(first_) << " is "
         << found_[first_] << ", but must be " << answer_.value(first_) << ".";
    if (array_.count > 1) {
      text << " " << formatCount(count_) << " of " << formatCount(array_.count) << " elements "
           << (count_ == 1 ? "is" : "are") << " wrong.";
    }
    return text.str();
  }

  // Empty unless all of them still hold the filler.
  std::string whatWasNeverWritten() const {
    if (unwritten_ < count_) return {};
    if (count_ == array_.count) return "Nothing was written to " + array_.name + ".";
    const std::size_t columns = array_.columns;
    const bool isTail = first_ + count_ == array_.count;
    if (columns > 0 && isTail && count_ % columns == 0) return theLast(count_ / columns, "row");
    if (columns > 0 && count_ == (columns - firstColumn_) * (array_.count / columns)) {
      return theLast(columns - firstColumn_, "column");
    }
    if (isTail) return theLast(count_, "element");
    return count_ == 1 ? "It was never written." : "They were never written.";
  }

  // What their values suggest, if anything.
  std::string likelyCause() const {
    if (answer_.explain) {
      if (std::string cause = answer_.explain(found_); !cause.empty()) return cause;
    }
    if (notFinite_ > 0) {
      return "A NaN or an infinity can come from an overflow, or from reading outside an input, "
             "where the grader puts NaNs.";
    }
    if (!std::is_integral_v<T> && largestError_ < largestValue_ / 256) {
      return "The error is small, as from a lost term or from less precision than a float's.";
    }
    return {};
  }

 private:
  static std::string theLast(std::size_t count, const std::string& noun) {
    if (count == 1) return "The last " + noun + " was never written.";
    return "The last " + formatQuantity(count, noun) + " were never written.";
  }

  const NamedArray& array_;
  const std::vector<T>& found_;
  const Answer<T>& answer_;
  std::size_t count_ = 0, first_ = 0, firstColumn_, unwritten_ = 0, notFinite_ = 0;
  double largestError_ = 0, largestValue_ = 0;
};

}  // namespace samples
