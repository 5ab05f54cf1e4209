"""The instructions that the barrier sample's ring compiles to, on each architecture."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from sites import ROOT

SOURCE = ROOT / "Samples/0_Introduction/simpleAWBarrier/simpleAWBarrier.cu"


def ring_kernel(architecture):
    """The kernel's PTX, and the toolkit's version."""
    command = [os.environ["CUDACXX"], "-std=c++17", "-ptx", f"-arch=compute_{architecture}"]
    command += ["-ccbin", os.environ.get("CUDAHOSTCXX") or os.environ["CXX"]]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "ring.ptx")
        subprocess.run([*command, "-I", ROOT / "Common", SOURCE, "-o", file], check=True)
        ptx = file.read_text()
    version = tuple(map(int, re.search(r"release (\d+)\.(\d+)", ptx).groups()))
    return next(part for part in ptx.split(".entry ") if re.match(r"\w*WithRing", part)), version


class Ptx(unittest.TestCase):
    def test_sm_90_has_the_hardware_barrier_and_the_bulk_copy(self):
        ptx, version = ring_kernel(90)
        self.assertIn("mbarrier.arrive", ptx)
        self.assertIn("mbarrier.try_wait.parity", ptx)
        self.assertEqual("cp.async.bulk" in ptx, version >= (12, 4))

    def test_sm_80_has_the_hardware_barrier_and_the_asynchronous_copy(self):
        ptx, _ = ring_kernel(80)
        self.assertIn("mbarrier.arrive", ptx)
        self.assertIn("cp.async.cg", ptx)
        self.assertNotIn("cp.async.bulk", ptx)
