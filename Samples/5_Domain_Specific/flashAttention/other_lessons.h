// What mma.cu and hopper.cu offer to main.
#pragma once

#include <vector>

#include "attention.h"
#include "helper_problem.h"

bool hasMmaStep();

// Adds nothing unless hasMmaStep().
void addMmaStep(std::vector<samples::Form>& steps, const samples::Problem& problem, Attention a,
                cudaStream_t stream);

bool hasHopperSteps();

// Adds nothing unless hasHopperSteps().
void addHopperSteps(std::vector<samples::Form>& steps, const samples::Problem& problem, Attention a,
                    cudaStream_t stream);
