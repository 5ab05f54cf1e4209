// What mma.cu offers to main.
#pragma once

#include <vector>

#include "decode.h"
#include "helper_problem.h"
#include "splits.cuh"

// Steps 4 to 6. `paged` has the same keys and values as `d`, in pages.
template <typename T>
std::vector<samples::Form> laterSteps(Decode<T> d, Decode<T> paged, Scratch scratch,
                                      cudaStream_t stream);
