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

}  // namespace samples
