"""Calls of the lesson, as an application makes them. tests/gpu/application.py builds them."""

from application import Call

SET_UP = """
float *scores = filled(40000, 1.F), *weights = filled(40000, 7.F);
const auto steps = {softmaxInThreePasses, softmaxInTwoPasses, softmaxInRegisters};
"""

CALLS = [
    Call(
        "nothing to do",
        """
        for (auto step : steps) step({scores, weights, 0, 8}, nullptr);
        for (auto step : steps) step({scores, weights, 8, 0}, nullptr);
        softmaxInClusters({scores, weights, 0, 8}, nullptr);
        EXPECT(at(weights) == 7);
        """,
    ),
    Call(
        "a slice of odd rows",
        """
        softmaxInRegisters({scores + 1, weights + 1, 2, 5}, nullptr);
        EXPECT(at(weights) == 7 && at(weights, 10) == 0.2F && at(weights, 11) == 7);
        """,
    ),
    Call(
        "a slice of whole quads",
        "softmaxInTwoPasses({scores + 1, weights, 2, 8}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call(
        "a row too long for a block",
        "softmaxInRegisters({scores, weights, 1, 40000}, nullptr);",
        refusal="32,768",
    ),
    Call(
        "in place",
        "softmaxInThreePasses({scores, scores, 1, 8}, nullptr);",
        refusal="do not overlap",
    ),
    Call(
        "into the last row",
        "softmaxInThreePasses({scores, scores + 8, 2, 8}, nullptr);",
        refusal="do not overlap",
    ),
]
