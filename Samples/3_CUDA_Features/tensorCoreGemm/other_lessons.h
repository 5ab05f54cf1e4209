// What mma.cu and hopper.cu offer to main.
#pragma once

#include <vector>

#include "helper_problem.h"
#include "product.h"

bool hasMmaStep();
bool hasHopperSteps();

// Adds nothing unless hasMmaStep().
void addMmaStep(std::vector<samples::Form>& steps, const samples::Problem& problem, Product p,
                cudaStream_t stream);

// Adds nothing unless hasHopperSteps(). `tiling` is the value of --tiling.
void addHopperSteps(std::vector<samples::Form>& steps, const samples::Problem& problem, Product p,
                    cudaStream_t stream, int tiling);
