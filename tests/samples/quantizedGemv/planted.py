"""Mistakes that a plain run must notice. tests/gpu/suites/gpu_mistakes.py plants each."""

from mistakes import Mistake

MISTAKES = [
    Mistake(
        "one lost product",
        "void halfKernel",
        "weight.x * value.x +",
        "(i == 0 ? 0 : weight.x * value.x) +",
    ),
    Mistake("codes packed in another order", "void quantize", "placeOf(i % 8)", "4 * (i % 8)"),
    Mistake("codes that are not rounded", "void quantize", "std::rint", "std::trunc"),
    Mistake("one scale for a row", "void wordKernel", "scales[i / (kGroup / 8)]", "scales[0]"),
    Mistake(
        "a dropped tail",
        "chunkKernel(",
        "i < chunksInRow",
        "i < chunksInRow / kWarpSize * kWarpSize",
    ),
    Mistake("dropped last rows", "void storeRows", "row >= p.rows", "row >= p.rows / 8 * 8"),
    Mistake("a missing barrier", "void storeRows", "__syncthreads();", "", is_shy=True),
    Mistake("codes without their offset", "half2 unpackPair", " - 8.0F / 128", ""),
]
