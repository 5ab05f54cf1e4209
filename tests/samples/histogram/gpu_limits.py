"""The largest size, at which CUB's own offsets would overflow."""

from machines import largest_size
from running import PASSED, Cases, device, run

setUpModule = device


class Limits(Cases):
    def test_the_largest_size(self):
        if device()["memory_bytes"] < 3 * largest_size():
            self.skipTest("the GPU is too small")
        done = run(
            [f"--size={largest_size()}", "--repeats=1", "--form=tuned", "--form=cub"], room="large"
        )
        self.assertIn("tuned_vs_cub", done.expect(PASSED).result["ratios"])
