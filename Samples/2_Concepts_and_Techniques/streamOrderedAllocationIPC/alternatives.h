// What sharing is timed against: staging through host memory, and doing it all in one process.
#pragma once

#include "frames.h"
#include "helper_multiprocess.h"
#include "helper_report.h"
#include "protocol.h"

// Frames of host memory for each worker. With two, one is filled while the other is emptied.
constexpr int kStagingSlots = 2;

void compareWithAlternatives(samples::Report& report, samples::Workers& workers,
                             const Frames& frames);

// The workers' side of the staging.
void readStagedFrames(const samples::Channel& parent, const Assignment& assignment);
