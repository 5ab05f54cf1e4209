// How do CPU threads and the GPU share managed memory safely?
//
// Threads take tasks from a pool. A small task runs on the thread itself, and a large one in the
// thread's stream. Each task has an allocation of its own, which has one owner at a time:
//
//   owner:  host -------------| one stream -------------------------------------------------| host
//   calls:  cudaMallocManaged   prefetch, attach(Single), cuBLAS, attach(Host), synchronize
//
// To attach is to promise who may touch the memory. It is not a copy, and nothing checks it.
//
// The rule: attach memory to the stream that uses it, and synchronise that stream before the CPU
// touches it again. On Windows, WSL and some Tegras, the CPU otherwise crashes on any managed
// memory while any kernel runs, even another thread's. Linux hides that mistake.

#ifndef _OPENMP
#error "Compile this file with OpenMP (nvcc -Xcompiler=-fopenmp), or it would run on one thread."
#endif

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <omp.h>

#include <cstddef>
#include <string>
#include <vector>

#include "alternatives.h"
#include "helper_cuda.h"
#include "helper_memory.h"
#include "helper_options.h"
#include "helper_report.h"
#include "helper_timing.h"
#include "task_plan.h"
#include "tasks.h"

using namespace samples;

// A task applies its matrix to a vector several times. The two vectors take turns as the input.
void multiplyOnHost(const Task& task) {
  const int n = task.order;
  for (int product = 0; product < task.products; ++product) {
    const double* input = task.vector(product);
    double* output = task.vector(product + 1);
    for (int row = 0; row < n; ++row) {
      const double* matrixRow = task.matrix() + std::size_t(row) * n;
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int column = 0; column < n; ++column) sum += matrixRow[column] * input[column];
      output[row] = sum;
    }
  }
}

// cuBLAS is column-major, so it sees the transpose of our matrix. CUBLAS_OP_T undoes that.
void multiplyOnDevice(const Task& task, cublasHandle_t handle) {
  const int n = task.order;
  const double one = 1;  // cuBLAS reads these two on the host. They must not be managed memory.
  const double zero = 0;
  for (int product = 0; product < task.products; ++product) {
    checkCudaErrors(cublasDgemv(handle, CUBLAS_OP_T, n, n, &one, task.matrix(), n,
                                task.vector(product), 1, &zero, task.vector(product + 1), 1));
  }
}

// Each thread has a stream, and a cuBLAS handle that sends its work there.
Queue openQueue() {
  Queue queue;
  checkCudaErrors(cudaStreamCreateWithFlags(&queue.stream, cudaStreamNonBlocking));
  checkCudaErrors(cublasCreate(&queue.handle));
  checkCudaErrors(cublasSetStream(queue.handle, queue.stream));
  return queue;
}

// Destroying a handle waits for the whole GPU, so no thread does it while others are working.
void closeQueue(const Queue& queue) {
  checkCudaErrors(cublasDestroy(queue.handle));
  checkCudaErrors(cudaStreamDestroy(queue.stream));
}

// Everything here happens in stream order, the attachments too.
void enqueueOnDevice(const Task& task, const Queue& queue, int device, bool prefetch) {
  // Without this, the first product would fetch the matrix one page fault at a time. It needs no
  // attachment, and behind one it would start later.
  if (prefetch) {
    const cudaMemLocation destination{cudaMemLocationTypeDevice, device};
    checkCudaErrors(cudaMemPrefetchAsync(task.memory, task.bytes(), destination, 0, queue.stream));
  }
  // Length 0 means the whole allocation. From here on, the CPU must leave this task alone.
  checkCudaErrors(cudaStreamAttachMemAsync(queue.stream, task.memory, 0, cudaMemAttachSingle));
  multiplyOnDevice(task, queue.handle);
  // Without this, the CPU would be shut out again whenever this stream has any work.
  checkCudaErrors(cudaStreamAttachMemAsync(queue.stream, task.memory, 0, cudaMemAttachHost));
}

