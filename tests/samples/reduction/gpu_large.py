"""More elements than 32 bits can count."""

from running import PASSED, Cases, device, run

setUpModule = device


class Large(Cases):
    def test_beyond_32_bit_indices(self):
        size = 2**32 + 4099
        if device()["memory_bytes"] < 9 * size:
            self.skipTest("the GPU is too small")
        done = run([f"--size={size}", "--repeats=1"], room="large").expect(PASSED)
        self.assertIn("tuned_exact", [check["name"] for check in done.result["checks"]])
