// The harness of onesweep.cu.
#pragma once

#include <cstddef>

#include "helper_problem.h"

// Step 4. It owns its scratch memory, and poisons it before each run.
samples::Form onesweepStep(const samples::Problem& problem, const unsigned* in, unsigned* out,
                           std::size_t count, cudaStream_t stream);
