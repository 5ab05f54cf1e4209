"""The ring and the cache on smaller GPUs, with older code, and at their limits."""

from machines import faked
from running import PASSED, Cases, device, probe, run

setUpModule = device


class Shapes(Cases):
    def test_few_multiprocessors_or_little_shared_memory(self):
        def check(multiprocessors, kibibytes):
            attributes = faked(
                cudaDevAttrMultiProcessorCount=multiprocessors,
                cudaDevAttrMaxSharedMemoryPerBlockOptin=kibibytes * 1024,
            )
            done = probe(["--size=1000003", "--repeats=1"], attributes=attributes, log=True)
            shared = [c.arguments[4] for c in done.expect(PASSED).calls if "Cooperative" in c.name]
            assert 0 < max(shared) < kibibytes * 1024

        self.check_each(check, [(count, size) for count in (1, 3) for size in (2, 16, 48)])

    def test_sizes_around_what_the_cache_holds(self):
        def check(size):
            attributes = faked(cudaDevAttrMultiProcessorCount=1)
            probe([f"--size={size}", "--repeats=1"], attributes=attributes).expect(PASSED)

        # One row, a full shared memory, full registers, and both, on an H100.
        sizes = [480 * 4 * rows + more for rows in (1, 7, 12, 19) for more in (-1, 0, 1, 4)]
        self.check_in_one_process(check, [(size,) for size in sizes])

    def test_older_code_reuses_its_slots_and_is_named(self):
        def check(architecture):
            done = run(["--repeats=1"], f"ptx{architecture}").expect(PASSED)
            assert f"compute_{architecture}" in done.result["notes"][0]

        newest = 10 * float(device()["compute_capability"])
        self.check_each(check, [(number,) for number in (75, 80) if number <= newest])

    def test_beyond_32_bit_indices(self):
        size = 2**31 + 4099
        if device()["memory_bytes"] < 9 * size:
            self.skipTest("the GPU is too small")
        done = run([f"--size={size}", "--repeats=1"], room="large").expect(PASSED)
        matched = {check["name"]: check["matched"] for check in done.result["checks"]}
        self.assertEqual(matched["ring_large"], 2 * size)
