// What the threads are timed against. Each function adds its ratios to the report.
#pragma once

#include <string>
#include <vector>

#include "helper_report.h"
#include "task_plan.h"
#include "tasks.h"

// One thread with demand paging, and the host alone.
void compareWithAlternatives(samples::Report& report, const TaskData& data,
                             const std::string& suffix, const Queue& queue);

// The limit: one prefetch of as many bytes as the GPU's tasks hold. It allocates that much, so
// release the tasks first.
void compareWithMigration(samples::Report& report, const std::vector<Task>& tasks, const Gpu& gpu);
