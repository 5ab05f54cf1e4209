"""The command line of --bug, and the border between the buggy code and the mended."""

import re
import unittest

import bugs
from bugs import BUGS, SOURCE
from running import FOLDER, PROGRAM, WAIVED, execute, help_text

# isort: split
from catalogue.authoring.lessons import LINE
from catalogue.authoring.source_scan import blank_out

USAGE = 64


def without_a_gpu(*arguments):
    return execute([PROGRAM, *arguments], {"CUDA_VISIBLE_DEVICES": ""})


class CommandLine(unittest.TestCase):
    def test_the_help_and_the_refusal_of_an_unknown_name_list_the_bugs(self):
        self.assertIn(", ".join(BUGS), help_text())
        for name in ("nonsense", "Race", "doubled", "race,late"):
            done = without_a_gpu(f"--bug={name}")
            self.assertEqual(done.code, USAGE)
            self.assertIn(f"{', '.join(BUGS)}, not '{name}'", done.output)

    def test_each_bug_is_accepted_and_has_a_command_in_the_readme(self):
        for bug in BUGS:
            self.assertEqual(without_a_gpu(f"--bug={bug}").code, WAIVED)
            self.assertIn(f"findingBugs --bug={bug}", (FOLDER / "README.md").read_text("utf-8"))

    def test_options_that_a_bug_would_ignore_are_refused(self):
        for option in ("--form=doubled", "--repeats=2", "--benchmark", "--at-least=copy:1"):
            done = without_a_gpu("--bug=race", option)
            self.assertEqual(done.code, USAGE)
            self.assertIn(f"cannot go with {option.partition('=')[0]}", done.output)


class Lesson(unittest.TestCase):
    def test_the_reports_in_the_readme_name_the_present_lines(self):
        shown = re.findall(r"findingBugs\.cu:(\d+)", (FOLDER / "README.md").read_text("utf-8"))
        lines = [bugs.PAST_THE_END, bugs.RACING_WRITE, bugs.RACING_READ, bugs.UNINITIALIZED_READ]
        lines += [bugs.LATER_CALL, bugs.CHECK_OF_THE_LAUNCH, bugs.NULL_READ]
        self.assertEqual(list(map(int, shown)), lines)

    def test_every_function_that_has_or_calls_a_bug_says_so_in_its_name(self):
        lesson = SOURCE.read_text("utf-8").partition(LINE)[0]
        functions = re.findall(r"(?ms)^(?:__global__ )?void (\w+)(\(.*?)^}", lesson)
        self.assertGreater(len(functions), 2 * len(BUGS))
        for name, body in functions:
            is_wrong = "// BUG" in body or "buggy" in blank_out(body)
            self.assertEqual(name.startswith("buggy"), is_wrong, name)
