// The harnesses of the other three lessons.
#pragma once

#include <string>

#include "helper_bench.h"

void compareChains(samples::Bench& bench);                                 // chain.cu
void reportFootprint(samples::Bench& bench);                               // chain.cu
void comparePipelines(samples::Bench& bench, const std::string& dotFile);  // pipeline.cu
void releaseSurvivorEachWay(samples::Bench& bench);                        // survivors.cu
