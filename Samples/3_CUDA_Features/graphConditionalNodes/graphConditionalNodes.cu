// When should the GPU decide that a loop is over? Read simpleCudaGraphs first.
//
// A solver repeats a few short kernels until a number on the GPU is small enough. If the host makes
// that test, the GPU is idle while the number is copied to the host and the next kernel is
// launched. A WHILE node is a graph node that keeps the loop on the GPU. It runs a graph of its
// own, called the body, for as long as a condition is not 0. A kernel in the body sets
// that condition.
//
//   on the host    launch -> [ iteration ] -> copy back -> test -> launch -> [ iteration ] -> ...
//   on the GPU     launch -> WHILE [ iteration, set the condition ] -> copy back
//
// The work between two tests is one round of the loop. Each round has a fixed cost, on the host and
// on the GPU alike. To pay it less often, unroll the loop: put several iterations into each round.
// If the solve ends in the middle of a round, the remaining kernels of that round return at once.
//
// The rule: unroll the loop first, and only then move it to the GPU. Always limit the number of
// iterations, because no CUDA call can cancel a loop that is running on the GPU.
//
// This file has the loops on the host, and while_node.cu has the loop on the GPU. The kernels are
// in conjugate_gradient.cuh, and solver.cuh has the code that starts and ends a solve.

#include <cuda_runtime.h>

#include "helper_cuda.h"
#include "solver.cuh"

// ---- Step 1: the host launches each kernel, and tests after each iteration ----

void enqueueIteration(const Solver& solver) {
  const System& system = solver.system;
  applyMatrixKernel<<<system.blocks(), kThreads, 0, solver.stream>>>(system);
  getLastCudaError("applyMatrixKernel");
  updateSolutionKernel<<<system.blocks(), kThreads, 0, solver.stream>>>(system);
  getLastCudaError("updateSolutionKernel");
  checkConvergenceKernel<<<1, kThreads, 0, solver.stream>>>(system);
  getLastCudaError("checkConvergenceKernel");
  updateDirectionKernel<<<system.blocks(), kThreads, 0, solver.stream>>>(system);
  getLastCudaError("updateDirectionKernel");
}

// enqueueStart sets up the solve. enqueueCopyBack copies its progress to the host. awaitProgress
// waits for that copy, and returns whether the solve is over.
void solveByLaunches(const Solver& solver) {
  enqueueStart(solver);
  int queued = 0;
  do {
    enqueueIteration(solver);
    enqueueCopyBack(solver);
  } while (!awaitProgress(solver) && ++queued < solver.system.limit);
}

// ---- Steps 2 and 3: the host launches a graph of one iteration, or of several, and tests ----

// Captures one round as a graph: `iterations` iterations, and then the copy of the progress to the
// host. Step 2 has one iteration in a round, and step 3 has several.
Recording recordRound(const Solver& solver, int iterations) {
  checkRequirement(iterations >= 1, "at least one iteration");
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamBeginCapture(solver.stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < iterations; ++i) enqueueIteration(solver);
  enqueueCopyBack(solver);
  checkCudaErrors(cudaStreamEndCapture(solver.stream, &graph));
  return instantiate(solver, iterations, graph);
}

void solveByRounds(const Recording& round) {
  const Solver& solver = round.solver;
  enqueueStart(solver);
  long long queued = 0;
  do {
    checkCudaErrors(cudaGraphLaunch(round.executable, solver.stream));
    queued += round.iterations;
  } while (!awaitProgress(solver) && queued < solver.system.limit);
}

// ---- Checking and timing ----

#include "helper_bench.h"
#include "problem.cuh"
#include "while_node.h"

using namespace samples;

