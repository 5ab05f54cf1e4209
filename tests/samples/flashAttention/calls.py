"""Calls of the lesson, as an application makes them. tests/gpu/application.py builds them."""

from application import Call

SET_UP = """
constexpr int kTokens = 200, kScores = kTokens * kTokens;
auto halves = [](float value) { return filled(kTokens * 128, __float2half(value)); };
auto holds = [](const half* data, int index, float value) {
  return std::fabs(__half2float(at(data, index)) - value) <= value / 500;
};
half *q = halves(1), *k = halves(1), *v = halves(2), *out = halves(7);
static float* const scores = filled(kScores, NAN);
std::vector<void (*)(Attention, cudaStream_t)> steps{
    [](Attention a, cudaStream_t stream) { attendWithStoredScores(a, scores, kScores, stream); },
    attendOnline};
if (mma::hasMmaStep()) steps.push_back(mma::attendWithMma);
if (hopper::hasHopperSteps()) {
  steps.insert(steps.end(),
               {hopper::attendWithWgmma, hopper::attendOverlapped, hopper::attendPersistently});
}
"""

CALLS = [
    Call(
        "nothing to do",
        """
        for (auto step : steps) step({q, k, v, out, 0, 8, 64, false}, nullptr);
        for (auto step : steps) step({q, k, v, out, 8, 0, 64, true}, nullptr);
        EXPECT(holds(out, 0, 7));
        """,
    ),
    Call(
        "the front of arrays that go on with NaNs",
        """
        for (auto step : steps) {
          for (int size : {64, 128}) {
            for (bool causal : {false, true}) {
              const int count = 131 * size;
              std::vector<half> front(count, __float2half(causal ? 3 : 2));
              front.resize(256 * size, __float2half(NAN));
              const half* input = onDevice(front);
              out = halves(7);
              step({input, input, input, out, 1, 131, size, causal}, nullptr);
              EXPECT(holds(out, 0, causal ? 3 : 2) && holds(out, count - 1, causal ? 3 : 2));
              EXPECT(holds(out, count, 7));
            }
          }
        }
        """,
    ),
    Call(
        "a slice that is aligned to 16 bytes and no more",
        """
        for (auto step : steps) {
          out = halves(7);
          step({q + 8, k + 8, v + 8, out + 8, 2, 70, 128, true}, nullptr);
          EXPECT(holds(out, 7, 7) && holds(out, 8, 2) && holds(out, 8 + 2 * 70 * 128, 7));
        }
        """,
    ),
    Call(
        "under capture",
        """
        cudaStream_t stream = newStream();
        cudaGraph_t graph = nullptr;
        checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        for (auto step : steps) step({q, k, v, out, 1, 8, 64, false}, stream);
        checkCudaErrors(cudaStreamEndCapture(stream, &graph));
        EXPECT(holds(out, 0, 7));
        """,
    ),
    Call(
        "too little scratch memory",
        "attendWithStoredScores({q, k, v, out, 2, 8, 64, false}, scores, 127, nullptr);",
        refusal="scratch memory",
    ),
    Call(
        "another head size",
        "attendOnline({q, k, v, out, 1, 8, 96, false}, nullptr);",
        refusal="a head size of 64 or 128",
    ),
    Call(
        "too many tokens",
        "attendOnline({q, k, v, out, 1 << 16, 1 << 16, 64, false}, nullptr);",
        refusal="2^30 tokens",
    ),
    Call(
        "in place",
        "attendOnline({q, k, v, v, 1, 8, 64, false}, nullptr);",
        refusal="none of the inputs",
    ),
    Call(
        "a slice",
        "mma::attendWithMma({q, k + 1, v, out, 1, 8, 64, false}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call(
        "a slice, by TMA",
        "hopper::attendPersistently({q, k, v, out + 2, 1, 8, 64, false}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call(
        "a build without wgmma",
        "hopper::attendPersistently({q, k, v, out, 1, 8, 64, false}, nullptr);",
        refusal="sm_90a",
        architecture="90",
    ),
    Call(
        "into the last row of K",
        "attendOnline({q, k, v, k + 7 * 64, 1, 8, 64, false}, nullptr);",
        refusal="none of the inputs",
    ),
]