namespace {

// An attachment covers a whole allocation, which is why tasks cannot share one. With the default
// flag, cudaMemAttachGlobal, every kernel in any stream would count as a user of every task.
void allocate(std::vector<Task>& tasks) {
  for (Task& task : tasks) {
    checkCudaErrors(cudaMallocManaged(&task.memory, task.bytes(), cudaMemAttachHost));
  }
}

void release(const std::vector<Task>& tasks) {
  for (const Task& task : tasks) checkCudaErrors(cudaFree(task.memory));
}

// While one thread's matrix crosses the link, another's is multiplied. Returns how many threads
// OpenMP really started, which can be fewer than were asked for.
int drainPool(const std::vector<Task>& tasks, const std::vector<Queue>& queues, const Gpu& gpu) {
  const int taskCount = static_cast<int>(tasks.size());
  int threadsStarted = 0;
#pragma omp parallel num_threads(queues.size()) reduction(+ : threadsStarted)
  {
    ++threadsStarted;
    checkCudaErrors(cudaSetDevice(gpu.device));  // Each thread has a current device of its own.
    const Queue& queue = queues[omp_get_thread_num()];
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < taskCount; ++i) {
      if (tasks[i].onDevice) {
        // A device without concurrent access cannot prefetch. It moves the task at the launch.
        enqueueOnDevice(tasks[i], queue, gpu.device, gpu.concurrentAccess);
      } else {
        multiplyOnHost(tasks[i]);  // It has been the host's since it was allocated.
      }
    }
    // Only now are this thread's GPU tasks the CPU's again. Waiting after each task is far slower:
    // a prefetch into a busy stream returns at once, but one into an idle stream makes you wait.
    checkCudaErrors(cudaStreamSynchronize(queue.stream));
  }
  return threadsStarted;
}

// `suffix` tells this workload's variants from the others'. Returns how many threads ran.
int compareOnWorkload(Report& report, const Workload& workload, const std::string& suffix,
                      const std::vector<Queue>& queues, const Gpu& gpu) {
  std::vector<Task> tasks = planTasks(workload);
  report.section(describeTasks(tasks));
  allocate(tasks);

  const TaskData data(tasks, report.options.seed, gpu);
  int threadsStarted = 0;
  Variant variant = data.variant("tasks" + suffix, "threads, a stream each, prefetch");
  variant.run = [&] { threadsStarted = drainPool(tasks, queues, gpu); };
  measure(report, variant);
  compareWithAlternatives(report, data, suffix, queues[0]);
  release(tasks);
  return threadsStarted;
}

void compareOnEachWorkload(Report& report, const Workload& workload, int threads, const Gpu& gpu) {
  std::vector<Queue> queues(threads);
  for (Queue& queue : queues) queue = openQueue();

  const int started = compareOnWorkload(report, workload, "", queues, gpu);
  compareWithMigration(report, planTasks(workload), gpu);
  report.observe("threads", started,
                 "Threads that drained the pool: " + std::to_string(started) + ".");
  // Two cases with too little work for each byte that is moved. A plain run keeps them short.
  const Workload base = report.options.benchmark ? workload : withFewTasks(workload);
  compareOnWorkload(report, withOneProduct(base), "_once", queues, gpu);
  compareOnWorkload(report, withSmallMatricesOnDevice(base), "_small", queues, gpu);

  for (const Queue& queue : queues) closeQueue(queue);
}

}  // namespace

int main(int argc, char** argv) {
  Options options("UnifiedMemoryStreams",
                  "How do CPU threads and the GPU share managed memory safely?",
                  {"Order of the largest matrix", 701, 2400, Workload::kLargestOrder});
  Workload workload;
  int threads = 6;
  options.addInteger("threads", "CPU threads, each with a stream", threads, 1, 64);
  options.addInteger("tasks", "Tasks in the pool", workload.tasks, 1, 4096);
  options.addInteger("products", "Matrix-vector products in a task", workload.products, 1,
                     Workload::kMostProducts);
  options.addInteger("threshold", "Smallest order that runs on the GPU", workload.threshold, 0,
                     Workload::kLargestOrder);
  options.parseOrExit(argc, argv);
  workload.largestOrder = static_cast<int>(options.size);

  Report report(options);
  Gpu gpu{report.openDevice()};
  requireFeature(cudaDevAttrManagedMemory, gpu.device, "managed memory");
  gpu.concurrentAccess = deviceAttribute(cudaDevAttrConcurrentManagedAccess, gpu.device) != 0;
  if (!gpu.concurrentAccess) report.note("No concurrent managed access, so nothing is prefetched.");
  requireManagedMemory(totalBytes(planTasks(workload)));

  compareOnEachWorkload(report, workload, threads, gpu);
  return report.finish();
}
