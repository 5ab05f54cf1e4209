"""The page on the command line says what --size counts in each sample with a published result."""

import re
import unittest

from pages import ROOT, SAMPLES


class Options(unittest.TestCase):
    def test_each_sample_has_a_row(self):
        page = (ROOT / "docs/command-line.md").read_text("utf-8")
        table = page.split("| Sample | `--size` counts |")[1].split("\n\n")[0]
        listed = {
            name for cell in re.findall(r"(?m)^\| (.+?) \|", table) for name in cell.split(", ")
        }
        published = {name for name in SAMPLES if (ROOT / f"docs/results/{name}.json").exists()}
        self.assertEqual(published - listed, {"deviceQuery"})  # It has no size.
