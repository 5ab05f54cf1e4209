#pragma once

#include "helper_report.h"

// Times a chain of kernels with a temporary between each two, and reports its footprint.
void compareChains(samples::Report& report, int device);
