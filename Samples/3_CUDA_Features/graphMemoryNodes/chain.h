#pragma once

#include <cstdint>

#include "helper_report.h"

// Times a chain of kernels with a temporary between each two, and reports its footprint.
void compareChains(samples::Report& report, int device);

// The physical memory that CUDA holds for graphs, whether or not an allocation is live in it.
std::uint64_t graphFootprint(int device);
