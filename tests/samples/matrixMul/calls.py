"""Calls of the lesson, as an application makes them. tests/gpu/application.py builds them."""

from application import Call

SET_UP = """
float *a = filled(20000, 1.F), *b = filled(20000, 2.F), *c = filled(20000, 7.F);
const auto steps = {multiplyNaively, multiplyInSharedTiles, multiplyInRegisters,
                    multiplyWithBuffers};
"""

CALLS = [
    Call(
        "nothing to do",
        """
        for (auto step : steps) step({a, b, c, 0, 4, 4}, nullptr);
        for (auto step : steps) step({a, b, c, 4, 0, 4}, nullptr);
        EXPECT(at(c) == 7);
        """,
    ),
    Call(
        "sums of no terms",
        """
        for (auto step : steps) {
          step({a, b, c, 2, 3, 0}, nullptr);
          EXPECT(at(c) == 0 && at(c, 5) == 0 && at(c, 6) == 7);
          c += 6;
        }
        """,
    ),
    Call(
        "a slice",
        """
        multiplyInRegisters({a + 1, b + 1, c + 1, 128, 128, 16}, nullptr);
        EXPECT(at(c) == 7 && at(c, 1) == 32);
        """,
    ),
    Call(
        "a slice, with wide loads",
        "multiplyWithBuffers({a + 1, b, c, 128, 128, 16}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call("in place", "multiplyNaively({a, b, a, 4, 4, 4}, nullptr);", refusal="neither A nor B"),
    Call("too tall", "multiplyNaively({a, b, c, 3000000, 1, 1}, nullptr);", refusal="2,000,000"),
    Call(
        "into the end of B",
        "multiplyNaively({a, b, b + 15, 2, 4, 4}, nullptr);",
        refusal="neither A nor B",
    ),
]
