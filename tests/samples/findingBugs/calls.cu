// Only the mended functions are safe to copy, so only they are called.

#include "application.cuh"
#include "findingBugs.cuh"

void makeCalls() {
  using namespace findingBugs;
  float *in = onDevice<float>({0, 1, 2, 3, 4, 5}), *out = filled(6, 7.F);

  if (works("nothing to do")) {
    for (auto step : {doubleAll, reverseTiles, movingSum, negateAll}) {
      step(in, out, 0, nullptr);
      step(nullptr, nullptr, 0, nullptr);
    }
    scaleAll(in, nullptr, out, 0, nullptr);
    EXPECT(at(out) == 7);
  }
  if (works("a slice")) {
    auto holds = [&](float first, float last) {
      return at(out) == 7 && at(out, 1) == first && at(out, 4) == last && at(out, 5) == 7;
    };
    const cudaStream_t stream = newStream();
    doubleAll(in + 1, out + 1, 4, stream);
    EXPECT(holds(2, 8));
    reverseTiles(in + 1, out + 1, 4, stream);
    EXPECT(holds(4, 1));
    movingSum(in + 1, out + 1, 4, stream);
    EXPECT(holds(6, 4));
    negateAll(in + 1, out + 1, 4, stream);
    EXPECT(holds(-1, -4));
    scaleAll(in + 1, nullptr, out + 1, 4, stream);
    EXPECT(holds(1, 4));
    scaleAll(in + 1, in + 5, out + 1, 4, stream);
    EXPECT(holds(5, 20));
  }
  if (refuses("in place", "does not overlap")) movingSum(in, in, 6, nullptr);
  if (refuses("shifted", "does not overlap")) reverseTiles(in, in + 1, 5, nullptr);
  if (refuses("a factor in the output", "outside the output"))
    scaleAll(in, out + 5, out, 6, nullptr);
}
