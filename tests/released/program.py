"""program.cu behaves as the docs that it follows say."""

import json
import os
import subprocess
import unittest

from promises import run

PROGRAM = os.environ["RELEASED_PROGRAM"]


class WithoutGpu(unittest.TestCase):
    def test_its_options_the_host_helpers_and_a_waiver(self):
        done = run(PROGRAM, "--host", "--size=10", "-number=7", "--file", "a.txt", "--word=b")
        self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
        self.assertRegex(
            done.stdout,
            r"\A7 a.txt b 2\n14 10 30 cudaErrorInvalidValue.*\nThe worker says 42\nWAIVED: .*\n\Z",
        )


class OnGpu(unittest.TestCase):
    def test_each_way_to_check_and_time(self):
        command = [PROGRAM, "--repeats=3", "--json"]
        done = subprocess.run(command, stdout=subprocess.PIPE, timeout=120)
        result = json.loads(done.stdout)
        if result["status"] == "waived":
            self.skipTest("there is no GPU")
        self.assertEqual((done.returncode, result["status"]), (0, "passed"), result["reason"])

        rows = {row["name"]: row for row in result["measurements"]}
        names = "naive tuned in_place first_small second_small ours_large cub_large copy_large"
        self.assertEqual(list(rows), names.split())
        self.assertEqual((rows["naive"]["rate_unit"], rows["naive"]["repeats"]), ("GB/s", 3))
        in_place = rows["in_place"]
        self.assertEqual((in_place["rate_unit"], in_place["clock"]), ("GFLOP/s", "host"))
        checked = {check["name"] for check in result["checks"]}
        self.assertLessEqual({"reference", "checked", "ours_exact", *rows}, checked)
        for name, ours, theirs in (
            ("tuned_vs_naive", "tuned", "naive"),
            ("naive_vs_tuned", "naive", "tuned"),
            ("second_vs_first_small", "second_small", "first_small"),
            ("first_vs_second_small", "first_small", "second_small"),
            ("ours_vs_cub_large", "ours_large", "cub_large"),
            ("ours_vs_copy_large", "ours_large", "copy_large"),
        ):
            speed = rows[theirs]["median"] / rows[ours]["median"]
            self.assertAlmostEqual(result["ratios"][name] / speed, 1, msg=name)
