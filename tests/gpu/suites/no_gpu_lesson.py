"""The lesson can be copied: cut at its line, it compiles alone, and it is safe on any GPU."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from compiling import RECIPE, compile_source, nvcc_has
from running import ENTRY, FOLDER, ROOT

# isort: split
from catalogue.authoring.lessons import LINE

COMMON = ROOT / "Common"
SOURCES = [source for source in RECIPE.sources if source.suffix == ".cu"]


def symbols(file, option):
    listing = subprocess.check_output(["nm", option, file], text=True)
    # Not weak ones: those are the inline functions and templates of the headers.
    return {line.split()[-1] for line in listing.splitlines() if line.split()[-2] in "UTBDR"}


class Lesson(unittest.TestCase):
    def test_the_top_compiles_with_no_harness_in_reach_and_never_calls_the_driver(self):
        """On sm_120, such a call from a kernel makes the driver set aside GiBs of stack."""
        newest = nvcc_has(120) and ENTRY.support.allows(120)
        architecture = f"-arch=sm_{120 if newest else max(ENTRY.support.floor, 75)}"
        self.assertEqual((FOLDER / f"{ENTRY.name}.cu").read_text("utf-8").count(LINE), 1)
        with tempfile.TemporaryDirectory() as folder:
            for header in ("helper_cuda.h", "helper_multiprocess.h"):
                shutil.copy(COMMON / header, folder)
            for source in SOURCES:
                lesson, line, _ = source.read_text("utf-8").partition(LINE)
                if line:
                    top = Path(folder, source.name)
                    top.write_text(lesson, "utf-8")
                    # The pass for the device reports mistakes in the host's code too.
                    cubin = compile_source(top, "-cubin", architecture, "-I", FOLDER, "-I", folder)
                    self.assertTrue(cubin.startswith(b"\x7fELF"))
                    self.assertFalse(b"__cuda_syscall" in cubin, source)

    def test_no_sibling_calls_back_into_the_main_file(self):
        objects = [Path(file) for file in os.environ["CUDA_SAMPLE_OBJECTS"].split(":")]
        (main,) = (file for file in objects if file.name.startswith(f"{ENTRY.name}.cu."))
        defined = symbols(main, "--defined-only")
        self.assertIn("main", defined)
        for sibling in objects:
            self.assertEqual(defined & symbols(sibling, "--undefined-only"), set(), sibling)
