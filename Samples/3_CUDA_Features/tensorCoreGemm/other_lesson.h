// What the harness of hopper.cu offers to main.
#pragma once

#include "helper_bench.h"
#include "product.h"

bool hasHopperSteps(int device);

void verifyHopperSteps(samples::Bench& bench, Product product, const samples::Problem& problem);

// Times them in turn with the step before them and with the library, on those forms' problem.
void compareHopperSteps(samples::Bench& bench, Product product, const samples::Form& before,
                        const samples::Form& library);
