// The harness of arguments.cu.
#pragma once

#include <cstddef>

#include "helper_bench.h"

void compareChangingArguments(samples::Bench& bench, std::size_t count, unsigned stages);
