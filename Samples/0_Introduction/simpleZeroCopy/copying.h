// The alternatives: the same kernels on device memory, with explicit copies. Each function times
// its alternatives and adds the ratios of the in-place variant to them.
#pragma once

#include <string>

#include "helper_report.h"
#include "workloads.h"

void compareAddWithCopying(samples::Report& report, const std::string& inPlaceVariant);
void compareWithCopying(samples::Report& report, const Gather& gather);
void compareWithCopying(samples::Report& report, const Reread& reread);
