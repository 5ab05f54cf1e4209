#include "helper_data.h"

#include <algorithm>
#include <future>
#include <thread>

namespace samples {

std::size_t slicesOf(std::size_t count) {
  constexpr std::size_t kWorthAThread = std::size_t{1} << 18;
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  return std::clamp<std::size_t>(count / kWorthAThread, 1, cores);
}

void forEachSlice(std::size_t count,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& work) {
  const std::size_t slices = slicesOf(count);
  if (slices == 1) return work(0, 0, count);
  std::vector<std::future<void>> threads(slices);
  for (std::size_t i = 0; i < slices; ++i) {
    threads[i] = std::async(std::launch::async, std::cref(work), i, count * i / slices,
                            count * (i + 1) / slices);
  }
  for (std::future<void>& thread : threads) thread.get();
}

void forEachRow(std::size_t rows, std::size_t length,
                const std::function<void(std::size_t)>& work) {
  // A slice takes the rows that start in it.
  forEachSlice(rows * length, [&](std::size_t, std::size_t begin, std::size_t end) {
    for (std::size_t row = (begin + length - 1) / length; row * length < end; ++row) work(row);
  });
}

}  // namespace samples
