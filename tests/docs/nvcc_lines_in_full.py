"""Where there is a GPU: one README's nvcc line as it stands, and one for each other set of flags
and libraries, with the build's Common. nvcc_line_on_objects.py holds every line to the build."""

import os
import shlex
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

from nvcc_lines import line_of, shell, top_folder
from pages import ROOT, SAMPLES

sys.path.insert(0, str(ROOT / "tools"))
from catalogue.metadata.entry import read_entry  # noqa: E402
from catalogue.metadata.testing import read_testing  # noqa: E402

PASSED, WAIVED = 0, 2


def smallest_of_each_kind():
    """A sample that lists sm90a is a kind of its own, because `native` gives it less than CMake."""
    entries = [read_entry(SAMPLES[n] / "info.xml") for n in os.environ["CUDA_SAMPLES"].split(":")]
    entries.sort(key=lambda entry: sum(file.stat().st_size for file in entry.folder.glob("*.cu")))
    kinds = {}
    for entry in entries:
        options = (word for word in line_of(entry.name).split() if word.startswith("-"))
        kinds.setdefault((entry.support.sm90a, *options), entry)
    return list(kinds.values())


def build_and_run(entry, line):
    """Other tests use the GPU meanwhile, so the run is short and takes no managed memory."""
    is_managed = "cudaMallocManaged" in entry.calls
    arguments = ["--help"] if is_managed else read_testing(entry).quick
    with top_folder() as folder:
        shell(line, folder)
        # Under CUDA_SAMPLES_STRICT, the sample itself makes a waiver a failure.
        run = shlex.join(["timeout", "200", f"./{entry.name}", *arguments])
        output = shell(run, folder, (PASSED, WAIVED))
    return output, f"Usage: {entry.name} " if is_managed else r"(?m)^(PASSED|WAIVED): .*\n\Z"


class NvccLines(unittest.TestCase):
    def test_each_kind(self):
        if subprocess.run([os.environ["DEVICE_QUERY"]], capture_output=True).returncode == WAIVED:
            self.skipTest("there is no GPU")
        entries = smallest_of_each_kind()
        first, *others = (line_of(entry.name) for entry in entries)
        lines = [
            first,
            *(line.replace("Common/*.cpp", '"$CUDA_SAMPLES_COMMON"') for line in others),
        ]
        with ThreadPoolExecutor(4) as pool:
            runs = [pool.submit(build_and_run, *case) for case in zip(entries, lines)]
        for entry, run in zip(entries, runs):
            with self.subTest(entry.name):
                self.assertRegex(*run.result())
