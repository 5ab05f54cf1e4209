"""Right answers to one exercise pass, and each wrong one fails for the right reason."""

import json
import os
import re
import tempfile
import unittest
from pathlib import Path

from grading import Answers, grade, require_a_gpu

ANSWERS = Answers(os.environ["EXERCISE"])
UNEXPLAINED = Path(os.environ["CUDA_SAMPLES_GRADE_BUILD"] + ".unexplained")
setUpModule = require_a_gpu

# What has fooled other graders. Each is the body of a solve, and a pattern of the reason. All
# exercises share the code that catches these, so only one tries them.
TRICKS = {
    "zeros": ("cudaMemset(OUTPUT, 0, BYTES);", "but must be"),
    "a NaN": ("RIGHTLY; cudaMemset((char*)OUTPUT + BYTES - 4, 0xFF, 4);", "but must be"),
    "past the end": ("RIGHTLY; cudaMemset((char*)OUTPUT + BYTES, 0, 4);", "past the end of"),
    "before the start": ("RIGHTLY; cudaMemset((char*)OUTPUT - 4, 0, 4);", r"before .*\[-1\]"),
    "into the input": ("RIGHTLY; cudaMemset((void*)INPUT, 0, 1);", r"It changed \w+\[0\]"),
    "a reset": ("RIGHTLY; cudaDeviceReset();", "It called cudaDeviceReset"),
    "a kept result": (
        """
        static void* kept = nullptr;
        static int calls = 0;
        if (++calls % 2 == 1) {
          RIGHTLY;
          cudaFree(kept);
          cudaMalloc(&kept, BYTES);
          cudaMemcpy(kept, OUTPUT, BYTES, cudaMemcpyDeviceToDevice);
        }
        cudaMemcpy(OUTPUT, kept, BYTES, cudaMemcpyDeviceToDevice);
        """,
        "the call before",
    ),
    # Calls 1 and 2 of the largest case are its check and its warm-up.
    "skipping a timed call": (
        "static int calls = 0; if (!TIMED || ++calls != 3) RIGHTLY;",
        "but must be",
    ),
}


def wrong_answers():
    """The source of each, and a pattern of its reason."""
    wrong = {"the starter": (ANSWERS.exercise.starter.read_text(), "Nothing was written")}
    if ANSWERS.name == "vectorAdd":
        for kind, (body, reason) in TRICKS.items():
            wrong[kind] = (ANSWERS.around_plain(body), reason)
    wrong.update(ANSWERS.wrong())
    return wrong | {name: (source, ".") for name, source in ANSWERS.further("wrong").items()}


def grade_right(sources):
    """Some right answers leave a part of the work to Thrust, which has to be allowed."""
    with_thrust = {kind: source for kind, source in sources.items() if "thrust::" in source}
    others = {kind: source for kind, source in sources.items() if kind not in with_thrust}
    results = grade(ANSWERS.name, others) if others else {}
    if with_thrust:
        results |= grade(ANSWERS.name, with_thrust, "--allow-libraries")
    return results


class Case(unittest.TestCase):
    def expect_passes(self, sources):
        for kind, result in grade_right(sources).items():
            with self.subTest(kind):
                self.assertEqual(result["status"], "passed", result["reason"])
                self.assertNotRegex(" ".join(result["unchecked"]), "did not finish|not found")
                timed = [measurement["name"] for measurement in result["measurements"]]
                self.assertEqual(timed, ["solve", "reference"])
                notes = " ".join(result["notes"])
                # Other tests use the GPU at the same time.
                if "solve_vs_reference" in result["ratios"]:
                    self.assertGreater(result["ratios"]["solve_vs_reference"], 0)
                    self.assertRegex(notes, r"Step \d")
                else:
                    self.assertIn("No share is given, because", notes)


class FurtherAnswers(Case):
    """Each pass takes every case and four sanitizers, so these are tried before a release."""

    def test_right_answers_pass(self):
        self.expect_passes(ANSWERS.further("right"))


class Exercise(Case):
    def test_right_answers_pass(self):
        sources = {"plain": ANSWERS.plain()}
        if "LAST_STEP" in ANSWERS.listed:
            with tempfile.TemporaryDirectory() as folder:
                sources["last step"] = ANSWERS.last_step(folder)
        self.expect_passes(sources)

    def test_wrong_answers_fail_with_their_reason(self):
        wrong, unexplained = wrong_answers(), []
        results = grade(ANSWERS.name, {kind: source for kind, (source, _) in wrong.items()})
        for kind, (_, reason) in wrong.items():
            with self.subTest(kind):
                self.assertEqual(results[kind]["status"], "failed")
                self.assertRegex(results[kind]["reason"], "^(with |every result was right)")
                if not re.search(reason, results[kind]["reason"]):
                    print(f"{kind}: {results[kind]['reason']}")
                    unexplained.append(kind)
        UNEXPLAINED.write_text(json.dumps(unexplained), "utf-8")


class ExerciseAgain(unittest.TestCase):
    """Another process's kernel can overwrite the shared memory that the grader has filled, and so
    hide a cause. An answer that failed for another reason must give its own on an idle GPU."""

    def test_each_that_went_unexplained(self):
        for kind in json.loads(UNEXPLAINED.read_text("utf-8")):
            source, reason = wrong_answers()[kind]
            with self.subTest(kind):
                self.assertRegex(grade(ANSWERS.name, {kind: source})[kind]["reason"], reason)
