// When should the GPU decide that a loop is over?
//
// A solver repeats a few short kernels until a number on the GPU is small enough. If the host makes
// that test, the GPU stands idle while the number goes up and the next launch comes down. A WHILE
// node keeps the loop on the GPU: it runs a graph of its own, the body, for as long as a condition
// is not 0, and a kernel in the body sets the condition.
//
//   on the host    launch -> [ iteration ] -> copy back -> test -> launch -> [ iteration ] -> ...
//   on the GPU     launch -> WHILE [ iteration, set the condition ] -> copy back
//
// Going round costs something either way. So unroll the loop: put several iterations into each
// round, and let their kernels return at once when the work is done.
//
// The rule: unroll the loop first, and only then move it to the GPU. And give it a limit, because
// no call cancels a loop that runs there.

#include <cuda_runtime.h>

#include "conjugate_gradient.cuh"
#include "helper_cuda.h"

struct Solver {
  System system;
  Progress* seen;  // The host's copy of the progress, in pinned memory.
  cudaStream_t stream;
  bool overlap = false;  // Step 6. Only if canOverlap(), or the kernels race.
};

void enqueueStart(const Solver& solver) {
  guessKernel<<<solver.system.blocks(), kThreads, 0, solver.stream>>>(solver.system);
  getLastCudaError("guessKernel");
  goalKernel<<<1, kThreads, 0, solver.stream>>>(solver.system);
  getLastCudaError("goalKernel");
}

__global__ void stockKernel(System system) { takeStock(system); }

// For step 6: a kernel that is launched with this may start before the one ahead of it has ended.
cudaLaunchAttribute mayStartEarly() {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  return early;
}

// Every loop has the same four kernels. The third takes stock: it finds out whether the solve is
// over. In a WHILE node, that one is given the node's condition too.
template <typename... Condition>
void enqueueIteration(const Solver& solver, void (*stock)(System, Condition...),
                      Condition... condition) {
  cudaLaunchAttribute early = mayStartEarly();
  cudaLaunchConfig_t grid{};
  grid.gridDim = solver.system.blocks();
  grid.blockDim = kThreads;
  grid.stream = solver.stream;
  grid.attrs = &early;
  grid.numAttrs = solver.overlap ? 1 : 0;
  cudaLaunchConfig_t block = grid;
  block.gridDim = 1;
  checkCudaErrors(cudaLaunchKernelEx(&grid, applyKernel, solver.system));
  checkCudaErrors(cudaLaunchKernelEx(&grid, stepKernel, solver.system));
  checkCudaErrors(cudaLaunchKernelEx(&block, stock, solver.system, condition...));
  checkCudaErrors(cudaLaunchKernelEx(&grid, turnKernel, solver.system));
}

void enqueueCopyBack(const Solver& solver) {
  checkCudaErrors(cudaMemcpyAsync(solver.seen, solver.system.progress, sizeof(Progress),
                                  cudaMemcpyDeviceToHost, solver.stream));
}

// ---- Step 1: the host launches each kernel, and tests after each iteration ----

void solveByLaunches(const Solver& solver) {
  enqueueStart(solver);
  for (int queued = 0; queued < solver.system.limit; ++queued) {
    enqueueIteration(solver, stockKernel);
    enqueueCopyBack(solver);
    checkCudaErrors(cudaStreamSynchronize(solver.stream));
    if (solver.seen->done) break;
  }
}

// ---- Steps 2 and 3: the host launches a graph of one iteration, or of several, and tests ----

// An executable graph needs nothing more from the graph that it was made from.
cudaGraphExec_t recordRound(const Solver& solver, int iterations) {
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaStreamBeginCapture(solver.stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < iterations; ++i) enqueueIteration(solver, stockKernel);
  enqueueCopyBack(solver);
  checkCudaErrors(cudaStreamEndCapture(solver.stream, &graph));
  cudaGraphExec_t round = nullptr;
  checkCudaErrors(cudaGraphInstantiate(&round, graph, 0));
  checkCudaErrors(cudaGraphDestroy(graph));
  return round;
}

void solveByRounds(const Solver& solver, cudaGraphExec_t round, int iterations) {
  enqueueStart(solver);
  for (int queued = 0; queued < solver.system.limit; queued += iterations) {
    checkCudaErrors(cudaGraphLaunch(round, solver.stream));
    checkCudaErrors(cudaStreamSynchronize(solver.stream));
    if (solver.seen->done) break;
  }
}

// ---- Steps 4 and 5: a WHILE node around one iteration, or around several ----

#if CUDART_VERSION >= 12040

// A kernel of its own for the condition would make every round one kernel longer.
__global__ void stockAndDecideKernel(System system, cudaGraphConditionalHandle goOn) {
  takeStock(system);
  if (threadIdx.x == 0) cudaGraphSetConditional(goOn, !system.progress->done);
}

