#pragma once

#include "helper_report.h"

// Lets an allocation outlive its graph's launch, and releases it in each of the four ways.
void releaseSurvivorEachWay(samples::Report& report);
