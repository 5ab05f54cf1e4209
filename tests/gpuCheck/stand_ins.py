"""A bin/ folder that holds the tests' gpuCheck, and shell scripts in place of the samples."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

LONG = "aNameOfTwentySixCharacters"  # A utility, as bandwidthTest is. gamma was not built.
SAMPLES = ["alpha", "beta", LONG]
PATIENCE = 120  # Seconds. Only a test that is failing waits so long.

# Each stand-in notes how it was called. $gpu is the last digit of a made-up UUID, so its index.
PRELUDE = r"""#!/bin/sh
name=${0##*/} file=/dev/null checks='{"name": "sum", "passed": true}' left_out=
gpu=${CUDA_VISIBLE_DEVICES#"${CUDA_VISIBLE_DEVICES%?}"}
device='{"uuid": "GPU-00000000-0000-0000-0000-00000000000'$gpu'"}'
for word; do case $word in --json-file=*) file=${word#*=} ;; esac; done
echo "$name $CUDA_VISIBLE_DEVICES $*" >> calls
result() {
  printf '{"schema": 1, "sample": "%s", "status": "%s", "device": %s, ' \
    "$name" "$1" "$device" > "$file"
  printf '"checks": [%s], "left_out": [%s]}\n' "$checks" "$left_out" >> "$file"
}
pass() { result passed; echo 'PASSED: all is well'; exit 0; }
fail() { result failed; echo "FAILED: $1"; exit 1; }
waive() { result waived; echo "WAIVED: $1"; exit 2; }
hang() { echo $$ >> processes; exec sleep 600; }
"""


def uuid(index):
    return f"GPU-00000000-0000-0000-0000-{index:012x}"


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


class CheckTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="gpu check ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        self.program = shutil.copy(os.environ["GPU_CHECK"], self.bin / "gpuCheck")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("CUDA_")}
        for sample in SAMPLES:
            self.stand_in(sample, "")

    def stand_in(self, sample, script):
        """The sample runs `script`, and passes if that returns."""
        (self.bin / sample).write_text(f"{PRELUDE}{script}\npass\n", encoding="utf-8")
        (self.bin / sample).chmod(0o755)

    def machine(self, **settings):
        self.environment.update({f"MADE_UP_{k.upper()}": str(v) for k, v in settings.items()})

    def start(self, *arguments, **more):
        more = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **more}
        command = [self.program, *arguments]
        process = subprocess.Popen(command, cwd=self.folder, env=self.environment, **more)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def call(self, *arguments, code, **more):
        """Runs gpuCheck and returns its standard output and standard error."""
        process = self.start(*arguments, **more)
        text, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, code, errors)
        return text, errors

    def check(self, *arguments, code, **more):
        """Runs gpuCheck and returns its report. What it printed is left in self.text."""
        process = self.start("--json-file=report.json", *arguments, **more)
        self.text, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, errors), (code, ""), self.text)
        report = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))
        self.assertEqual(report["status"], "failed" if code else "passed")
        lines = self.text.splitlines()
        self.assertRegex(lines[-1], "^FAILED: ." if code else "^PASSED: .")
        self.assertLessEqual(max(map(len, lines if code else lines[:-1])), 80, self.text)
        return report

    def assert_only_failure(self, report, sample, gpu, pattern):
        failed = [run for run in report["runs"] if run["status"] != "passed"]
        cells = [(run["sample"], run["gpu"], run["status"]) for run in failed]
        self.assertEqual(cells, [(sample, gpu, "failed")])
        self.assertRegex(failed[0]["reason"], pattern)
        return failed[0]

    def lines_of(self, name):
        file = self.folder / name
        return file.read_text().splitlines() if file.exists() else []

    def wait_until(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), end, "it never happened")
            time.sleep(0.02)
