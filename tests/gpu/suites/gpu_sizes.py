"""Awkward sizes, and one that is too large."""

from machines import expect_refusal, largest_size
from running import ENTRY, PASSED, TESTING, Cases, device, needs_a_problem, probe, quick, run

setUpModule = device

SIZES = [1, 31, 32, 33, 255, 256, 257, 1021]  # Around a warp and a block, and a prime.
SEEDS = [0, 1, 12345, 2**64 - 1]


@needs_a_problem
class Sizes(Cases):
    def test_edge_sizes_with_several_seeds(self):
        def check(size):
            seed = SEEDS[size % len(SEEDS)]
            done = run(quick(f"--size={size}", f"--seed={seed}")).expect(PASSED)
            assert done.result["options"]["size"] == size

        self.check_in_one_process(check, [(size,) for size in sorted({*SIZES, *TESTING.sizes})])

    def test_a_size_that_cannot_fit(self):
        if "cudaMallocManaged" in ENTRY.calls:
            self.skipTest("too much managed memory can hang a GPU; the waivers suite tests this")
        done = probe([f"--size={largest_size()}"], fault="error 2", site="parent cudaMalloc")
        if "cudaErrorMemoryAllocation" in done.reason and largest_size() < 2**32:
            self.skipTest("even the largest size fits")
        expect_refusal(done, "GPU")
