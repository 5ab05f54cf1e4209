// The messages that steer the workers, whichever way the frames travel.
#pragma once

#include <optional>

#include "frames.h"
#include "helper_compare.h"
#include "helper_multiprocess.h"
#include "helper_report.h"

struct Assignment {
  int device;
  Frames frames;
};

struct Done {};

// In the parent. Each call but sendBatch returns when every worker has answered.
void assignWorkers(samples::Report& report, samples::Workers& workers, const Frames& frames);
void restartReaders(samples::Workers& workers);
void sendBatch(samples::Workers& workers, int worker, Batch batch);
void awaitReaders(samples::Workers& workers);  // Until their GPU work is complete.
samples::Comparison collectComparisons(samples::Workers& workers, const Frames& frames);
void stopReaders(samples::Workers& workers);

// In a worker. From here on its failures go to the parent, which alone gives the verdict.
Assignment becomeWorker(const samples::Channel& parent);

// In a worker. Answers the parent's other calls until a batch comes, or returns nothing on
// stopReaders. In both cases the worker owes the parent an answer.
std::optional<Batch> nextBatch(const samples::Channel& parent, FrameReader& reader);
