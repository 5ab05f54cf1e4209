#include "application.cuh"
#include "simpleStreams.cuh"

void makeCalls() {
  using namespace simpleStreams;
  const Streams streams = createStreams();
  unsigned input[3] = {0, 0, 0}, output[3] = {7, 7, 7};
  Job job{input, output, filled(3, 7U), 3, 1};

  if (works("nothing to do")) {
    job.count = 0;
    runInOnePiece(job, streams[0]);
    runInChunks(job, 4, streams);
    freePinned(allocatePinned(0));
    EXPECT(output[0] == 7);
  }
  if (works("more chunks than elements")) {
    runInChunks(job, std::size_t{1} << 60, streams);
    EXPECT(output[2] == kRounds);
  }
  if (refuses("no chunks", "at least one chunk")) runInChunks(job, 0, streams);
}
