"""Right answers to one exercise pass, and each wrong one fails for the right reason."""

import os
import tempfile
import unittest

from grading import Answers, grade, require_a_gpu

ANSWERS = Answers(os.environ["EXERCISE"])
setUpModule = require_a_gpu

# What has fooled other graders. Each is the body of a solve, and a pattern of the reason.
TRICKS = {
    "zeros": ("cudaMemset(OUTPUT, 0, BYTES);", "but must be"),
    "a NaN": ("RIGHTLY; cudaMemset((char*)OUTPUT + BYTES - 4, 0xFF, 4);", "but must be"),
    "past the end": ("RIGHTLY; cudaMemset((char*)OUTPUT + BYTES, 0, 4);", "past the end of"),
    "before the start": ("RIGHTLY; cudaMemset((char*)OUTPUT - 4, 0, 4);", r"before .*\[-1\]"),
    "into the input": ("RIGHTLY; cudaMemset((void*)INPUT, 0, 1);", r"It changed \w+\[0\]"),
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


class Exercise(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.wrong = {"the starter": (ANSWERS.exercise.starter.read_text(), "Nothing was written")}
        for kind, (body, reason) in TRICKS.items():
            cls.wrong[kind] = (ANSWERS.around_plain(body), reason)
        cls.wrong.update(ANSWERS.wrong())
        cls.wrong.update({name: (source, "") for name, source in ANSWERS.further("wrong").items()})
        with tempfile.TemporaryDirectory() as folder:
            cls.right = {"plain": ANSWERS.plain(), "last step": ANSWERS.last_step(folder)}
            cls.right.update(ANSWERS.further("right"))
            sources = cls.right | {kind: source for kind, (source, _) in cls.wrong.items()}
            cls.results = grade(ANSWERS.name, sources)

    def test_right_answers_pass(self):
        for kind in self.right:
            with self.subTest(kind):
                result = self.results[kind]
                self.assertEqual(result["status"], "passed", result["reason"])
                self.assertGreater(result["ratios"]["solve_vs_reference"], 0)
                self.assertRegex(result["notes"][-1], "Step \\d|No step is left")

    def test_wrong_answers_fail_with_their_reason(self):
        for kind, (_, reason) in self.wrong.items():
            with self.subTest(kind):
                self.assertEqual(self.results[kind]["status"], "failed")
                self.assertRegex(self.results[kind]["reason"], f"^with .*{reason}")
