// How do processes share GPU memory without copying?
//
// The parent exports a memory pool, and a buffer in it for each worker. It writes frames there, and
// the worker reads them in place. Two interprocess events order the GPU's work. The socket carries
// no frames, only word that an event has been recorded:
//
//   parent                                          worker
//   export pool, buffer, `written`  --- Offer --->  import all three
//   import `consumed`               <-- handle ---  export `consumed`
//                                   --- Opened -->
//   write frames, record `written`  --- Batch --->  wait on `written`, read, record `consumed`
//   wait on `consumed`, write more  <-- Queued ---
//                                   ---- Stop --->  free
//   free                            <--- Done ----
//
// The rules: record, then tell, and only then let the other side wait, because a wait on an event
// that is not yet recorded passes at once. And every importer frees before the exporter does.

#include <cuda_runtime.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "alternatives.h"
#include "devices.h"
#include "event_files.h"
#include "frames.h"
#include "helper_cuda.h"
#include "helper_memory.h"
#include "helper_multiprocess.h"
#include "helper_options.h"
#include "helper_owners.h"
#include "helper_report.h"
#include "helper_timing.h"
#include "protocol.h"

using namespace samples;

namespace {

// Plain bytes, which any channel could carry. The pool's descriptor travels beside them: its number
// would mean nothing in another process, so the operating system has to pass it (SCM_RIGHTS).
struct Offer {
  cudaMemPoolPtrExportData buffer;
  cudaIpcEventHandle_t written;
};

struct Opened {};  // The parent has imported the worker's event.
struct Queued {};  // The worker's wait, reads and record are queued; they may not have run yet.

// What each side holds of one parent-worker pair.
struct Link {
  cudaMemPool_t pool = nullptr;  // In a worker, its own import.
  float* buffer = nullptr;
  cudaEvent_t written = nullptr;
  cudaEvent_t consumed = nullptr;
  Stream stream;
};

cudaEvent_t createSharedEvent(cudaIpcEventHandle_t& handle) {
  cudaEvent_t event = nullptr;  // It needs both flags.
  checkCudaErrors(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  checkCudaErrors(cudaIpcGetEventHandle(&handle, event));
  return event;
}

// ---- The worker ----

cudaMemPool_t importPool(const Descriptor& descriptor, int device) {
  cudaMemPool_t pool = nullptr;
  // Exporting took the address of an int. Importing takes its value, dressed as a pointer.
  void* handle = reinterpret_cast<void*>(std::intptr_t{descriptor.get()});
  checkCudaErrors(
      cudaMemPoolImportFromShareableHandle(&pool, handle, cudaMemHandleTypePosixFileDescriptor, 0));

  // Only the pool's own GPU has access at first, and no grant carries over from the exporter.
  // So a worker on another GPU has to grant itself access.
  cudaMemAccessDesc access{{cudaMemLocationTypeDevice, device}, cudaMemAccessFlagsProtReadWrite};
  cudaMemAccessFlags present = cudaMemAccessFlagsProtNone;
  checkCudaErrors(cudaMemPoolGetAccess(&present, pool, &access.location));
  if (present != access.flags) checkCudaErrors(cudaMemPoolSetAccess(pool, &access, 1));
  return pool;
}

Link acceptOffer(const Channel& parent, int device) {
  const auto tidy = removeEventFilesAtScopeExit();
  Descriptor descriptor;
  auto offer = parent.receive<Offer>(&descriptor);
  Link link;
  link.pool = importPool(descriptor, device);
  checkCudaErrors(
      cudaMemPoolImportPointer(reinterpret_cast<void**>(&link.buffer), link.pool, &offer.buffer));
  checkCudaErrors(cudaIpcOpenEventHandle(&link.written, offer.written));

  cudaIpcEventHandle_t consumedHandle{};
  link.consumed = createSharedEvent(consumedHandle);
  parent.send(consumedHandle);
  parent.receive<Opened>();
  return link;
}

void readSharedFrames(const Channel& parent, const Assignment& assignment) {
  const Link link = acceptOffer(parent, assignment.device);
  FrameReader reader(assignment.frames, link.stream);
  while (const auto batch = nextBatch(parent, reader)) {
    checkCudaErrors(cudaStreamWaitEvent(link.stream, link.written));
    reader.enqueueRead(link.buffer, *batch);
    checkCudaErrors(cudaEventRecord(link.consumed, link.stream));
    parent.send(Queued{});  // Neither process waits for the GPU here.
  }

  checkCudaErrors(cudaFreeAsync(link.buffer, link.stream));
  checkCudaErrors(cudaStreamSynchronize(link.stream));
  checkCudaErrors(cudaEventDestroy(link.written));
  checkCudaErrors(cudaEventDestroy(link.consumed));
  checkCudaErrors(cudaMemPoolDestroy(link.pool));
  parent.send(Done{});
}

int runWorker(const Channel& parent) {
  const Assignment assignment = becomeWorker(parent);
  readSharedFrames(parent, assignment);
  readStagedFrames(parent, assignment);  // The alternative that sharing is timed against.
  waitForDismissal(parent);
  return EXIT_SUCCESS;
}

// ---- The parent ----

// The default pool will not do: a pool can be exported only if it was created for that.
cudaMemPool_t createExportablePool(int device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;  // GPU memory that never migrates.
  properties.location = {cudaMemLocationTypeDevice, device};
  properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  cudaMemPool_t pool = nullptr;
  const cudaError_t status = cudaMemPoolCreate(&pool, &properties);
  if (status == cudaErrorInvalidValue || status == cudaErrorNotSupported) {
    waive(
        "this device advertises exportable memory pools, but cudaMemPoolCreate refuses to make "
        "one, as it does on WSL2");
  }
  checkStatus(status, "cudaMemPoolCreate", __FILE__, __LINE__);
  return pool;
}

std::vector<Link> offerBuffers(Workers& workers, cudaMemPool_t pool, const Frames& frames) {
  const auto tidy = removeEventFilesAtScopeExit();
  int exported = -1;
  checkCudaErrors(
      cudaMemPoolExportToShareableHandle(&exported, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  const Descriptor descriptor(exported);

  std::vector<Link> links(workers.count());
  for (int worker = 0; worker < workers.count(); ++worker) {
    Link& link = links[worker];
    // Importing does not wait for the allocation. The worker's first wait on `written` will.
    checkCudaErrors(cudaMallocAsync(&link.buffer, frames.bytes(kLargestBatch), pool, link.stream));
    Offer offer{};
    checkCudaErrors(cudaMemPoolExportPointer(&offer.buffer, link.buffer));
    link.written = createSharedEvent(offer.written);
    workers.send(worker, offer, descriptor.get());
  }
  for (int worker = 0; worker < workers.count(); ++worker) {
    const auto consumedHandle = workers.receive<cudaIpcEventHandle_t>(worker);
    checkCudaErrors(cudaIpcOpenEventHandle(&links[worker].consumed, consumedHandle));
    workers.send(worker, Opened{});
  }
  return links;
}

// Deals the frames to the workers in turn, a batch at a time. A wait is for the latest record made
// before it, so an event may be recorded again once the other side has queued its wait.
void handOver(Workers& workers, const std::vector<Link>& links, const Frames& frames,
              int batchSize) {
  for (int turn = 0; turn < frames.total / batchSize; ++turn) {
    const int worker = turn % workers.count();
    const Link& link = links[worker];
    if (turn >= workers.count()) {  // The buffer still holds this worker's last batch.
      workers.receive<Queued>(worker);
      checkCudaErrors(cudaStreamWaitEvent(link.stream, link.consumed));
    }
    const Batch batch{turn * batchSize, batchSize};
    enqueueWrite(frames, link.buffer, batch, link.stream);
    checkCudaErrors(cudaEventRecord(link.written, link.stream));
    sendBatch(workers, worker, batch);
  }
  // Wait on the sockets, which have a deadline. On the GPU, a dead worker would mean waiting
  // forever.
  for (int worker = 0; worker < workers.count(); ++worker) workers.receive<Queued>(worker);
  awaitReaders(workers);
}

void takeBack(Workers& workers, const std::vector<Link>& links) {
  // An event's copies go before its original, so this side's imports go before the workers stop.
  for (const Link& link : links) checkCudaErrors(cudaEventDestroy(link.consumed));
  stopReaders(workers);  // Returns once each worker has freed its pointer.
  for (const Link& link : links) {
    checkCudaErrors(cudaFreeAsync(link.buffer, link.stream));
    checkCudaErrors(cudaStreamSynchronize(link.stream));
    checkCudaErrors(cudaEventDestroy(link.written));
  }
}

// Processes on one GPU take turns, and each change of turn costs far more than a frame. A batch
// pays that once for many frames.
void measureSharing(Report& report, Workers& workers, cudaMemPool_t pool, const Frames& frames) {
  const std::vector<Link> links = offerBuffers(workers, pool, frames);
  for (const int batchSize : {1, 8, kLargestBatch}) {
    const std::string size = std::to_string(batchSize);
    Variant variant(batchSize == kLargestBatch ? "shared" : "batch_of_" + size,
                    "shared pool, " + size + " at a time", frames.bytes(frames.total));
    variant.prepare = [&] {
      for (const Link& link : links) enqueuePoison(frames, link.buffer, batchSize, link.stream);
      restartReaders(workers);
    };
    variant.run = [&] { handOver(workers, links, frames, batchSize); };
    variant.check = [&] { return collectComparisons(workers, frames); };
    measure(report, variant);
  }
  takeBack(workers, links);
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

  Report report(options);
  const int device = report.openDevice();
  requireSharing(device);
  shrinkContext();  // Only to save memory.
  const Frames frames{options.seed, options.size, 2 * kLargestBatch * processes};
  requireDeviceMemory(processes * frames.bytes(kLargestBatch));
  requireHostMemory(processes * frames.bytes(kStagingSlots));

  cudaMemPool_t pool = createExportablePool(device);
  Workers workers(processes, std::chrono::seconds(deadline));
  assignWorkers(report, workers, frames);
  measureSharing(report, workers, pool, frames);
  checkCudaErrors(cudaMemPoolDestroy(pool));

  compareWithAlternatives(report, workers, frames);
  workers.join();
  return report.finish();
}
