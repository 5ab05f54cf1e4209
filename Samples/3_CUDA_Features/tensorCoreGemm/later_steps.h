// What mma.cu and hopper.cu offer to main.
#pragma once

#include <vector>

#include "helper_problem.h"
#include "product.h"

// Each step says what it needs. `major` is that of the GPU's compute capability.
samples::Form mmaStep(Product p, cudaStream_t stream, int major);

// `tiling` is the value of --tiling.
std::vector<samples::Form> hopperSteps(Product p, cudaStream_t stream, int major, int tiling);
