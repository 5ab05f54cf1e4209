"""The exported lesson, built with the command that `export` prints. Its example passes, and each
call in the sample's calls.cu is right, or is refused clearly. application.cpp joins the two."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from compiling import nvcc
from running import ALL_QUEUES, ENTRY, FOLDER, PASSED, ROOT, WAIVED, Cases, device, execute

# isort: split
from catalogue.authoring.export_lesson import EXAMPLE
from catalogue.metadata.nvcc import ptx

CALLS = ROOT / "tests" / "samples" / ENTRY.name / "calls.cu"
setUpModule = device


def build(folder):
    export = [sys.executable, "-B", ROOT / "tools/samples.py", "export", ENTRY.name, folder]
    *_, command, run = subprocess.check_output([*export, "--lesson"], encoding="utf-8").splitlines()
    words = shlex.split(command)[1:]
    if CALLS.exists():
        with Path(folder, "main.cu").open("a", encoding="utf-8") as main:
            main.write(f'\n#include "{CALLS}"\n')
        words += ["-I.", "-I", ROOT / "tests/gpu", ROOT / "tests/gpu/application.cpp"]
        words += ["-Xlinker=--wrap=main", *([ptx(90)] if ENTRY.support.sm90a else [])]
    nvcc(*words, folder=folder)
    return Path(folder, run.strip())


def call(program, parts, environment):
    """Some calls use several streams, and some ask whether there is room for very large arrays."""
    is_large = CALLS.exists() and "cudaMemGetInfo" in CALLS.read_text("utf-8")
    return execute(
        [program, *parts], ALL_QUEUES | environment, room="large" if is_large else "plain"
    )


class Application(Cases):
    def test_the_example_and_each_call(self):
        strict = {"CUDA_SAMPLES_STRICT": os.environ.get("CUDA_SAMPLES_STRICT", "")}
        with tempfile.TemporaryDirectory() as folder:
            program = build(folder)
            done = call(program, ["example", "calls"] if CALLS.exists() else [], strict)
            self.assertIn(done.code, (PASSED, WAIVED), done.output)
            if (FOLDER / EXAMPLE).exists():
                self.assertRegex(done.output, r"(?m)^(PASSED|WAIVED)")
            if not CALLS.exists():
                return
            if done.code == WAIVED:  # The example may need more of the GPU than the calls do.
                done = call(program, ["calls"], {})
            self.assert_all_pass(done)
            if ENTRY.support.sm90a and device()["compute_capability"] == "9.0":
                # The PTX stands for a build without sm_90a, in which some steps must refuse.
                self.assert_all_pass(call(program, ["calls"], {"CUDA_FORCE_PTX_JIT": "1"}))

    def assert_all_pass(self, done):
        self.assertEqual(done.code, PASSED, done.output)
        self.assertRegex(done.output, r"(?m)^0 of \d+ calls failed$")
