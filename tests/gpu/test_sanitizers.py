"""Every sample under each of compute-sanitizer's tools."""

import os
import shutil
from pathlib import Path

from running import GRAPH, IPC, SAMPLES, Cases, device, execute, program, small

setUpModule = device

TOOLS = {"memcheck": ["--leak-check=full"], "racecheck": [], "synccheck": [], "initcheck": []}
# memcheck loses track of a graph's allocation that reuses an address. See docs/testing.md.
EXCLUDED = {(GRAPH, "memcheck"): ["--kernel-name-exclude", "kns=addStage"]}


class Sanitizers(Cases):
    def test_each_tool_is_clean(self):
        folders = [str(Path(os.environ["CUDACXX"]).parent), os.environ["PATH"]]
        sanitizer = shutil.which("compute-sanitizer", path=os.pathsep.join(folders))
        self.assertTrue(sanitizer, "compute-sanitizer is not beside nvcc or on PATH")

        def check(sample, tool):
            command = [sanitizer, f"--tool={tool}", *TOOLS[tool], "--error-exitcode=99"]
            command += ["--target-processes=all", "--print-limit=3"]
            command += [*EXCLUDED.get((sample, tool), []), program(sample), *small(sample)]
            done = execute(command + (["--deadline=150"] if sample == IPC else []))
            assert done.code == 0 and "\nPASSED" in done.output, done.output
            assert "SUMMARY: 0 " in done.output.splitlines()[-1], done.output

        self.check_each(check, [(sample, tool) for sample in SAMPLES for tool in TOOLS])
