// Which tasks there are, and where each one runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "helper_text.h"

// A task lives in ordinary memory, so any thread may read it at any time. Only `memory` is managed.
struct Task {
  int order = 0;
  int products = 0;
  bool onDevice = false;
  double* memory = nullptr;  // A row-major square matrix, then two vectors.

  std::size_t matrixLength() const { return std::size_t(order) * order; }
  std::size_t bytes() const { return (matrixLength() + std::size_t{2} * order) * sizeof(double); }
  double* matrix() const { return memory; }
  // Where the vector stands after this many products.
  double* vector(int done) const { return memory + matrixLength() + std::size_t(done % 2) * order; }
};

struct Workload {
  static constexpr int kSmallestOrder = 64;
  static constexpr int kLargestOrder = 1'000'000;
  static constexpr int kMostProducts = 1000;  // The values grow with each, and must stay finite.

  int tasks = 40;
  int largestOrder = 0;
  int products = 32;
  int threshold = 200;
};

// Evenly spaced orders, large and small in turn. A small task needs as many launches as a large
// one, so it is best queued while a large one is crossing the link.
inline std::vector<Task> planTasks(const Workload& workload) {
  const long long range = std::max(0, workload.largestOrder - Workload::kSmallestOrder);
  std::vector<Task> tasks(workload.tasks);
  for (int i = 0; i < workload.tasks; ++i) {
    const int rank = i % 2 == 0 ? i / 2 : workload.tasks - 1 - i / 2;
    const int order = workload.largestOrder - range * rank / std::max(1, workload.tasks - 1);
    tasks[i] = {order, workload.products, order >= workload.threshold};
  }
  return tasks;
}

inline Workload withFewTasks(Workload workload) {
  workload.tasks = std::min(workload.tasks, 8);
  return workload;
}

inline Workload withOneProduct(Workload workload) {
  workload.products = 1;
  return workload;
}

inline Workload withSmallMatricesOnDevice(Workload workload) {
  workload.largestOrder = std::min(workload.largestOrder, 2 * Workload::kSmallestOrder);
  workload.threshold = 0;
  return workload;
}

inline std::size_t totalBytes(const std::vector<Task>& tasks) {
  std::size_t bytes = 0;
  for (const Task& task : tasks) bytes += task.bytes();
  return bytes;
}

inline std::vector<Task> deviceTasks(std::vector<Task> tasks) {
  auto onHost = [](const Task& task) { return !task.onDevice; };
  tasks.erase(std::remove_if(tasks.begin(), tasks.end(), onHost), tasks.end());
  return tasks;
}

inline std::string describeTasks(const std::vector<Task>& tasks) {
  using samples::formatCount;
  using samples::formatQuantity;
  const auto [smallest, largest] = std::minmax_element(
      tasks.begin(), tasks.end(), [](const Task& a, const Task& b) { return a.order < b.order; });
  return formatQuantity(tasks.size(), "task") + " of order " + formatCount(smallest->order) +
         " to " + formatCount(largest->order) + " (" + samples::formatBytes(totalBytes(tasks)) +
         "), " + formatQuantity(tasks.front().products, "product") + " each, " +
         formatCount(deviceTasks(tasks).size()) + " on the GPU";
}
