"""The output in each sample's README has the forms and ratios of its published result."""

import json
import re
import unittest

from pages import ROOT, SAMPLES, blocks

ROW = re.compile(r"(?m)^(?: +|\d+\. )(\w+) .*\d (?:us|ms|s) +\d+% ")
RATIO = re.compile(r"\w+_vs_\w+")


class SampleOutput(unittest.TestCase):
    def check(self, output, result):
        self.assertIn("\nPASSED: ", output)
        self.assertLessEqual(set(RATIO.findall(output)), set(result["ratios"]))
        forms = result["measurements"]
        shown = ROW.findall(output)
        if forms and not shown:  # A plain run that times nothing names a form by its label.
            self.assertIn(forms[0]["label"], output)
        # The benchmark may have more sections than a plain run, but a section is shown whole.
        sections = {form["section"] for form in forms if form["name"] in shown}
        self.assertEqual(shown, [form["name"] for form in forms if form["section"] in sections])

    def test_each(self):
        results = {name: ROOT / f"docs/results/{name}.json" for name in sorted(SAMPLES)}
        published = {name: file for name, file in results.items() if file.exists()}
        self.assertTrue(published)
        for name, file in published.items():
            with self.subTest(name):
                outputs = blocks(SAMPLES[name] / "README.md", "console")
                self.assertTrue(outputs, "the README shows no output")
                self.check(outputs[0], json.loads(file.read_text("utf-8")))

    def test_eighty_columns_hold_it(self):
        # deviceQuery's lines, and one of matrixMul's, are fixed by the scripts that read them.
        for name in sorted(set(SAMPLES) - {"deviceQuery"}):
            for output in blocks(SAMPLES[name] / "README.md", "console"):
                with self.subTest(name):
                    lines = [line for line in output.splitlines() if "Performance= " not in line]
                    self.assertEqual([line for line in lines if len(line) > 80], [])
