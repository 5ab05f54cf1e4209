#include "helper_compare.h"

#include <algorithm>
#include <iomanip>
#include <locale>
#include <memory>
#include <sstream>

#include "helper_data.h"
#include "helper_owners.h"

namespace samples {

Comparison& Comparison::append(const Comparison& next) {
  for (unsigned long long i = 0; i < next.mismatchesSeen && mismatchesSeen + i < kKept; ++i) {
    first[mismatchesSeen + i] = next.first[i];
    first[mismatchesSeen + i].index += count;
  }
  count += next.count;
  matched += next.matched;
  mismatchesSeen += next.mismatchesSeen;
  return *this;
}

std::string Comparison::describe() const {
  if (count == 0) return "nothing was compared";
  std::ostringstream text;
  text.imbue(std::locale::classic());
  if (passed()) {
    text << "all " << count << " elements match";
    return text.str();
  }
  text << mismatchesSeen << " of " << count << " elements are wrong";
  const unsigned long long compared = matched + mismatchesSeen;
  if (compared < count) text << " and " << count - compared << " were never checked";
  if (compared > count) text << " and " << compared - count << " too many were checked";
  for (unsigned long long i = 0; i < mismatchesSeen && i < kKept; ++i) {
    // Two long integers can differ in their last digit alone.
    const int digits = withinTolerance(first[i].actual, first[i].expected, 1e-10) ? 20 : 12;
    text << std::setprecision(digits) << "; [" << first[i].index << "] is " << first[i].actual
         << ", expected " << first[i].expected;
  }
  return text.str();
}

Comparison compareArray(const void* actual, std::size_t count, std::size_t elementBytes,
                        bool onDevice, const CompareSlice& compareSlice) {
  Comparison whole;
  auto comparePiece = [&](const char* piece, std::size_t first, std::size_t length) {
    auto compare = [&](std::size_t begin, std::size_t end) {
      return compareSlice(piece + begin * elementBytes, first + begin, end - begin);
    };
    for (const Comparison& slice : resultsOfSlices(length, compare)) whole.append(slice);
  };
  const char* bytes = static_cast<const char*>(actual);
  if (!onDevice) {
    comparePiece(bytes, 0, count);
    return whole;
  }

  // It comes back a piece at a time, so the host needs little memory however large the result is.
  // The piece is not pinned: that takes a millisecond or more, and holds up the GPU's other users.
  const std::size_t pieceLength = std::clamp<std::size_t>(count / 32, 1 << 22, 1 << 25);
  const std::unique_ptr<char[]> piece(new char[std::min(count, pieceLength) * elementBytes]);
  const Stream stream;
  for (std::size_t first = 0; first < count; first += pieceLength) {
    const std::size_t length = std::min(count - first, pieceLength);
    checkCudaErrors(cudaMemcpyAsync(piece.get(), bytes + first * elementBytes,
                                    length * elementBytes, cudaMemcpyDeviceToHost, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
    comparePiece(piece.get(), first, length);
  }
  return whole;
}

}  // namespace samples
