#include "tasks.h"

#include <cfloat>
#include <thread>

#include "helper_compare.h"
#include "helper_cuda.h"
#include "helper_data.h"

using namespace samples;

namespace {

// The matrix's rows sum to about 1.5, so a product that is dropped changes every element by a
// third. It is not symmetric, so a product with its transpose fails too.
class Inputs {
 public:
  Inputs(std::uint64_t seed, int index, const Task& task)
      : matrix_(seed, 2 * index), vector_(seed, 2 * index + 1), scale_(1.0 / task.order) {}

  double matrix(std::size_t i) const { return matrix_(i) * scale_; }
  double vector(std::size_t i) const { return vector_(i); }

 private:
  SeededValues matrix_, vector_;
  double scale_;
};

// Plain loops, because each task already has a thread and fillHost would start more.
void writeInputs(const Task& task, const Inputs& inputs) {
  for (std::size_t i = 0; i < task.matrixLength(); ++i) task.matrix()[i] = inputs.matrix(i);
  for (int i = 0; i < task.order; ++i) task.vector(0)[i] = inputs.vector(i);
  poisonHost(task.vector(1), task.order);
}

// Shares neither code nor memory with the paths that it checks.
std::vector<double> reference(const Task& task, const Inputs& inputs) {
  const std::size_t n = task.order;
  std::vector<double> columns(n * n);
  for (std::size_t i = 0; i < n * n; ++i) columns[i] = inputs.matrix(i % n * n + i / n);
  std::vector<double> vector(n);
  for (std::size_t i = 0; i < n; ++i) vector[i] = inputs.vector(i);
  for (int product = 0; product < task.products; ++product) {
    std::vector<double> next(n);
    for (std::size_t column = 0; column < n; ++column) {
      const double weight = vector[column];
      for (std::size_t row = 0; row < n; ++row) next[row] += columns[column * n + row] * weight;
    }
    vector = std::move(next);
  }
  return vector;
}

// All terms are positive, so in any order a sum of n products is within n roundings of the truth,
// and the errors of successive products add. DBL_EPSILON is two roundings: one for each side. The
// factor of 2 covers the higher-order terms.
double tolerance(const Task& task) { return 2.0 * task.products * task.order * DBL_EPSILON; }

}  // namespace

void moveToHost(const void* memory, std::size_t bytes, const Gpu& gpu) {
  if (!gpu.concurrentAccess) return;
  const cudaMemLocation host{cudaMemLocationTypeHost, 0};
  checkCudaErrors(cudaMemPrefetchAsync(memory, bytes, host, 0, cudaStreamLegacy));
  checkCudaErrors(cudaStreamSynchronize(cudaStreamLegacy));
}

TaskData::TaskData(const std::vector<Task>& allocatedTasks, std::uint64_t seed, const Gpu& gpu)
    : tasks(allocatedTasks), seed_(seed), gpu_(gpu), expected_(tasks.size()) {
  const int count = static_cast<int>(tasks.size());
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < count; ++i) expected_[i] = reference(tasks[i], Inputs(seed, i, tasks[i]));
}

void TaskData::reset() const {
  for (const Task& task : tasks) moveToHost(task.memory, task.bytes(), gpu_);
  const int count = static_cast<int>(tasks.size());
  // From a thread of its own, which gets its own OpenMP team. Resizing the main thread's team here
  // would make the timed run start or end threads.
  std::thread([&] {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; ++i) writeInputs(tasks[i], Inputs(seed_, i, tasks[i]));
  }).join();
}

Comparison TaskData::compare() const {
  Comparison all;
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    const Task& task = tasks[index];
    auto expected = [&](std::size_t i) { return expected_[index][i]; };
    all.append(compareHost(task.vector(task.products), task.order, expected, tolerance(task)));
  }
  return all;
}

Variant TaskData::variant(const std::string& name, const std::string& label) const {
  Variant variant(name, label, totalBytes(tasks));
  variant.prepare = [this] { reset(); };
  variant.check = [this] { return compare(); };
  return variant;
}
