// What mma.cu and hopper.cu offer to main.
#pragma once

#include <vector>

#include "attention.h"
#include "helper_problem.h"

// Each step says what it needs. `major` is that of the GPU's compute capability.
samples::Form mmaStep(Attention a, cudaStream_t stream);
std::vector<samples::Form> hopperSteps(Attention a, cudaStream_t stream, int major);
