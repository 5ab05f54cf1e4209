#include "alternatives.h"

#include <cstddef>
#include <utility>

#include "helper_cuda.h"
#include "helper_data.h"
#include "helper_owners.h"
#include "helper_timing.h"

using namespace samples;

namespace {

// Comes with the descriptor of the staging memory.
struct StagingOffer {
  int slots;
};

// Host memory that all the processes map, and pin if their device can.
class Staging {
 public:
  template <typename... Arguments>
  Staging(int device, const Frames& frames, int slots, Arguments... descriptor)
      : memory(std::move(descriptor)..., frames.bytes(slots)),
        pinned(deviceAttribute(cudaDevAttrHostRegisterSupported, device) != 0),
        stride_(frames.stride()),
        slots_(slots) {
    if (pinned) checkCudaErrors(cudaHostRegister(memory.data(), frames.bytes(slots), 0));
  }
  ~Staging() {
    if (pinned) checkCudaErrors(cudaHostUnregister(memory.data()));
  }

  float* slotOf(int frame) const {
    return static_cast<float*>(memory.data()) + frame % slots_ * stride_;
  }

  const SharedMemory memory;
  const bool pinned;

 private:
  std::size_t stride_;
  int slots_;
};

void copyFrame(float* to, const float* from, const Frames& frames, cudaStream_t stream) {
  // With its padding, of which the reader's last load takes in a little.
  checkCudaErrors(cudaMemcpyAsync(to, from, frames.bytes(1), cudaMemcpyDefault, stream));
  checkCudaErrors(cudaStreamSynchronize(stream));
}

// The parent copies one frame out while a worker copies an earlier one in.
void measureStaging(Report& report, Workers& workers, const Frames& frames) {
  const int slots = kStagingSlots * workers.count();
  const Staging staging(report.options.device, frames, slots);
  for (int worker = 0; worker < workers.count(); ++worker) {
    workers.send(worker, StagingOffer{slots}, staging.memory.descriptor());
  }
  const DeviceArray<float> buffer(frames.stride());
  const Stream stream;

  Variant variant("staged", staging.pinned ? "through pinned host memory" : "through host memory",
                  frames.bytes(frames.total));
  variant.prepare = [&] {
    poisonHost(staging.slotOf(0), slots * frames.stride());
    enqueuePoison(frames, buffer, 1, stream);
    restartReaders(workers);
  };
  variant.run = [&] {
    for (int frame = 0; frame < frames.total; ++frame) {
      const int worker = frame % workers.count();
      enqueueWrite(frames, buffer, {frame, 1}, stream);
      if (frame >= slots) workers.receive<Done>(worker);
      copyFrame(staging.slotOf(frame), buffer, frames, stream);
      sendBatch(workers, worker, {frame, 1});
    }
    for (int slot = 0; slot < slots; ++slot) workers.receive<Done>(slot % workers.count());
    awaitReaders(workers);
  };
  variant.check = [&] { return collectComparisons(workers, frames); };
  measure(report, variant);
  stopReaders(workers);
}

// The limit. Each frame is read right after it is written, while part of it is still in the L2.
void measureOneProcess(Report& report, const Frames& frames) {
  const DeviceArray<float> buffer(frames.stride());
  const Stream stream;
  FrameReader reader(frames, stream);
  Variant variant("one_process", "the same kernels in one process", frames.bytes(frames.total));
  variant.prepare = [&] {
    enqueuePoison(frames, buffer, 1, stream);
    reader.restart();
  };
  variant.run = [&] {
    for (int frame = 0; frame < frames.total; ++frame) {
      enqueueWrite(frames, buffer, {frame, 1}, stream);
      reader.enqueueRead(buffer, {frame, 1});
    }
    checkCudaErrors(cudaStreamSynchronize(stream));
  };
  variant.check = [&] { return reader.findings().conclude(frames); };
  measure(report, variant);
}

}  // namespace

void readStagedFrames(const Channel& parent, const Assignment& assignment) {
  const Frames& frames = assignment.frames;
  Descriptor descriptor;
  const auto offer = parent.receive<StagingOffer>(&descriptor);
  {
    const Staging staging(assignment.device, frames, offer.slots, std::move(descriptor));
    const DeviceArray<float> buffer(frames.stride());
    const Stream stream;
    FrameReader reader(frames, stream);
    while (const auto batch = nextBatch(parent, reader)) {
      copyFrame(buffer, staging.slotOf(batch->first), frames, stream);
      reader.enqueueRead(buffer, *batch);
      parent.send(Done{});  // The slot is free again.
    }
  }
  parent.send(Done{});
}

void compareWithAlternatives(Report& report, Workers& workers, const Frames& frames) {
  measureStaging(report, workers, frames);
  measureOneProcess(report, frames);
  report.addRatio("shared_vs_batch_of_1", "shared", "batch_of_1");
  report.addRatio("shared_vs_staged", "shared", "staged");
  report.addRatio("shared_vs_one_process", "shared", "one_process");
}
