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
// Going round costs something either way. So put several iterations into each round, and let their
// kernels return at once when the work is done.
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
  bool overlap;  // Whether a kernel may start early: see awaitKernelAhead. It needs code for sm_90.
};

void enqueueStart(const Solver& solver) {
  guessKernel<<<solver.system.blocks(), kThreads, 0, solver.stream>>>(solver.system);
  getLastCudaError("guessKernel");
  goalKernel<<<1, kThreads, 0, solver.stream>>>(solver.system);
  getLastCudaError("goalKernel");
}

__global__ void stockKernel(System system) { takeStock(system); }

// Every loop has the same four kernels, but for the one that takes stock: that of the WHILE node is
// given its condition too.
template <typename... Condition>
void enqueueIteration(const Solver& solver, void (*stock)(System, Condition...),
                      Condition... condition) {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;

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

// ---- Checking and timing ----

#include <algorithm>
#include <array>
#include <string>

#include "helper_bench.h"
#include "problem.cuh"

using namespace samples;

struct Settings {
  int unrolled = 16;
  int limit = 0;
  bool overlap = false;
};

static void addRatios(Bench& bench, const Timed& launches, const Timed& graph, const Timed& batch) {
  bench.ratio(graph, launches);
  bench.ratio(batch, graph);
}

// Returns false, having done nothing, where the toolkit or the driver has no WHILE node.
static bool compareWithLoops([[maybe_unused]] Bench& bench, [[maybe_unused]] const Solver& solver,
                             [[maybe_unused]] int unrolled,
                             [[maybe_unused]] const std::array<Form, 3>& onHost) {
#if CUDART_VERSION >= 12040
  int driver = 0;
  checkCudaErrors(cudaDriverGetVersion(&driver));
  if (driver < 12040) return false;
  cudaGraphExec_t simple = recordLoop(solver, 1), longer = recordLoop(solver, unrolled);
  const Problem& problem = onHost[0].problem;
  const auto [launches, graph, batch, loop, tuned] = bench.timeInTurn({
      onHost[0],
      onHost[1],
      onHost[2],
      {"while", "GPU tests: WHILE around one", problem, [&] { solveInOneLaunch(solver, simple); }},
      {"tuned", "GPU tests: WHILE around " + std::to_string(unrolled), problem,
       [&] { solveInOneLaunch(solver, longer); }},
  });
  checkCudaErrors(cudaGraphExecDestroy(simple));
  checkCudaErrors(cudaGraphExecDestroy(longer));
  addRatios(bench, launches, graph, batch);
  bench.ratio(loop, graph);
  const Timed best = std::min({launches, graph, batch},
                              [](const Timed& a, const Timed& b) { return a.median < b.median; });
  bench.addRatio("while_vs_best_host" + problem.suffix, loop.name, best.name);
  bench.addRatio("tuned_vs_best_host" + problem.suffix, tuned.name, best.name);
  bench.ratio(tuned, launches);
  return true;
#else
  return false;
#endif
}

static void compareForms(Bench& bench, const Settings& settings, unsigned side, double tolerance,
                         const std::string& suffix) {
  Poisson data(bench, side, tolerance, settings.limit, suffix);
  const Solver solver{data.system(), data.seen, data.stream, settings.overlap};
  const Problem problem = data.solvedLike([&] { solveByLaunches(solver); });

  const int unrolled = settings.unrolled;
  cudaGraphExec_t one = recordRound(solver, 1), several = recordRound(solver, unrolled);
  const std::array<Form, 3> onHost{{
      {"launches", "host tests: launches", problem, [&] { solveByLaunches(solver); }},
      {"graph", "host tests: a graph of one", problem, [&] { solveByRounds(solver, one, 1); }},
      {"batch", "host tests: a graph of " + std::to_string(unrolled), problem,
       [&] { solveByRounds(solver, several, unrolled); }},
  }};
  if (!compareWithLoops(bench, solver, unrolled, onHost)) {
    const auto [launches, graph, batch] = bench.timeInTurn({onHost[0], onHost[1], onHost[2]});
    addRatios(bench, launches, graph, batch);
    bench.note("Left out: while and tuned. They need a toolkit and a driver for CUDA 12.4.");
  }
  checkCudaErrors(cudaGraphExecDestroy(one));
  checkCudaErrors(cudaGraphExecDestroy(several));
}

int main(int argc, char** argv) {
  Options options("graphConditionalNodes", "When should the GPU decide that a loop is over?",
                  {"Points along each side of the grid", 127, 128, 60'000});
  Settings settings;
  options.addInteger("unroll", "Iterations in a round of batch and tuned", settings.unrolled, 1,
                     256);
  options.addInteger("limit", "Most iterations, or 0 for ten times the side and 100 more",
                     settings.limit, 0, 1'000'000);
  options.addFlag("overlap", "Let each kernel start before the last has ended", settings.overlap);
  options.parseOrExit(argc, argv);

  Bench bench(options);
  if (settings.overlap) {
    cudaFuncAttributes code{};
    checkCudaErrors(cudaFuncGetAttributes(&code, stockKernel));
    settings.overlap = code.ptxVersion >= 90 && CUDART_VERSION >= 12030;
    if (!settings.overlap)
      bench.note("Left out: --overlap. It needs code for sm_90 and CUDA 12.3.");
  }
  compareForms(bench, settings, options.size, 1e-6, "");
  // To a rougher tolerance: the same one would take thousands of far longer iterations.
  if (options.benchmark && !options.given("size"))
    compareForms(bench, settings, 2048, 1e-2, "_large");
  return bench.finish();
}
