#include "application.cuh"
#include "flashAttention.cuh"
#include "hopper.cuh"
#include "mma.cuh"

void makeCalls() {
  using namespace flashAttention;
  constexpr int kTokens = 200, kScores = kTokens * kTokens;
  auto halves = [](float value) { return filled(kTokens * 128UL, __float2half(value)); };
  auto holds = [](const half* data, int index, float value) {
    return std::fabs(__half2float(at(data, index)) - value) <= value / 500;
  };
  half *q = halves(1), *k = halves(1), *v = halves(2), *out = halves(7);
  static float* scores = nullptr;  // Static, so that a plain function can use it.
  scores = filled(kScores, NAN);
  std::vector<void (*)(Attention, cudaStream_t)> steps{
      [](Attention a, cudaStream_t stream) { attendWithStoredScores(a, scores, kScores, stream); },
      attendOnline};
  if (mma::hasMmaStep()) steps.push_back(mma::attendWithMma);
  if (hopper::hasHopperSteps()) {
    steps.insert(steps.end(),
                 {hopper::attendWithWgmma, hopper::attendOverlapped, hopper::attendPersistently});
  }

  if (works("nothing to do")) {
    for (auto step : steps) step({q, k, v, out, 0, 8, 64, false}, nullptr);
    for (auto step : steps) step({q, k, v, out, 8, 0, 64, true}, nullptr);
    EXPECT(holds(out, 0, 7));
  }
  if (works("the front of arrays that go on with NaNs")) {
    for (auto step : steps) {
      for (int size : {64, 128}) {
        for (bool causal : {false, true}) {
          const int count = 131 * size;
          std::vector<half> front(count, __float2half(causal ? 3 : 2));
          front.resize(256UL * size, __float2half(NAN));
          const half* input = onDevice(front);
          out = halves(7);
          step({input, input, input, out, 1, 131, size, causal}, nullptr);
          EXPECT(holds(out, 0, causal ? 3 : 2) && holds(out, count - 1, causal ? 3 : 2));
          EXPECT(holds(out, count, 7));
        }
      }
    }
  }
  if (works("a slice that is aligned to 16 bytes and no more")) {
    for (auto step : steps) {
      out = halves(7);
      step({q + 8, k + 8, v + 8, out + 8, 2, 70, 128, true}, nullptr);
      EXPECT(holds(out, 7, 7) && holds(out, 8, 2) && holds(out, 8 + 2 * 70 * 128, 7));
    }
  }
  if (works("under capture")) {
    cudaStream_t stream = newStream();
    cudaGraph_t graph = nullptr;
    checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (auto step : steps) step({q, k, v, out, 1, 8, 64, false}, stream);
    checkCudaErrors(cudaStreamEndCapture(stream, &graph));
    EXPECT(holds(out, 0, 7));
  }
  if (refuses("too little scratch memory", "scratch memory"))
    attendWithStoredScores({q, k, v, out, 2, 8, 64, false}, scores, 127, nullptr);
  if (refuses("another head size", "a head size of 64 or 128"))
    attendOnline({q, k, v, out, 1, 8, 96, false}, nullptr);
  if (refuses("too many tokens", "2^30 tokens"))
    attendOnline({q, k, v, out, 1 << 16, 1 << 16, 64, false}, nullptr);
  if (refuses("in place", "none of the inputs"))
    attendOnline({q, k, v, v, 1, 8, 64, false}, nullptr);
  if (refuses("a slice", "aligned to 16 bytes"))
    mma::attendWithMma({q, k + 1, v, out, 1, 8, 64, false}, nullptr);
  if (refuses("a slice, by TMA", "aligned to 16 bytes"))
    hopper::attendPersistently({q, k, v, out + 2, 1, 8, 64, false}, nullptr);
  if (std::getenv("CUDA_FORCE_PTX_JIT") && refuses("a build without wgmma", "sm_90a"))
    hopper::attendPersistently({q, k, v, out, 1, 8, 64, false}, nullptr);
  if (refuses("into the last row of K", "none of the inputs"))
    attendOnline({q, k, v, k + 7L * 64, 1, 8, 64, false}, nullptr);
}
