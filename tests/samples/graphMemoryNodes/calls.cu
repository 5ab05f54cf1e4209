#include "application.cuh"
#include "chain.cuh"
#include "graphMemoryNodes.cuh"
#include "pipeline.cuh"
#include "survivors.cuh"

void makeCalls() {
  using namespace graphMemoryNodes;
  float *in = filled(9, 1.F), *out = filled(9, 7.F);
  cudaStream_t stream = newStream();

  if (works("nothing to do")) {
    addOneByCapture(in, out, 0, stream);
    addOneByNodes(in, out, 0, 0, stream);
    chain::replay(chain::recordChain({in, out, 0}, stream), stream);
    chain::runWithMalloc({in, out, 0}, stream);
    launchOnceAndDestroy(pipeline::capturePipeline({}, {{stream}}), stream);
    const auto producer = survivors::createProducer(in, 0, 0, stream);
    survivors::produceAndTake(producer, out);
    survivors::releaseByAnotherGraph(producer);
    EXPECT(at(out) == 7);
  }
  if (works("a slice")) {
    addOneByNodes(in + 1, out + 1, 7, 0, stream);
    EXPECT(at(out) == 7 && at(out, 7) == 2 && at(out, 8) == 7);
  }
  if (refuses("the default stream", "other than the default")) addOneByCapture(in, out, 9, nullptr);
  if (refuses("too few streams", "a stream for each"))
    pipeline::enqueuePipeline({{in, out, out, 1}, {in, out, out, 1}}, {{stream}});
}
