"""The notebook's cells, run in order from its own folder. They are plain Python, with no magics."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

from grading import ROOT, require_a_gpu

NOTEBOOK = ROOT / "docs/course.ipynb"
CELLS = [cell for cell in json.loads(NOTEBOOK.read_bytes())["cells"] if cell["cell_type"] == "code"]
CODE = "\n".join("".join(cell["source"]) for cell in CELLS)
if not find_spec("matplotlib"):  # Colab and Kaggle have it. Only the picture needs it.
    CODE = CODE.replace("if picture.exists():", "if False:")


def verdicts(code, **variables):
    environment = {**os.environ, "MPLBACKEND": "agg", "CUDA_SAMPLES_STRICT": "", **variables}
    output = subprocess.check_output(
        [sys.executable, "-c", code], cwd=NOTEBOOK.parent, env=environment, text=True
    )
    return [line for line in output.splitlines() if line.startswith(("PASSED", "FAILED", "WAIVED"))]


class WithoutAGpu(unittest.TestCase):
    def test_it_stores_no_output(self):
        self.assertEqual([cell for cell in CELLS if cell["outputs"] or cell["execution_count"]], [])

    def test_it_unpacks_an_uploaded_archive_and_builds_elsewhere(self):
        first = "".join(CELLS[0]["source"]).replace('SOURCE = ""', 'SOURCE = "upload.zip"')
        command = [sys.executable, "-c", f"{first}\nprint(root, build, sep='\\n')"]
        environment = {**os.environ, "CUDA_SAMPLES_GRADE_BUILD": ""}
        with tempfile.TemporaryDirectory() as drive:
            shutil.make_archive(f"{drive}/upload", "zip", ROOT.parent, f"{ROOT.name}/tools")
            output = subprocess.check_output(command, cwd=drive, env=environment, text=True)
            root, build = map(Path, output.splitlines())
            self.assertTrue(root.is_relative_to(drive) and (root / "tools/samples.py").exists())
            self.assertFalse(build.is_relative_to(drive) or build.exists())

    def test_everything_builds_and_is_waived(self):
        found = verdicts(CODE, CUDA_VISIBLE_DEVICES="")
        self.assertEqual([line[:6] for line in found], ["WAIVED"] * 5)


class OnAGpu(unittest.TestCase):
    def test_the_lessons_pass_and_so_does_the_kernel_once_it_is_mended(self):
        require_a_gpu()
        self.assertIn("past the end of sum", verdicts(CODE)[-1])
        found = verdicts(CODE.replace("i <= count", "i < count"))
        self.assertEqual([line[:6] for line in found], ["PASSED"] * 5)
