// What ring.cu offers to main.
#pragma once

#include <string>
#include <vector>

#include "helper_problem.h"
#include "vectors.cuh"

std::string describeRing(int device);

// bare_ring, ring and one_slot.
std::vector<samples::Form> ringSteps(Vectors vectors, cudaStream_t stream, int device);
