#include "application.cuh"
#include "arguments.cuh"
#include "simpleCudaGraphs.cuh"

void makeCalls() {
  using namespace simpleCudaGraphs;
  // Two stages turn x into 9 * x + 4 * key + 1, and one stage into 3 * x + key.
  unsigned *data = filled(600, 1U), *scratch = filled(600, 7U);
  cudaStream_t stream = newStream();
  TwoStreams streams{stream, newStream(), nullptr, nullptr};
  checkCudaErrors(cudaEventCreate(&streams.forked));
  checkCudaErrors(cudaEventCreate(&streams.joined));
  auto runOnce = [&](cudaGraph_t graph) {
    const Recording recording = createRecording(graph);
    replay(recording, stream);
    destroyRecording(recording);
  };

  if (works("nothing to do")) {
    runByLaunches({data, 0, 2, 1}, stream);
    runOnce(captureChain({data, 0, 2, 1}, stream));
    runOnce(captureChain({data, 9, 0, 1}, stream));
    runOnce(buildBranches({data, 0, 2, 1}, scratch));
    runOnce(captureBranches({data, 0, 2, 1}, scratch, streams));
    const arguments::Job empty{data, 0, 2, 1};
    cudaGraphExec_t executable = nullptr;
    arguments::runByInstantiating(empty, stream);
    arguments::runByUpdating(executable, empty, stream);
    arguments::runBySettingNodes(arguments::createNodeChain(empty), empty, stream);
    arguments::runWithKey(arguments::createKeyedChain(data, 0, 2, stream), 1, stream);
    EXPECT(at(data) == 1 && at(scratch) == 7);
  }
  if (works("a slice, replayed twice")) {
    const Recording recording = createRecording(captureChain({data + 1, 7, 2, 1}, stream));
    EXPECT(at(data, 1) == 1);
    replay(recording, stream);
    replay(recording, nullptr);
    EXPECT(at(data) == 1 && at(data, 1) == 131 && at(data, 7) == 131 && at(data, 8) == 1);
  }
  if (works("branches on slices")) {
    runOnce(buildBranches({data + 1, 3, 1, 1}, scratch + 1));
    runOnce(captureBranches({data + 4, 3, 1, 1}, scratch + 1, streams));
    EXPECT(at(data) == 1 && at(data, 1) == 14 && at(data, 6) == 14 && at(data, 7) == 1);
    EXPECT(at(scratch) == 7 && at(scratch, 4) == 7);
  }
  if (works("an update to another array and grid, and then to another topology")) {
    cudaGraphExec_t executable = nullptr;
    arguments::runByUpdating(executable, {data, 1, 2, 1}, stream);
    arguments::runByUpdating(executable, {data + 1, 300, 2, 2}, stream);
    arguments::runByUpdating(executable, {data + 301, 1, 1, 3}, stream);
    arguments::runByUpdating(executable, {data + 302, 1, 1, 4}, stream);
    EXPECT(at(data) == 14 && at(data, 1) == 18 && at(data, 300) == 18);
    EXPECT(at(data, 301) == 6 && at(data, 302) == 7 && at(data, 303) == 1);
  }
  if (works("nodes set to another array and grid")) {
    const auto chain = arguments::createNodeChain({data, 1, 2, 1});
    arguments::runBySettingNodes(chain, {data + 1, 300, 2, 2}, stream);
    EXPECT(at(data) == 1 && at(data, 300) == 18 && at(data, 301) == 1);
  }
  if (works("two keys in memory")) {
    const auto chain = arguments::createKeyedChain(data + 1, 7, 1, stream);
    arguments::runWithKey(chain, 1, stream);
    arguments::runWithKey(chain, 5, stream);
    EXPECT(at(data) == 1 && at(data, 7) == 17 && at(data, 8) == 1);
  }
  if (refuses("a chain in the default stream", "other than the default"))
    captureChain({data, 9, 2, 1}, nullptr);
  if (refuses("a branch in the default stream", "other than the default")) {
    streams.second = nullptr;
    captureBranches({data, 9, 2, 1}, scratch, streams);
  }
  if (refuses("a job in the default stream", "other than the default"))
    arguments::runByInstantiating({data, 9, 2, 1}, cudaStreamLegacy);
  if (refuses("a keyed chain in the default stream", "other than the default"))
    arguments::createKeyedChain(data, 9, 2, nullptr);
  if (refuses("scratch memory inside the data", "does not overlap"))
    buildBranches({data, 9, 2, 1}, data + 8);
  if (refuses("empty branches", "at least one")) buildBranches({data, 9, 0, 1}, scratch);
  if (refuses("more stages than nodes", "as many stages")) {
    const auto chain = arguments::createNodeChain({data, 9, 2, 1});
    arguments::runBySettingNodes(chain, {data, 9, 3, 1}, stream);
  }
}