cudaGraphExec_t recordLoop(const Solver& solver, int iterations) {
  cudaGraph_t graph = nullptr;
  checkCudaErrors(cudaGraphCreate(&graph, 0));

  // The condition is tested before the first round too. Without this flag, which sets it to 1 at
  // each launch, its value there would be undefined.
  cudaGraphConditionalHandle goOn{};
  checkCudaErrors(cudaGraphConditionalHandleCreate(&goOn, graph, 1, cudaGraphCondAssignDefault));

  cudaGraphNodeParams loop{};
  loop.type = cudaGraphNodeTypeConditional;
  loop.conditional.handle = goOn;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  checkCudaErrors(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
  checkCudaErrors(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif

  // Adding the node made an empty body, which the node owns. The capture fills it.
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  checkCudaErrors(cudaStreamBeginCaptureToGraph(solver.stream, body, nullptr, nullptr, 0,
                                                cudaStreamCaptureModeGlobal));
  for (int i = 1; i < iterations; ++i) enqueueIteration(solver, stockKernel);
  enqueueIteration(solver, stockAndDecideKernel, goOn);
  checkCudaErrors(cudaStreamEndCapture(solver.stream, &body));

  cudaGraphExec_t executable = nullptr;
  checkCudaErrors(cudaGraphInstantiate(&executable, graph, 0));
  checkCudaErrors(cudaGraphDestroy(graph));
  return executable;
}

// The host could do other work, or queue what comes after the solve, in place of this wait.
void solveInOneLaunch(const Solver& solver, cudaGraphExec_t loop) {
  enqueueStart(solver);
  checkCudaErrors(cudaGraphLaunch(loop, solver.stream));
  enqueueCopyBack(solver);
  checkCudaErrors(cudaStreamSynchronize(solver.stream));
}

#endif

// ---- Step 6: programmatic dependent launch, for a loop on either side ----

// Each kernel still has to end before the next is set up. With mayStartEarly, the next starts early
// and waits inside for the results of the one ahead (awaitKernelAhead). Code for a GPU before sm_90
// has no such wait, even on a newer one.
bool canOverlap() {
  cudaFuncAttributes code{};
  checkCudaErrors(cudaFuncGetAttributes(&code, stockKernel));
  return code.ptxVersion >= 90;
}

// ---- Checking and timing ----

#include <algorithm>
#include <string>
#include <vector>

#include "helper_bench.h"
#include "problem.cuh"

using namespace samples;

// The forms' places in the table. A machine that cannot run them all runs the first few.
enum Step { kLaunches, kGraph, kBatch, kWhile, kUnrolled, kBatchOverlap, kTuned };

static void addRatios(Bench& bench, const std::vector<Timed>& timed, const std::string& suffix) {
  auto ratio = [&](Step ours, Step theirs) {
    if (ours < timed.size()) bench.ratio(timed[ours], timed[theirs]);
  };
  ratio(kGraph, kLaunches);
  ratio(kBatch, kGraph);
  ratio(kWhile, kGraph);
  ratio(kWhile, kBatch);
  ratio(kUnrolled, kWhile);
  ratio(kUnrolled, kBatch);
  ratio(kTuned, kUnrolled);
  ratio(kTuned, kLaunches);
  if (kTuned >= timed.size()) return;
  const Step best = std::min({kLaunches, kGraph, kBatch, kBatchOverlap},
                             [&](Step a, Step b) { return timed[a].median < timed[b].median; });
  bench.addRatio("tuned_vs_best_host" + suffix, timed[kTuned].name, timed[best].name);
}

static void compareForms(Bench& bench, Poisson data, int unroll, bool hostOnly) {
  const Solver solver{data.system(), data.seen, data.stream};
  const Problem problem = data.solvedLike([&] { solveByLaunches(solver); });
  const std::string several = std::to_string(unroll);

  std::vector<Form> forms{
      {"launches", "host: launches", problem, [&] { solveByLaunches(solver); }}};
  std::vector<cudaGraphExec_t> graphs;
  auto onHost = [&](const char* name, const std::string& label, Solver how, int iterations) {
    cudaGraphExec_t round = graphs.emplace_back(recordRound(how, iterations));
    forms.push_back({name, label, problem, [=] { solveByRounds(how, round, iterations); }});
  };
  onHost("graph", "host: graph of 1", solver, 1);
  onHost("batch", "host: graph of " + several, solver, unroll);

#if CUDART_VERSION >= 12040
  auto onGpu = [&](const char* name, const std::string& label, Solver how, int iterations) {
    cudaGraphExec_t loop = graphs.emplace_back(recordLoop(how, iterations));
    forms.push_back({name, label, problem, [=] { solveInOneLaunch(how, loop); }});
  };
  int driver = 0;
  checkCudaErrors(cudaDriverGetVersion(&driver));
  const bool withLoops = driver >= 12040 && !hostOnly;
  if (withLoops) {
    onGpu("while", "GPU: WHILE of 1", solver, 1);
    onGpu("unrolled", "GPU: WHILE of " + several, solver, unroll);
  }
  if (withLoops && canOverlap()) {
    const Solver overlapping{solver.system, solver.seen, solver.stream, true};
    onHost("batch_overlap", "host: graph of " + several + ", overlapped", overlapping, unroll);
    onGpu("tuned", "GPU: WHILE of " + several + ", overlapped", overlapping, unroll);
  }
#endif

  addRatios(bench, bench.timeAllInTurn(forms), problem.suffix);
  for (cudaGraphExec_t graph : graphs) checkCudaErrors(cudaGraphExecDestroy(graph));
  if (hostOnly) return;
  if (kWhile >= forms.size())
    bench.note("Left out: while and all after it. They need a toolkit and a driver for CUDA 12.4.");
  else if (kTuned >= forms.size())
    bench.note("Left out: batch_overlap and tuned. They need a build for sm_90 or newer.");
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

  Bench bench(options);
  compareForms(bench, Poisson(bench, options.size, 1e-6, limit, ""), unroll, hostOnly);
  // To a rougher tolerance: the same one would take thousands of far longer iterations.
  if (options.benchmark && !options.given("size"))
    compareForms(bench, Poisson(bench, 2048, 1e-2, limit, "_large"), unroll, hostOnly);
  return bench.finish();
}
