"""Calls of the lesson, as an application makes them. tests/gpu/application.py builds them."""

from application import Call

SET_UP = """
auto halves = [](float value) { return filled(64 * 64, __float2half(value)); };
auto first = [](const half* c) { return __half2float(at(c)); };
half *a = halves(1), *b = halves(2), *c = halves(7);
std::vector steps{multiplyWithOneWarp, multiplyWithWmma};
if (mma::hasMmaStep()) steps.push_back(mma::multiplyWithMma);
if (hopper::hasHopperSteps()) {
  steps.insert(steps.end(), {hopper::multiplyWithWgmma, hopper::multiplyInRing,
                             hopper::multiplyPersistently, hopper::multiplyAndStoreByTma,
                             hopper::multiplyWithMulticast, hopper::multiplyWithBestTiling});
}
"""

CALLS = [
    Call(
        "nothing to do",
        """
        for (auto step : steps) step({a, b, c, 0, 8, 8}, nullptr);
        for (auto step : steps) step({a, b, c, 8, 0, 8}, nullptr);
        EXPECT(first(c) == 7 && hopper::persistentBlocks({a, b, c, 0, 8, 8}) == 0);
        """,
    ),
    Call(
        "sums of no terms, and then new matrices",
        """
        for (auto step : steps) {
          for (int k : {0, 8, 64}) {
            c = halves(7);
            step({halves(k), b, c, 64, 64, k}, nullptr);
            EXPECT(first(c) == 2 * k * k);
          }
        }
        """,
    ),
    Call(
        "padded rows, which start on no cache line",
        """
        for (auto step : steps) {
          for (int multiple : {8, 16, 32, 64}) {
            c = halves(7);
            step({a + 8, b + 8, c, 3, 5, 7, multiple}, nullptr);
            EXPECT(first(c + 2 * multiple + 4) == 14 && first(c + 3 * multiple) == 7);
          }
        }
        """,
    ),
    Call(
        "under capture",
        """
        cudaStream_t stream = newStream();
        cudaGraph_t graph = nullptr;
        checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        for (auto step : steps) step({a, b, c, 8, 8, 8}, stream);
        checkCudaErrors(cudaStreamEndCapture(stream, &graph));
        EXPECT(first(c) == 7);
        """,
    ),
    Call(
        "a slice",
        "multiplyWithWmma({a + 1, b, c, 8, 8, 8}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call(
        "a slice, by TMA",
        "hopper::multiplyInRing({a, b, c + 2, 8, 8, 8}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call(
        "a slice, by cp.async",
        "mma::multiplyWithMma({a, b + 4, c, 8, 8, 8}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call(
        "an odd pitch",
        "multiplyWithWmma({a, b, c, 8, 8, 8, 24}, nullptr);",
        refusal="a pitchMultiple of",
    ),
    Call(
        "a tiling that does not exist",
        "hopper::multiplyWithTiling(hopper::kTilingCount, {a, b, c, 8, 8, 8}, nullptr);",
        refusal="an index into kTilings",
    ),
    Call(
        "a build without wgmma",
        "hopper::multiplyAndStoreByTma({a, b, c, 8, 8, 8}, nullptr);",
        refusal="sm_90a",
        architecture="90",
    ),
    Call(
        "into the last row of B",
        "multiplyWithWmma({a, b, b + 120, 8, 16, 8, 8}, nullptr);",
        refusal="neither A nor B",
    ),
]
