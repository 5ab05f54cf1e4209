// The tasks' data and their CPU reference.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "helper_timing.h"
#include "task_plan.h"

struct Gpu {
  int device = 0;
  bool concurrentAccess = false;  // The CPU may touch managed memory while kernels run.
};

// One thread's way to the GPU. A cuBLAS handle is not meant to be shared between threads.
struct Queue {
  cudaStream_t stream = nullptr;
  cublasHandle_t handle = nullptr;
};

// Defined in UnifiedMemoryStreams.cu.
void multiplyOnHost(const Task& task);
void enqueueOnDevice(const Task& task, const Queue& queue, int device, bool prefetch);

// Brings managed memory back from the GPU in one go, where the CPU would fault it back by the page.
void moveToHost(const void* memory, std::size_t bytes, const Gpu& gpu);

class TaskData {
 public:
  TaskData(const std::vector<Task>& allocatedTasks, std::uint64_t seed, const Gpu& gpu);

  // Lacks only its `run`. Each run starts with every task freshly written by the CPU.
  samples::Variant variant(const std::string& name, const std::string& label) const;

  const std::vector<Task>& tasks;

 private:
  void reset() const;
  samples::Comparison compare() const;

  std::uint64_t seed_;
  Gpu gpu_;
  std::vector<std::vector<double>> expected_;
};
