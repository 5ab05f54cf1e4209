#include "application.cuh"
#include "clusterSoftmax.cuh"

void makeCalls() {
  using namespace clusterSoftmax;
  float *scores = filled(40000, 1.F), *weights = filled(40000, 7.F);
  const auto steps = {softmaxInThreePasses, softmaxInTwoPasses, softmaxInRegisters};

  if (works("nothing to do")) {
    for (auto step : steps) step({scores, weights, 0, 8}, nullptr);
    for (auto step : steps) step({scores, weights, 8, 0}, nullptr);
    softmaxInClusters({scores, weights, 0, 8}, nullptr);
    EXPECT(at(weights) == 7);
  }
  if (works("a slice of odd rows")) {
    softmaxInRegisters({scores + 1, weights + 1, 2, 5}, nullptr);
    EXPECT(at(weights) == 7 && at(weights, 10) == 0.2F && at(weights, 11) == 7);
  }
  if (refuses("a slice of whole quads", "aligned to 16 bytes"))
    softmaxInTwoPasses({scores + 1, weights, 2, 8}, nullptr);
  if (refuses("a row too long for a block", "32,768"))
    softmaxInRegisters({scores, weights, 1, 40000}, nullptr);
  if (refuses("in place", "do not overlap")) softmaxInThreePasses({scores, scores, 1, 8}, nullptr);
  if (refuses("into the last row", "do not overlap"))
    softmaxInThreePasses({scores, scores + 8, 2, 8}, nullptr);
}
