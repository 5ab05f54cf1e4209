#include "protocol.h"

#include <exception>
#include <string>
#include <vector>

#include "devices.h"
#include "helper_cuda.h"
#include "helper_text.h"

using namespace samples;

namespace {

enum class Action { Restart, Read, Synchronize, SendFindings, Stop };

struct Order {
  Action action;
  Batch batch;
};

void tellAll(Workers& workers, Action action) {
  for (int worker = 0; worker < workers.count(); ++worker) workers.send(worker, Order{action, {}});
}

void awaitAll(Workers& workers) {
  for (int worker = 0; worker < workers.count(); ++worker) workers.receive<Done>(worker);
}

}  // namespace

void assignWorkers(Report& report, Workers& workers, const Frames& frames) {
  report.section("Write " + formatQuantity(frames.total, "frame") + " of " +
                 formatBytes(frames.length * sizeof(float)) + " in one process, read them in " +
                 formatQuantity(workers.count(), "other"));
  const std::vector<int> devices = chooseWorkerDevices(report.options.device, workers.count());
  std::string placement;
  for (int worker = 0; worker < workers.count(); ++worker) {
    workers.send(worker, Assignment{devices[worker], frames});
    workers.receive<Done>(worker);  // One at a time, as a context is largest while it starts.
    placement += (worker == 0 ? "" : ", ") + std::to_string(devices[worker]);
  }
  report.note("The workers' devices: " + placement + ".");
}

void restartReaders(Workers& workers) {
  tellAll(workers, Action::Restart);
  awaitAll(workers);
}

void sendBatch(Workers& workers, int worker, Batch batch) {
  workers.send(worker, Order{Action::Read, batch});
}

void awaitReaders(Workers& workers) {
  tellAll(workers, Action::Synchronize);
  awaitAll(workers);
}

Comparison collectComparisons(Workers& workers, const Frames& frames) {
  tellAll(workers, Action::SendFindings);
  Findings all;
  for (int worker = 0; worker < workers.count(); ++worker) {
    all.append(workers.receive<Findings>(worker));
  }
  return all.conclude(frames);
}

void stopReaders(Workers& workers) {
  tellAll(workers, Action::Stop);
  awaitAll(workers);
}

Assignment becomeWorker(const Channel& parent) {
  announceStop = [](int, const std::string& reason) {
    connectToParent()->sendFailure(reason);
    return EXIT_FAILURE;
  };
  std::set_terminate(failOnUncaughtException);
  const auto assignment = parent.receive<Assignment>();
  checkCudaErrors(cudaSetDevice(assignment.device));
  shrinkContext();
  parent.send(Done{});
  return assignment;
}

std::optional<Batch> nextBatch(const Channel& parent, FrameReader& reader) {
  for (;;) {
    const auto order = parent.receive<Order>();
    switch (order.action) {
      case Action::Read:
        return order.batch;
      case Action::Stop:
        return std::nullopt;
      case Action::Restart:
        reader.restart();
        parent.send(Done{});
        break;
      case Action::Synchronize:
        checkCudaErrors(cudaStreamSynchronize(reader.stream));
        parent.send(Done{});
        break;
      case Action::SendFindings:
        parent.send(reader.findings());
        break;
    }
  }
}
