"""Every sample under each of compute-sanitizer's tools."""

import os
import shutil
from pathlib import Path

from running import BARRIER, GRAPH, IPC, SAMPLES, Cases, device, execute, program, small

setUpModule = device

TOOLS = {"memcheck": ["--leak-check=full"], "racecheck": [], "synccheck": [], "initcheck": []}
# The barrier's size fills its cache and makes its one-slot ring reuse the slot, even on an H100.
OPTIONS = {BARRIER: ["--size=2974087"], IPC: ["--deadline=150"]}


def expect_only_the_unseen_auto_free(output):
    """memcheck does not see a relaunch free the last launch's allocation, and calls it a leak."""
    assert "LEAK SUMMARY: 20012 bytes leaked in 1 allocations" in output, output
    assert output.endswith("ERROR SUMMARY: 1 error\n"), output
    assert "Held after that and a trim: 0 bytes" in output, output  # CUDA itself finds none.


class Sanitizers(Cases):
    def test_each_tool_is_clean(self):
        folders = [str(Path(os.environ["CUDACXX"]).parent), os.environ["PATH"]]
        sanitizer = shutil.which("compute-sanitizer", path=os.pathsep.join(folders))
        self.assertTrue(sanitizer, "compute-sanitizer is not beside nvcc or on PATH")

        def check(sample, tool):
            command = [sanitizer, f"--tool={tool}", *TOOLS[tool], "--error-exitcode=99"]
            command += ["--target-processes=all", "--print-limit=3"]
            command += [program(sample), *small(sample)]
            done = execute(command + OPTIONS.get(sample, []))
            assert "\nPASSED" in done.output, done.output
            if (sample, tool) == (GRAPH, "memcheck") and done.code != 0:
                expect_only_the_unseen_auto_free(done.output)
            else:
                assert done.code == 0 and "SUMMARY: 0 " in done.output.splitlines()[-1], done.output

        self.check_each(check, [(sample, tool) for sample in SAMPLES for tool in TOOLS])
