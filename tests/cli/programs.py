"""Runs the real samples with every GPU hidden, so that they behave alike on any machine."""

import functools
import os
import re
import subprocess
import tempfile
from pathlib import Path

FAILED, WAIVED, USAGE = 1, 2, 64


class Program:
    def __init__(self, path):
        self.path = Path(path)
        self.name = self.path.name

    def run(self, *arguments, strict=None):
        """`strict` is the value of CUDA_SAMPLES_STRICT, which is otherwise unset."""
        environment = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "CUDA_SAMPLES_STRICT": strict}
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                [self.path, *arguments],
                cwd=folder,
                env={name: value for name, value in environment.items() if value is not None},
                capture_output=True,
                encoding="utf-8",
                timeout=60,
            )
            assert not os.listdir(folder), f"{self.name} left files behind"
        return done

    @functools.cache  # noqa: B019 (The programs last as long as the tests do.)
    def options(self):
        """Each option in --help: its name, its placeholder if any, and its description."""
        entries = re.findall(r"(?m)^  --([\w-]+)(?:=(\w+))?(.*(?:\n   .*)*)", self.run("-h").stdout)
        assert entries, f"the help of {self.name} lists no option"
        return [(name, placeholder, " ".join(text.split())) for name, placeholder, text in entries]


PROGRAMS = [Program(path) for path in os.environ["CUDA_SAMPLES_PROGRAMS"].split(":")]


def for_each_program(test):
    @functools.wraps(test)
    def run_all(self):
        for program in PROGRAMS:
            with self.subTest(program.name):
                test(self, program)

    return run_all
