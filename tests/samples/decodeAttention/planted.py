"""Mistakes that a plain run must notice. tests/gpu/suites/gpu_mistakes.py plants each."""

from mistakes import Mistake

MISTAKES = [
    Mistake("the wrong KV head", "void headKernel(", "head / d.group", "head % d.kvHeads"),
    Mistake("a missing barrier", "values[row][lane] = v;", "__syncthreads();", "", is_shy=True),
    Mistake(
        "parts that are added without rescaling",
        "Part merged(",
        "ofB = __expf(b.maximum - maximum)",
        "ofB = 1",
        file="part.cuh",
    ),
    Mistake(
        "values beyond the length, with a weight of 0",
        "struct Columns",
        "row + r < count",
        "row < count",
        file="mma.cu",
    ),
    Mistake(
        "a lost part, of a sequence that is cut",
        "struct EqualShares",
        "- share + 1}",
        "- share}",
        file="shares.cuh",
    ),
    Mistake("an unnoticed overflow", "void storeOutput(", "!isFinite", "false", file="part.cuh"),
    Mistake("no mask beyond the length", "Weights weigh(", "key < count", "true", file="mma.cu"),
]
