"""What the scripts in the samples' pytorch/ folders share, as far as it needs no PyTorch."""

import json
import sys

from scratch import REPOSITORY, ScratchTest, snapshot

LESSON = "int one() { return 1; }\n\n// ---- Checking and timing ----\nint main() {}\n"
SCRIPT = """
import sys
from pathlib import Path

def main(bench):
    {body}

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[4] / "tools"))
from catalogue.pytorch.script import Size, run
sys.exit(run(__file__, "A test", Size("Things", 3, 4), main))
"""
# With this in its place, only bench.py is left untested. gpu.<sample>.pytorch runs that.
BENCH = """
from ..results.writer import Device
from . import building

class Bench:
    def __init__(self, entry, options, report, folder):
        self.report, self.build = report, building.prepare(entry, 90, folder)
        report.device = Device(0, "Card", "9.0", 1, 1, "13.0", "13.0")
"""
TIMING = (
    "bench.report.check('ours', 5, 5); "
    "bench.report.add_measurement('Both', 'ours', 'a kernel', [3, 1, 2], 8000, 0, 'step', 4); "
    "bench.report.add_measurement('Both', 'eager', 'PyTorch', [6], 8000, 0, 'library', None); "
    "bench.report.leave_out('cudnn', 'a newer GPU'); "
    "bench.report.ratio('ours_vs_eager', 'ours', 'eager')"
)


class Script(ScratchTest):
    def setUp(self):
        super().setUp()
        self.environment.pop("CUDA_SAMPLES_STRICT", None)
        self.environment["PYTHONPATH"] = str(self.root / "site")

    def script(self, body="pass", xml=""):
        folder = self.add_sample("tiny", xml, LESSON)
        self.write(folder / "pytorch/binding.cu", '#include "tiny.cuh"\n')
        return self.write(folder / "pytorch/run.py", SCRIPT.format(body=body))

    def python(self, *words, status=0):
        return self.command(sys.executable, "-S", *words, status=status)  # No installed packages.

    def pretend_there_is_a_gpu(self):
        self.write("site/torch.py", "")
        self.write("tools/catalogue/pytorch/bench.py", BENCH)

    def test_every_script_is_waived_without_pytorch(self):
        for script in [self.script(), *REPOSITORY.glob("*/*/*/pytorch/run.py")]:
            with self.subTest(script):
                self.assertEqual(
                    self.python(script, status=2), "WAIVED: PyTorch is not installed\n"
                )
                result = json.loads(self.python(script, "--json", "--strict", status=1))
                self.assertEqual(result["sample"], f"{script.parents[1].name}_pytorch")
                self.assertEqual(result["status"], "failed")

    def test_options(self):
        script = self.script()
        self.assertIn("Things: 3, or 4 with --benchmark", self.python(script, "--help"))
        for mistake in ("--bench", "--size=0", "--repeats=1001", "--device=-1", "--seed=x"):
            self.python(script, mistake, status=64)
        for value, status in (("1", 1), ("Off", 2)):
            self.environment["CUDA_SAMPLES_STRICT"] = value
            self.python(script, status=status)

    def test_the_binding_gets_the_lesson_and_its_flags_and_nothing_is_left(self):
        self.pretend_there_is_a_gpu()
        self.environment["TMPDIR"] = str(self.scratch)
        xml = "<sm-arch>sm90a</sm-arch><cflags><flag>-DONE=1 -lineinfo</flag></cflags>"
        body = "print(Path(bench.build.folder, 'tiny.cuh').read_text(), *bench.build.nvcc_flags)"
        script = self.script(body, xml)
        before = snapshot(self.scratch)
        output = self.python(script, status=1)
        self.assertIn("int one()", output)
        self.assertNotIn("int main()", output)
        self.assertIn("-gencode=arch=compute_90a,code=sm_90a -lineinfo -DONE=1", output)
        self.assertTrue(output.endswith("FAILED: no check ran\n"), output)
        self.assertEqual(snapshot(self.scratch), before)

    def test_report_reads_the_result(self):
        self.pretend_there_is_a_gpu()
        script = self.script(TIMING)
        self.assertRegex(self.python(script), r"ours +a kernel +2.0 us 100% +4 GB/s\n")
        self.write("results/tiny_pytorch.json", self.python(script, "--benchmark", "--json"))
        self.assertRegex(
            self.tool("report", self.root / "results"),
            r"(?s)\| 4 \| `ours`.*library: PyTorch.*`cudnn` \| a newer GPU.*_vs_eager` \| 3\.00",
        )

    def test_a_failed_check_shows_no_figures(self):
        self.pretend_there_is_a_gpu()
        script = self.script(TIMING + "; bench.report.check('eager', 4, 5)")
        result = json.loads(self.python(script, "--json", status=1))
        self.assertEqual(result["reason"], "eager: 1 of 5 elements are wrong")
        self.assertEqual((result["measurements"], result["ratios"]), ([], {}))

    def test_the_folder_is_not_built_or_exported(self):
        self.script()
        self.tool("check", "--fix")
        self.tool("export", "tiny", "out")
        self.assertFalse((self.scratch / "out/pytorch").exists())
        self.assertNotIn("binding", (self.scratch / "out/CMakeLists.txt").read_text())
