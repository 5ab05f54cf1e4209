// What ring.cu offers to main.
#pragma once

#include "helper_problem.h"
#include "vectors.cuh"

std::string describeRing(int device);
std::vector<samples::Form> ringSteps(Vectors vectors, cudaStream_t stream, int device);
