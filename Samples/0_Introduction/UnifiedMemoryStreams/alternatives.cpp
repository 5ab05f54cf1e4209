#include "alternatives.h"

#include <algorithm>

#include "helper_compare.h"
#include "helper_cuda.h"
#include "helper_data.h"
#include "helper_owners.h"
#include "helper_timing.h"

using namespace samples;

namespace {

// The GPU's tasks are only queued, so the small ones run on the host meanwhile.
void runSerially(const std::vector<Task>& tasks, const Queue& queue, int device) {
  for (const Task& task : tasks) {
    if (task.onDevice) {
      enqueueOnDevice(task, queue, device, /*prefetch=*/false);
    } else {
      multiplyOnHost(task);
    }
  }
  checkCudaErrors(cudaStreamSynchronize(queue.stream));
}

// The largest first, so that no core ends up alone with a long task.
void runOnEveryCore(std::vector<Task> tasks) {
  std::sort(tasks.begin(), tasks.end(), [](auto& a, auto& b) { return a.order > b.order; });
  const int count = static_cast<int>(tasks.size());
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < count; ++i) multiplyOnHost(tasks[i]);
}

}  // namespace

void compareWithAlternatives(Report& report, const TaskData& data, const std::string& suffix,
                             const Queue& queue) {
  Variant serial = data.variant("serial" + suffix, "one thread, demand paging");
  serial.run = [&] { runSerially(data.tasks, queue, report.options.device); };
  measure(report, serial);

  Variant host = data.variant("host" + suffix, "every CPU core, no GPU");
  host.run = [&] { runOnEveryCore(data.tasks); };
  measure(report, host);

  report.addRatio("tasks_vs_" + serial.name, "tasks" + suffix, serial.name);
  report.addRatio("tasks_vs_" + host.name, "tasks" + suffix, host.name);
}

void compareWithMigration(Report& report, const std::vector<Task>& tasks, const Gpu& gpu) {
  const std::size_t bytes = totalBytes(deviceTasks(tasks));
  if (bytes == 0 || !gpu.concurrentAccess) return;
  const std::size_t count = bytes / sizeof(float);
  float* memory = nullptr;
  checkCudaErrors(cudaMallocManaged(&memory, bytes));

  const SeededValues values(report.options.seed, 0);
  const Stream stream;
  Variant variant("migration", "one prefetch of the GPU's share", bytes);
  variant.prepare = [&] {
    moveToHost(memory, bytes, gpu);
    fillHost(memory, count, values);
  };
  variant.run = [&] {
    const cudaMemLocation destination{cudaMemLocationTypeDevice, gpu.device};
    checkCudaErrors(cudaMemPrefetchAsync(memory, bytes, destination, 0, stream));
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  variant.check = [&] { return compareDevice(memory, count, values, kExact); };
  measure(report, variant);
  report.addRatio("tasks_vs_migration", "tasks", "migration");
  checkCudaErrors(cudaFree(memory));
}
