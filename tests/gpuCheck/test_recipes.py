"""The recipes in the manual, as far as they can be checked without Docker or a cluster."""

import re
from pathlib import Path

from stand_ins import CheckTest

PAGE = (Path(__file__).resolve().parents[2] / "docs/smoke-testing.md").read_text("utf-8")


def first_block(language):
    return re.search(f"(?s)```{language}\n(.*?)```", PAGE)[1]


class Recipes(CheckTest):
    def test_the_job_allows_no_waiver_and_outlasts_hung_gpus(self):
        job = first_block("yaml")
        arguments = re.search(r"args: \[(.*)\]", job)[1].replace('"', "").split(", ")
        arguments = [word.replace("bandwidthTest", "beta") for word in arguments]
        arguments.remove("--json")
        self.machine(gpus=8)
        options = self.check(*arguments, code=0)["options"]
        self.assertTrue(options["strict"])
        hangs = 2 + len(options["at_least"]) * options["expect_gpus"]
        deadline = int(re.search(r"activeDeadlineSeconds: (\d+)", job)[1])
        self.assertLess(hangs * options["timeout"], 0.75 * deadline)
