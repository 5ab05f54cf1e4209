"""Awkward sizes, large ones, and the samples' own options."""

import tempfile
from pathlib import Path

from running import (
    BARRIER,
    FAILED,
    GRAPH,
    MANAGED,
    PASSED,
    SAMPLES,
    ZERO_COPY,
    Cases,
    device,
    needs,
    probe,
    run,
    small,
)

setUpModule = device

# Around a warp and a block, and a prime.
SIZES = [1, 31, 32, 33, 255, 256, 257, 1021]
# Around a tile of the ring, and a round of the graph's chunks. A matrix has neither.
TILE_SIZES = {BARRIER: [3, 3839, 3840, 3841, 3844], GRAPH: [36863, 36864, 36865]}
SEEDS = [0, 1, 12345, 2**64 - 1]

ALLOCATORS = ("cudaMalloc", "cudaHostAlloc", "cudaHostRegister")  # And names that start so.


def bytes_allocated(done):
    return sum(call.arguments[1] for call in done.calls if call.name.startswith(ALLOCATORS))


class Sizes(Cases):
    def test_small_sizes_with_several_seeds(self):
        def check(sample, size):
            seed = SEEDS[size % len(SEEDS)]
            done = run(sample, small(sample, f"--size={size}", f"--seed={seed}")).expect(PASSED)
            assert done.result["options"]["size"] == size

        self.check_each(
            check, [(s, size) for s in SAMPLES for size in SIZES + TILE_SIZES.get(s, [])]
        )

    def test_ten_times_the_default(self):
        def check(sample):
            plain = probe(sample, ["--repeats=1"], log=True).expect(PASSED)
            # A matrix grows with the square of its order. This keeps the pool near 550 MiB.
            size = int(plain.result["options"]["size"] * (10**0.5 if sample == MANAGED else 10))
            large = probe(sample, ["--repeats=1", f"--size={size}"], log=True).expect(PASSED)
            assert bytes_allocated(plain) < bytes_allocated(large) < 11 * bytes_allocated(plain)
            assert len(large.calls) < 11 * len(plain.calls)
            assert large.seconds < 30 * plain.seconds  # Only growth out of proportion fails this.

        self.check_each(check, [(sample,) for sample in SAMPLES])

    @needs(BARRIER)
    def test_the_barrier_beyond_32_bit_indices(self):
        size = 2**31 + 4099
        if device()["memory_bytes"] < 9 * size:
            self.skipTest("the GPU is too small")
        done = run(BARRIER, [f"--size={size}", "--repeats=1"]).expect(PASSED)
        self.assertEqual(done.result["checks"][0]["matched"], 2 * size)

    def test_a_size_that_cannot_fit(self):
        def check(sample):
            run(sample, [f"--size={2**40}"]).expect(FAILED, "needs", "GPU memory and the limit is")

        # Too much managed memory can hang a GPU, so that guard is tested in no_gpu/ alone.
        self.check_each(check, [(sample,) for sample in SAMPLES if sample != MANAGED])

    @needs(MANAGED)
    def test_the_pools_options(self):
        def check(threads, *options):
            done = run(MANAGED, small(MANAGED, f"--threads={threads}", *options)).expect(PASSED)
            assert done.result["observations"]["threads"] == threads

        cases = [(1, "--tasks=1"), (16, "--tasks=3"), (3, "--products=1000", "--size=90")]
        self.check_each(check, [*cases, (2, "--threshold=0"), (2, "--threshold=1000000")])

    @needs(MANAGED)
    def test_the_thread_count_is_the_real_one(self):
        done = run(MANAGED, small(MANAGED, "--threads=4"), environment={"OMP_THREAD_LIMIT": "2"})
        self.assertEqual(done.expect(PASSED).result["observations"]["threads"], 2)

    @needs(ZERO_COPY)
    def test_generic_memory_alone(self):
        done = run(ZERO_COPY, small(ZERO_COPY, "--use_generic_memory")).expect(PASSED)
        self.assertIn("registered_vs_link", done.result["ratios"])
        self.assertNotIn("mapped", [timed["name"] for timed in done.result["measurements"]])

    @needs(GRAPH)
    def test_the_graphviz_file(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "a graph.dot")
            run(GRAPH, small(GRAPH, f"--dot={file}")).expect(PASSED)
            self.assertRegex(file.read_text(), r"(?s)^digraph.*MEM_ALLOC.*MEM_FREE")
            nowhere = f"{folder}/missing/graph.dot"
            run(GRAPH, small(GRAPH, f"--dot={nowhere}")).expect(FAILED, nowhere)

    @needs(GRAPH)
    def test_a_device_that_does_not_exist(self):
        run(GRAPH, ["--device=999"]).expect(FAILED, "device 999 does not exist")
