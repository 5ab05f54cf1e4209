#include "application.cuh"
#include "graphConditionalNodes.cuh"
#include "while_node.cuh"

void makeCalls() {
  using namespace graphConditionalNodes;
  auto solverFor = [stream = newStream()](unsigned side, double b) {
    auto vector = [] { return filled(kMostBlocks, 7.0); };
    Progress* seen = nullptr;
    checkCudaErrors(cudaMallocHost(&seen, sizeof *seen));
    const System system{
        side,     1e-9,     100,      filled(9, b),         vector(), vector(), vector(),
        vector(), vector(), vector(), filled(1, Progress{})};
    return Solver{system, seen, stream};
  };

  if (works("nothing to solve")) {
    const Solver solver = solverFor(0, 1);
    solveByLaunches(solver);
    EXPECT(solver.seen->converged() && at(solver.system.x) == 7);
  }
  if (works("a b of 0")) {
    const Solver solver = solverFor(2, 0);
    solveByRounds(recordRound(solver, 4));
    EXPECT(solver.seen->converged() && at(solver.system.x) == 0);
  }
  if (refuses("a tiny b", "2e-154")) solveByLaunches(solverFor(2, 1e-170));
  if (works("no iterations allowed, after a solve")) {
    Solver solver = solverFor(2, 1);
    solveByLaunches(solver);
    solver.system.limit = 0;
    solveByLaunches(solver);
    EXPECT(!solver.seen->converged());
  }
  if (while_node::hasWhileNodes() && works("another x")) {
    const Solver first = solverFor(2, 2), second = solverFor(2, 6);
    const Recording loops[] = {while_node::recordLoop(first, 4, false),
                               while_node::recordLoop(second, 4, false)};
    for (int i : {0, 1, 0}) while_node::solveInOneLaunch(loops[i]);
    EXPECT(at(first.system.x) == 1 && at(second.system.x) == 3);
  }
  if (refuses("an empty round", "at least one iteration")) recordRound(solverFor(2, 1), 0);
}
