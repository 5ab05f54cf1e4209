// How do processes share GPU memory without copying?
//
// A device pointer means nothing in another process. But one process can export a memory pool, and
// then any buffer that it has allocated from that pool. Another process imports the two, and gets a
// pointer of its own to the same memory. This is interprocess communication, or IPC:
//
//   parent                                             worker
//   allocate, write, wait for the GPU
//   export the pool and the pointer  ----- Loan ---->  import the pool and the pointer
//                                                      read and write the buffer
//   read, free                       <-- Returned ---  free, wait for the GPU
//
// The parent is the process that you start. It starts the workers, and talks to each through a Unix
// socket: a two-way connection between processes. Loan and Returned are the messages on it.
//
// The rule: every importer frees the buffer before the exporter does.
//
// You can stop after this file. In handover.cu, the buffer goes back and forth many times, and
// neither side waits for the GPU in between.

#include <cuda_runtime.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

#include "helper_cuda.h"
#include "helper_multiprocess.h"  // Starts the workers, and carries structs over sockets. No CUDA.

// cudaMallocAsync's default pool cannot be exported. Exporting gives a handle: a value that
// identifies the pool to another process. The kind of handle is chosen when the pool is created.
// Here it is a file descriptor: the small integer by which a Linux process refers to an open file,
// a socket or another object of the operating system.
cudaMemPool_t createExportablePool(int device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;  // It stays on the GPU.
  properties.location = {cudaMemLocationTypeDevice, device};
  properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  cudaMemPool_t pool = nullptr;
  const cudaError_t status = cudaMemPoolCreate(&pool, &properties);
  // `waive` ends the sample as one that cannot run here. checkStatus is checkCudaErrors for a
  // status that has already been returned.
  if (status == cudaErrorInvalidValue || status == cudaErrorNotSupported) {
    samples::waive(
        "this device advertises exportable memory pools, but cudaMemPoolCreate refuses to make "
        "one, as it can on WSL2");
  }
  samples::checkStatus(status, "cudaMemPoolCreate", __FILE__, __LINE__);
  return pool;
}

// ---- Step 1: export a pool and a pointer, import them, use the buffer, and free it in order ----

// The message from the parent to the worker. These are plain bytes, and `buffer` identifies the
// allocation within its pool. The pool's file descriptor cannot be a member, because its number is
// valid only in the parent. The socket passes it with the message, in a special way (SCM_RIGHTS)
// that makes the operating system give the worker its own descriptor for the same pool.
struct Loan {
  cudaMemPoolPtrExportData buffer;
  std::size_t count;
  int device;
};
struct Returned {};  // The worker's reply: it has freed the buffer.

__global__ void doubleKernel(float* values, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= 2;
}

