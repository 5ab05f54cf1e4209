"""Made-up results, and a way to run `report` on them. No number here is a measurement."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "tools"))

DEVICE = {
    "index": 0,
    "name": "Imaginary GPU",
    "compute_capability": "8.6",
    "multiprocessors": 7,
    "memory_bytes": 3 * 2**30,
    "driver_cuda": "12.4",
    "toolkit": "12.2",
}


def measurement(name="fast", median=100, **changes):
    times = {"median": median, "minimum": median / 2, "maximum": median * 2}
    fields = {"label": f"the {name} way", "section": "Add", "clock": "gpu", "unit": "us"}
    facts = {"role": "alternative", "step": None, "uses_gpu": True}
    return {"name": name, **fields, **facts, **times, "bytes": 5_000_000, **changes}


def result(sample="alpha", **changes):
    return {
        "schema": 1,
        "sample": sample,
        "status": "passed",
        "reason": "1 check matched the reference",
        "device": dict(DEVICE),
        "options": {"size": 1000, "seed": 1, "repeats": 21, "benchmark": True, "own": {}},
        "checks": [{"name": "fast", "elements": 1000, "matched": 1000, "passed": True}],
        "measurements": [measurement()],
        "ratios": {},
        "observations": {},
        "notes": [],
        "left_out": [],
        **changes,
    }


def in_old_style(new):
    """As version 0.3 and older wrote a result."""
    old = json.loads(json.dumps(new))
    del old["left_out"], old["options"]["own"]
    for run in old["measurements"]:
        del run["role"], run["step"], run["uses_gpu"]
    return old


class ReportTest(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory(prefix="cuda samples ")
        self.addCleanup(temporary.cleanup)
        self.scratch = Path(temporary.name)
        self.results = self.scratch / "results"
        self.results.mkdir()

    def add(self, *results):
        for each in results:
            (self.results / f"{each['sample']}.json").write_text(json.dumps(each))

    def run_report(self, *options, status=0, python_options=()):
        tool = REPOSITORY / "tools/samples.py"
        command = [sys.executable, *python_options, tool, "report", "results", *options]
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, encoding="utf-8")
        self.assertNotIn("Traceback", done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def page(self, *options):
        return self.run_report(*options).stdout

    def error(self, *options, python_options=()):
        """The message of a run that must fail, and change no file."""
        before = self.files()
        done = self.run_report(*options, status=1, python_options=python_options)
        self.assertEqual((done.stdout, self.files()), ("", before))
        return done.stderr

    def files(self):
        return {path: path.read_bytes() for path in self.scratch.rglob("*") if path.is_file()}
