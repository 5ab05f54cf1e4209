"""The largest size. Its byte offsets need 33 bits, and its counts reach a status's bit 30."""

import os

from machines import largest_size
from running import PASSED, Cases, device, run

setUpModule = device


class Limits(Cases):
    def test_the_largest_size(self):
        size = largest_size()
        if device()["memory_bytes"] < 27 * size:
            self.skipTest("the GPU is too small")
        if os.cpu_count() < 16:
            self.skipTest("the CPU would take too long to sort the reference")
        done = run([f"--size={size}", "--repeats=1"]).expect(PASSED)
        self.assertIn("tuned_vs_cub", done.result["ratios"])
