// Spreads a long host loop over the CPU's cores, so that checking a large result stays quick.
#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace samples {

// Calls work(begin, end) on consecutive slices of [0, count). The futures are in slice order.
template <typename Work>
auto runInSlices(std::size_t count, Work work) {
  constexpr std::size_t kWorthAThread = std::size_t{1} << 18;
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  const std::size_t slices = std::clamp<std::size_t>(count / kWorthAThread, 1, cores);
  const auto policy = slices == 1 ? std::launch::deferred : std::launch::async;
  std::vector<std::future<decltype(work(count, count))>> results;
  results.reserve(slices);
  for (std::size_t i = 0; i < slices; ++i) {
    results.push_back(std::async(policy, work, count * i / slices, count * (i + 1) / slices));
  }
  return results;
}

// Calls work(row) for each row of a matrix. The length of a row says how many are worth a thread.
template <typename Work>
void forEachRow(std::size_t rows, std::size_t length, const Work& work) {
  auto rowsThatStartIn = [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = (begin + length - 1) / length; row * length < end; ++row) work(row);
  };
  for (auto& slice : runInSlices(rows * length, rowsThatStartIn)) slice.get();
}

// term(0) + term(1) + ... + term(count - 1), in double.
template <typename Term>
double sumOnHost(std::size_t count, const Term& term) {
  auto sumOfSlice = [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += term(i);
    return sum;
  };
  double sum = 0;
  for (auto& slice : runInSlices(count, sumOfSlice)) sum += slice.get();
  return sum;
}

}  // namespace samples
