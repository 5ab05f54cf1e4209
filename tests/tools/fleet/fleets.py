"""Made-up fleets, and a way to run `compare` on them."""

import json
import subprocess
import sys

from reporting import DEVICE, REPOSITORY, ReportTest, measurement, result

EARLIER, NOW = "2030-01-01T00:00:00Z", "2030-02-01T00:00:00Z"


def timed(median=100, name="fast", **changes):
    return measurement(name, median, **{"minimum": median - 1, "maximum": median + 1, **changes})


def run(gpu, *timings, sample="alpha", status="passed", reason="", **changes):
    own = result(sample, measurements=list(timings), **changes) if status == "passed" else None
    return {"sample": sample, "gpu": gpu, "status": status, "reason": reason, "result": own}


def gpu(host, index):
    place = {"uuid": f"GPU-{host}-{index}", "pci_address": f"0000:0{index}:00.0"}
    return {"index": index, "name": DEVICE["name"], **place}


def report(host, *medians, runs=(), **changes):
    """A card for each median, and for each further index in `runs`."""
    runs = [*(run(i, timed(median)) for i, median in enumerate(medians)), *runs]
    return {
        "schema": 1,
        "program": "gpuCheck",
        "sample": "gpuCheck",
        "status": "passed",
        "reason": "",
        "time": NOW,
        "host": {"name": host, "cpu": None},
        "gpus": [gpu(host, i) for i in sorted({each["gpu"] for each in runs})],
        "runs": runs,
        **changes,
    }


def single(host, time):
    """One sample's own result, from the host's first card."""
    place = {"host": {"name": host, "cpu": None}, "device": {**DEVICE, **gpu(host, 0)}}
    return result("alpha", measurements=[timed()], time=time, **place)


class CompareTest(ReportTest):
    def save(self, folder="results", **files):
        (self.scratch / folder).mkdir(exist_ok=True)
        for name, content in files.items():
            (self.scratch / folder / f"{name}.json").write_text(json.dumps(content))

    def compare(self, *arguments, status, reports="results", **more):
        command = [sys.executable, "-Xutf8", REPOSITORY / "tools/samples.py", "compare", reports]
        done = subprocess.run(
            [*command, *arguments], cwd=self.scratch, capture_output=True, encoding="utf-8", **more
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        if status == 2:
            return done.stderr
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout.splitlines()[-1], "^FAILED: " if status else "^PASSED: ")
        return done.stdout
