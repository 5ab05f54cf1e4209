// What task_pool.cu offers to main.
#pragma once

#include "helper_bench.h"
#include "workload.h"

void comparePools(samples::Bench& bench, const Workload& workload, int threads);