// This runs in the parent, whose current GPU must be `device`. `input` and `output` are in host
// memory. Worker 0 must call doubleLoanedBuffer. All the work is in the default stream, which the
// calls name as cudaStreamLegacy.
void doubleInWorker(samples::Workers& workers, const float* input, float* output, std::size_t count,
                    int device) {
  const std::size_t bytes = count * sizeof(float);
  cudaMemPool_t pool = createExportablePool(device);
  // This cudaMallocAsync also names the pool. An allocation of no bytes could not be exported.
  float* buffer = nullptr;
  checkCudaErrors(cudaMallocAsync(&buffer, count == 0 ? 1 : bytes, pool, cudaStreamLegacy));
  checkCudaErrors(cudaMemcpy(buffer, input, bytes, cudaMemcpyHostToDevice));
  // Importing does not wait for our GPU work, so that work must be over before we tell the worker.
  checkCudaErrors(cudaStreamSynchronize(cudaStreamLegacy));

  int descriptor = -1;
  checkCudaErrors(cudaMemPoolExportToShareableHandle(&descriptor, pool,
                                                     cudaMemHandleTypePosixFileDescriptor, 0));
  Loan loan{{}, count, device};
  checkCudaErrors(cudaMemPoolExportPointer(&loan.buffer, buffer));
  workers.send(0, loan, descriptor);
  workers.receive<Returned>(0);

  checkCudaErrors(cudaMemcpy(output, buffer, bytes, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaFreeAsync(buffer, cudaStreamLegacy));
  checkCudaErrors(cudaStreamSynchronize(cudaStreamLegacy));
  close(descriptor);
  checkCudaErrors(cudaMemPoolDestroy(pool));
}

// This runs in the worker. It makes the parent's GPU the worker's current device.
void doubleLoanedBuffer(const samples::Channel& parent) {
  samples::Descriptor descriptor;  // Closes the file descriptor at the end.
  auto loan = parent.receive<Loan>(&descriptor);
  checkCudaErrors(cudaSetDevice(loan.device));

  // Exporting took the address of an int. Importing takes the int's value, cast to a pointer.
  void* handle = reinterpret_cast<void*>(std::intptr_t{descriptor.get()});
  cudaMemPool_t pool = nullptr;
  checkCudaErrors(
      cudaMemPoolImportFromShareableHandle(&pool, handle, cudaMemHandleTypePosixFileDescriptor, 0));
  void* buffer = nullptr;
  checkCudaErrors(cudaMemPoolImportPointer(&buffer, pool, &loan.buffer));

  doubleKernel<<<loan.count / 256 + 1, 256>>>(static_cast<float*>(buffer), loan.count);
  getLastCudaError("doubleKernel");

  checkCudaErrors(cudaFreeAsync(buffer, cudaStreamLegacy));
  checkCudaErrors(cudaStreamSynchronize(cudaStreamLegacy));  // Finish the free before replying.
  checkCudaErrors(cudaMemPoolDestroy(pool));
  parent.send(Returned{});
}

// ---- Checking and timing ----

#include <chrono>
#include <exception>

#include "devices.h"
#include "handover.h"
#include "helper_bench.h"

using namespace samples;

namespace {

struct Started {};
enum class Next { Loan, Frames };

int runWorker(const Channel& parent) {
  // Failures go to the parent, which alone gives the verdict.
  announceStop = [](int, const std::string& reason) {
    connectToParent()->sendFailure(reason);
    return EXIT_FAILURE;
  };
  std::set_terminate(failOnUncaughtException);
  const int device = parent.receive<int>();
  checkCudaErrors(cudaSetDevice(device));
  shrinkContext();
  parent.send(Started{});
  while (parent.receive<Next>() == Next::Loan) doubleLoanedBuffer(parent);
  checkCudaErrors(cudaSetDevice(device));
  readFramesInWorker(parent, device);
  waitForDismissal(parent);
  return EXIT_SUCCESS;
}

void assignDevices(Bench& bench, Workers& workers) {
  std::vector<std::string> placement;
  for (const int device : chooseWorkerDevices(bench.device, workers.count())) {
    const int worker = static_cast<int>(placement.size());
    workers.send(worker, device);
    workers.receive<Started>(worker);  // One at a time, as a context is largest while it starts.
    placement.push_back(std::to_string(device));
  }
  bench.note("The workers' devices: " + joinWithCommas(placement) + ".");
}

void timeBasicStep(Bench& bench, Workers& workers, std::size_t count) {
  bench.section("Lend " + formatQuantity(count, "float") +
                " to another process, which doubles them");
  std::vector<float> input(count), output(count);
  auto expected = [&](std::size_t i) { return 2 * input[i]; };
  // A new pool may get the memory of the last, so each run has inputs of its own.
  auto newInput = [&, series = 0U]() mutable {
    fillHost(input.data(), count, SeededValues(bench.options.seed, ++series));
  };
  const Problem problem{{count * sizeof(float)}, {hostOutput(output.data(), count, expected)}};
  auto lend = [&] {
    workers.send(0, Next::Loan);
    doubleInWorker(workers, input.data(), output.data(), count, bench.device);
  };
  bench.time(
      step(1, "basic", "new pool, export, import, free", lend).on(problem.resetBy(newInput)));
  for (int worker = 0; worker < workers.count(); ++worker) workers.send(worker, Next::Frames);
}

}  // namespace

int main(int argc, char** argv) {
  if (const Channel* parent = connectToParent()) return runWorker(*parent);

  Options options("streamOrderedAllocationIPC",
                  "How do processes share GPU memory without copying?",
                  {"Floats in a frame", 250'007, std::size_t{1} << 24});
  int processes = 2;
  int deadline = 30;
  options.addInteger("processes", "Worker processes", processes, 1, 8);
  options.addInteger("deadline", "Seconds that a worker may stay silent", deadline, 1, 3600);
  options.parseOrExit(argc, argv);

  EventFiles eventFiles;
  Bench bench(options);
  requireSharing(bench.device);
  shrinkContext();  // Only to save memory.
  const Frames frames{options.seed, options.size, 2 * kLargestBatch * processes};
  requireMemory(processes * frames.bytes(2), processes * frames.bytes(kLargestBatch));

  cudaMemPool_t pool = createExportablePool(bench.device);
  Workers workers(processes, std::chrono::seconds(deadline));
  assignDevices(bench, workers);
  timeBasicStep(bench, workers, std::min<std::size_t>(options.size, 1'000'003));
  compareHandovers(bench, workers, pool, frames, eventFiles);
  checkCudaErrors(cudaMemPoolDestroy(pool));
  workers.join();
  return bench.finish();
}