static void compareForms(Bench& bench, Poisson data, int unroll, bool hostOnly) {
  const Solver solver{data.system(), data.seen, data.stream};
  const Problem problem = data.solvedLike([&] { solveByLaunches(solver); });
  const std::string several = std::to_string(unroll);
  const bool hasLoops = !hostOnly && hasWhileNodes(), overlaps = hasLoops && canOverlap();
  const bool isNew = deviceAttribute(cudaDevAttrComputeCapabilityMajor, bench.device) >= 9;

  std::vector<Recording> recordings;
  auto replaying = [&](bool canRun, auto* solve, auto* record, auto... how) {
    const Recording recording =
        canRun ? recordings.emplace_back(record(solver, how...)) : Recording{};
    return [=] { solve(recording); };
  };
  auto onHost = [&](int length) { return replaying(true, solveByRounds, recordRound, length); };
  auto onGpu = [&](int length, bool overlap) {
    return replaying(overlap ? overlaps : hasLoops, solveInOneLaunch, recordLoop, length, overlap);
  };
  auto needingLoops = [&](const Form& form) {
    return form.needing(!hostOnly, "a run without --host-only")
        .needing(hasLoops, "a toolkit and a driver for CUDA 12.4");
  };
  auto needingOverlap = [&](const Form& form) {
    return needingLoops(form)
        .needing(isNew, "a GPU of compute capability 9.0 or newer")
        .needing(overlaps, "a build for sm_90 or newer");
  };
  const Timings timed = bench.timeAllInTurn(
      problem,
      {step(1, "launches", "host: launches", [&] { solveByLaunches(solver); }),
       step(2, "graph", "host: graph of 1", onHost(1)),
       step(3, "batch", "host: graph of " + several, onHost(unroll)),
       needingLoops(step(4, "while", "GPU: WHILE of 1", onGpu(1, false))),
       needingLoops(step(5, "unrolled", "GPU: WHILE of " + several, onGpu(unroll, false))),
       needingOverlap(step(6, "batch_overlap", "host: graph of " + several + ", overlapped",
                           replaying(overlaps, solveByRounds, recordOverlappedRound, unroll))),
       needingOverlap(
           step(6, "tuned", "GPU: WHILE of " + several + ", overlapped", onGpu(unroll, true)))});
  for (const Recording& recording : recordings) destroyRecording(recording);

  // There are two ladders, on the host and on the GPU, and each loop on the GPU has a rival.
  bench.ladder({timed["launches"], timed["graph"], timed["batch"]});
  bench.ratios(timed["while"], {timed["graph"], timed["batch"]});
  bench.ratios(timed["unrolled"], {timed["while"], timed["batch"]});
  bench.ratios(timed["tuned"], {timed["unrolled"], timed["launches"]});
  // A form that was not timed has a median of 0. It then wins, and the ratio is left out.
  const Timed best =
      std::min({timed["launches"], timed["graph"], timed["batch"], timed["batch_overlap"]},
               [](const Timed& a, const Timed& b) { return a.median < b.median; });
  bench.ratio(timed["tuned"], best, "tuned_vs_best_host" + problem.suffix);
}

int main(int argc, char** argv) {
  Options options("graphConditionalNodes", "When should the GPU decide that a loop is over?",
                  {"Points along each side of the grid", 127, 128, 60'000});
  int unroll = 16, limit = 0;
  options.addInteger("unroll", "Iterations in an unrolled round", unroll, 1, 256);
  options.addInteger("limit", "Most iterations, or 0 for ten times the side and 100 more", limit, 0,
                     1'000'000);
  bool hostOnly = false;
  options.addFlag("host-only", "Stop before the WHILE nodes, which some tools cannot follow",
                  hostOnly);
  options.parseOrExit(argc, argv);

  // With lazy loading, the driver loads a kernel only when it is first used. An old driver may be
  // unable to load the kernels of while_node.cu, and this keeps it from trying.
  setEnvironmentVariable("CUDA_MODULE_LOADING", "LAZY");
  Bench bench(options);
  compareForms(bench, Poisson(bench, options.size, 1e-6, limit, ""), unroll, hostOnly);
  // The large grid has a looser tolerance, because 1e-6 would take thousands of long iterations.
  if (options.benchmark && !options.given("size"))
    compareForms(bench, Poisson(bench, 2048, 1e-2, limit, "_large"), unroll, hostOnly);
  return bench.finish();
}
