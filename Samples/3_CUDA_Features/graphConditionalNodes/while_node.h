// What main uses of while_node.cu.
#pragma once

#include "solver.cuh"

bool hasWhileNodes();
bool canOverlap();
Recording recordLoop(const Solver& solver, int iterations, bool overlap);
Recording recordOverlappedRound(const Solver& solver, int iterations);
void solveInOneLaunch(const Recording& loop);
