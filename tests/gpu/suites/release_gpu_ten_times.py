"""Ten times the default's data is right too, and its memory and calls grow only in proportion."""

from running import PASSED, TESTING, Cases, device, needs_a_problem, probe

setUpModule = device

ALLOCATORS = ("cudaMalloc", "cudaHostAlloc", "cudaHostRegister")  # And names that start so.


def bytes_allocated(done):
    return sum(call.arguments[1] for call in done.calls if call.name.startswith(ALLOCATORS))


@needs_a_problem
class TenTimes(Cases):
    def test_ten_times_the_default(self):
        plain = probe(["--repeats=1"], log=True).expect(PASSED)
        size = TESTING.large or 10 * plain.result["options"]["size"]
        large = probe(["--repeats=1", f"--size={size}"], log=True).expect(PASSED)
        self.assertLess(bytes_allocated(plain), bytes_allocated(large))
        self.assertLess(bytes_allocated(large), 11 * bytes_allocated(plain))
        self.assertLess(len(large.calls), 11 * len(plain.calls))
