// What handover.cu offers to main: the parent's side, and a worker's.
#pragma once

#include "event_files.h"
#include "frames.cuh"
#include "helper_bench.h"
#include "helper_multiprocess.h"

void compareHandovers(samples::Bench& bench, samples::Workers& workers, cudaMemPool_t pool,
                      const Frames& frames, EventFiles& eventFiles);
void readFramesInWorker(const samples::Channel& parent, int device);
