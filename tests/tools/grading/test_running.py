"""How a program's end becomes a verdict. Shell scripts stand in for the programs."""

import json
import tempfile
import time
import unittest
from pathlib import Path

from scratch import REPOSITORY

# isort: split
from catalogue.grading import advice, exercises, running, text
from catalogue.grading.verdict import Verdict
from catalogue.publishing.exercise_table import goals


def report(status):
    return (
        f"echo '{json.dumps({'status': status, 'reason': 'f at answer.cu:3'})}' | tee report.json\n"
    )


class Running(unittest.TestCase):
    def verdict(self, script, seconds=60):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        (self.folder / "answer").write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / "answer").chmod(0o755)
        return running.run(Path("class/mine.cu"), self.folder, 1, seconds)

    def test_the_report_and_the_exit_code_must_agree(self):
        for script, status in (
            (report("passed"), "passed"),
            (report("failed") + "exit 1", "failed"),
            (report("waived") + "exit 2", "waived"),
            (report("passed") + "exit 1", "failed"),
            (report("failed"), "failed"),
            (report("passed") + "kill -ABRT $$", "failed"),
            ("echo '{' > report.json", "failed"),
            ("""echo '{"status": "passed"}'; echo PASSED""", "failed"),
            ("exit 2", "failed"),
        ):
            with self.subTest(script):
                self.assertEqual(self.verdict(script).status, status)

    def test_only_what_the_file_printed_is_shown_and_its_own_name_is_used(self):
        verdict = self.verdict("printf 'mine\\377'\n" + report("failed") + "exit 1")
        self.assertEqual((verdict.output, verdict.reason), (["mine\ufffd"], "f at mine.cu:3"))

    def test_a_crash_names_its_case(self):
        verdict = self.verdict("printf '7 with count = 3' > progress; kill -SEGV $$")
        self.assertRegex(verdict.reason, "^with count = 3: it crashed .*device memory")

    def test_a_program_that_floods_its_output_is_ended_with_its_children(self):
        verdict = self.verdict("sleep 100 & echo $! > child; yes", seconds=2)
        self.assertIn("still running after 2 s", verdict.reason)
        self.assertEqual(verdict.output, [*["y"] * 30, "(and more)"])
        state = Path("/proc", (self.folder / "child").read_text().strip(), "stat")
        time.sleep(0.2)
        self.assertTrue(not state.exists() or " Z " in state.read_text())

    def test_the_limit_is_for_one_call(self):
        steps = "for i in 1 2 3 4 5 6 7 8; do echo $i > progress; sleep 0.5; done\n"
        self.assertEqual(self.verdict(steps + report("passed"), seconds=3).status, "passed")


class Wording(unittest.TestCase):
    def test_the_next_step_is_the_first_that_promises_clearly_more(self):
        exercise = exercises.find("transpose")
        naive, tiled, *_, last = goals(REPOSITORY, exercise)
        for share, words in (
            (naive.share / 2, naive.step),
            (naive.share * 0.95, tiled.step),
            (last.share, "No step is left"),
        ):
            self.assertIn(words, advice.next_step(REPOSITORY, exercise, share))

    def test_the_table_has_a_row_for_each_file_and_ends_with_the_worst_verdict(self):
        result = {
            "measurements": [{"name": "solve", "median": 1500}],
            "ratios": {"solve_vs_reference": 0.5},
        }
        verdicts = [("a.cu", Verdict("passed", "", result)), ("b\nPASSED", Verdict("waived", ""))]
        self.assertEqual(
            text.table(verdicts)[1:],
            [
                "a.cu      PASSED    1.50 ms     0.500",
                "b PASSED  WAIVED",
                "",
                "WAIVED: 1 of 2 files",
            ],
        )
