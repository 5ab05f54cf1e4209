// What the pipeline is timed against.
#pragma once

#include <functional>

#include "helper_report.h"
#include "pipeline.h"

// By default the pool behind cudaMallocAsync gives its memory back at every synchronisation. During
// `work` it keeps it, as it would in a tuned program.
void withWarmPool(int device, const std::function<void()>& work);

// The graph in one piece, on pinned and on pageable memory, and the outbound copies alone.
void compareWithAlternatives(samples::Report& report, const Pipeline& pipeline,
                             const ChunkStreams& perChunk);
