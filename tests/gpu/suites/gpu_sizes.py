"""Awkward sizes, and large ones."""

from machines import expect_refusal, largest_size
from running import ENTRY, PASSED, TESTING, Cases, device, needs_a_problem, probe, quick, run

setUpModule = device

SIZES = [1, 31, 32, 33, 255, 256, 257, 1021]  # Around a warp and a block, and a prime.
SEEDS = [0, 1, 12345, 2**64 - 1]
ALLOCATORS = ("cudaMalloc", "cudaHostAlloc", "cudaHostRegister")  # And names that start so.


def bytes_allocated(done):
    return sum(call.arguments[1] for call in done.calls if call.name.startswith(ALLOCATORS))


@needs_a_problem
class Sizes(Cases):
    def test_edge_sizes_with_several_seeds(self):
        def check(size):
            seed = SEEDS[size % len(SEEDS)]
            done = run(quick(f"--size={size}", f"--seed={seed}")).expect(PASSED)
            assert done.result["options"]["size"] == size

        self.check_each(check, [(size,) for size in sorted({*SIZES, *TESTING.sizes})])

    def test_ten_times_the_default(self):
        plain = probe(["--repeats=1"], log=True).expect(PASSED)
        size = TESTING.large or 10 * plain.result["options"]["size"]
        large = probe(["--repeats=1", f"--size={size}"], log=True, gib=12).expect(PASSED)
        self.assertLess(bytes_allocated(plain), bytes_allocated(large))
        self.assertLess(bytes_allocated(large), 11 * bytes_allocated(plain))
        self.assertLess(len(large.calls), 11 * len(plain.calls))

    def test_a_size_that_cannot_fit(self):
        if "cudaMallocManaged" in ENTRY.calls:
            self.skipTest("too much managed memory can hang a GPU; the waivers suite tests this")
        done = probe([f"--size={largest_size()}"], fault="error 2", site="parent cudaMalloc")
        if "cudaErrorMemoryAllocation" in done.reason and largest_size() < 2**32:
            self.skipTest("even the largest size fits")
        expect_refusal(done, "GPU")
