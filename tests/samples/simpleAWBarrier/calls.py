"""Calls of the lesson, as an application makes them. tests/gpu/application.py builds them."""

from application import Call

SET_UP = """
const auto plan = ring::planRing(ring::normalizeWithRingAndCache, ring::ringAndCache, 0);
// The first element of `a` afterwards, by each kind of kernel.
auto expectFirst = [&](float a, float b, std::size_t count, int sums, double expected) {
  using Kernel = void (*)(Vectors);
  for (Kernel kernel : {normalizePlainly, normalizeSimply, normalizeWidely, Kernel{}}) {
    const Vectors vectors{filled(10000, a), filled(10000, b), count, filled(sums, 0.0), sums};
    kernel ? normalize(kernel, vectors, nullptr) : ring::normalizeByPlan(plan, vectors, nullptr);
    EXPECT(std::fabs(at(vectors.a) / expected - 1) < 1e-6);
  }
};
float* some = filled(64, 1.F);
"""

CALLS = [
    Call(
        "nothing to do",
        """
        weighDifferences(nullptr, nullptr, nullptr, 0, nullptr);
        expectFirst(7, 1, 0, 999, 7);
        """,
    ),
    Call("a negative dot product", "expectFirst(-2, 2, 10000, 999, -0.01);"),
    Call("large values", "expectFirst(1e20F, 1e20F, 10000, 999, 0.01);"),
    Call("small values", "expectFirst(1e-25F, 1e-25F, 10000, 999, 0.01);"),
    Call("little scratch", "expectFirst(2, 2, 10000, 2, 0.01);"),
    Call(
        "a slice",
        "normalize(normalizeWidely, {some + 1, some + 32, 8, filled(9, 0.0), 9}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call(
        "a slice, in the ring",
        "ring::normalizeByPlan(plan, {some, some + 33, 8, filled(9, 0.0), 9}, nullptr);",
        refusal="aligned to 16 bytes",
    ),
    Call(
        "one vector twice",
        "normalize(normalizeWidely, {some, some, 8, filled(9, 0.0), 9}, nullptr);",
        refusal="do not overlap",
    ),
    Call(
        "one shared element, in the ring",
        "ring::normalizeByPlan(plan, {some + 8, some, 9, filled(9, 0.0), 9}, nullptr);",
        refusal="do not overlap",
    ),
    Call(
        "vectors that touch",
        """
        normalize(normalizeWidely, {some, some + 16, 16, filled(9, 0.0), 9}, nullptr);
        EXPECT(at(some) == 0.25F && at(some + 16) == 0.25F);
        """,
    ),
    Call("in place", "weighDifferences(some, some, some, 9, nullptr);", refusal="does not overlap"),
    Call(
        "shifted by one",
        "weighDifferences(some, some + 32, some + 1, 9, nullptr);",
        refusal="does not overlap",
    ),
]
