"""Each side by itself, each tiling, few multiprocessors, and machines that lack some steps."""

from machines import faked
from running import PASSED, Cases, clean_run, device, probe, quick, run, version

setUpModule = device

HOPPER_STEPS = ["wgmma", "ring", "persistent", "tma_store", "multicast", "tuned"]
TILINGS = ["128 x 256", "128 x 192", "128 x 128", "128 x 64", "64 x 64"]
TILINGS += ["128 x 256, in pairs", "128 x 192, in pairs"]


def need_hopper(test):
    if version("compute_capability") != (9, 0) or version("toolkit") < (12, 5):
        test.skipTest("this machine lacks the Hopper steps")


def tiling_of(done):
    (tuned,) = (row for row in done.result["measurements"] if row["name"] == "tuned")
    return tuned["label"].removeprefix("tiles of ")


def sides(m, n, k):
    return [f"--m={m}", f"--n={n}", f"--k={k}", "--repeats=1"]


class Shapes(Cases):
    def test_whole_tiles_edges_and_thin_matrices(self):
        def check(m, n, k):
            done = run(sides(m, n, k)).expect(PASSED)
            assert done.result["measurements"][0]["flops"] == 2 * m * n * k
            assert ("no fair race" in " ".join(done.result["notes"])) == bool(n % 8 or k % 8)

        shapes = [(128, 256, 64), (256, 512, 256), (129, 257, 65), (1, 1, 1), (64, 700, 15)]
        self.check_in_one_process(check, [*shapes, (2177, 513, 33), (700, 1, 321), (3, 4, 100_003)])

    def test_a_block_that_goes_through_many_tiles(self):
        def check(multiprocessors, k):
            attributes = faked(cudaDevAttrMultiProcessorCount=multiprocessors)
            probe(sides(700, 900, k), attributes=attributes).expect(PASSED)

        # One step along k, fewer than the ring's slots, and more.
        self.check_in_one_process(check, [(count, k) for count in (1, 5) for k in (64, 190, 450)])

    def test_padded_rows(self):
        def check(*shape):
            run([*sides(*shape), "--padded"]).expect(PASSED)

        self.check_in_one_process(check, [(129, 257, 65), (300, 70, 200)])


class Tilings(Cases):
    def setUp(self):
        need_hopper(self)

    def test_each_at_the_edges_and_through_many_tiles(self):
        def check(number, multiprocessors, *shape):
            arguments = [*sides(*shape), "--form=tuned", f"--tiling={number}"]
            done = probe(
                arguments, attributes=faked(cudaDevAttrMultiProcessorCount=multiprocessors)
            )
            assert tiling_of(done.expect(PASSED)) == TILINGS[number - 1]

        # The first has two bands, and tiles of one step, so its stores follow each other closely.
        # The second has more steps than any ring has slots, and leaves half of a pair outside C.
        cases = [(1, 2177, 385, 33), (5, 300, 449, 833)]
        numbers = range(1, len(TILINGS) + 1)
        self.check_in_one_process(check, [(number, *case) for number in numbers for case in cases])

    def test_the_choice_follows_the_shape_and_the_pitch(self):
        def check(tiling, *arguments):
            attributes = faked(cudaDevAttrMultiProcessorCount=4)
            done = probe([*arguments, "--form=tuned"], attributes=attributes)
            assert tiling_of(done.expect(PASSED)) == tiling

        cases = [
            ("64 x 64", *sides(64, 256, 64)),
            ("128 x 256, in pairs", *sides(256, 512, 72)),
            ("128 x 256", *sides(256, 512, 72), "--padded"),
        ]
        self.check_in_one_process(check, cases)


class Steps(Cases):
    def expect_no_hopper_steps(self, done, cause, has_mma):
        steps = ["one_warp", "wmma", *(["mma"] if has_mma else []), "cublas"]
        self.assertEqual(done.expect(PASSED).measured, steps)
        self.assertRegex(done.left_out["wgmma"], f"^{cause}")
        self.assertEqual("mma" in done.left_out, not has_mma)
        self.assertLessEqual({f"{s}_vs_cublas" for s in steps[1:-1]}, set(done.result["ratios"]))
        return done.left_out

    def test_hopper_runs_them_all(self):
        need_hopper(self)
        steps = ["one_warp", "wmma", "mma", *HOPPER_STEPS, "cublas"]
        self.assertEqual(clean_run().measured, steps)

    def test_on_an_older_or_a_newer_gpu(self):
        for major in (8, 10, 12):
            attributes = faked(cudaDevAttrComputeCapabilityMajor=major)
            with self.subTest(major):
                done = probe(quick("--strict"), attributes=attributes)
                self.expect_no_hopper_steps(done, "a GPU", version("compute_capability") >= (8, 0))

    def test_on_a_t4(self):
        attributes = faked(cudaDevAttrComputeCapabilityMajor=7, cudaDevAttrComputeCapabilityMinor=5)
        done = probe(quick("--strict"), attributes=attributes)
        self.assertIn("a GPU", self.expect_no_hopper_steps(done, "a GPU", False)["mma"])

    def test_in_code_for_sm_75_and_sm_80(self):
        cause = "a build for sm_90a" if version("compute_capability") == (9, 0) else "a GPU"
        needs = self.expect_no_hopper_steps(run(quick("--strict"), "ptx75"), cause, False)
        if version("compute_capability") >= (8, 0):
            self.assertIn("a build for sm_80", needs["mma"])
            self.expect_no_hopper_steps(run(quick("--strict"), "ptx80"), cause, True)
