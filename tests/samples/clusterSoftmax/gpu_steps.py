"""Which steps run for which rows, and on which machines."""

from machines import faked
from running import PASSED, Cases, device, probe, quick, run

setUpModule = device


def notes(done):
    return " ".join(done.result["notes"])


class Steps(Cases):
    def expect_no_cluster(self, done, cause):
        self.assertIn("block_short", done.expect(PASSED).measured)
        self.assertNotIn("tuned", done.measured)
        self.assertIn(cause, done.left_out["tuned"])

    def test_a_gpu_without_clusters(self):
        attributes = faked(cudaDevAttrClusterLaunch=0)
        self.expect_no_cluster(probe(quick("--strict"), attributes=attributes), "a GPU of")

    def test_code_for_sm_75(self):
        cause = "sm_90" if float(device()["compute_capability"]) >= 9 else "a GPU of"
        self.expect_no_cluster(run(quick("--strict"), "ptx75"), cause)

    def test_the_longest_row_of_a_block_and_of_a_cluster(self):
        def check(length):
            done = run(quick(f"--size={length}", "--rows=11")).expect(PASSED)
            assert ("block" in done.measured) == (length <= 32_768)
            assert ("tuned" in done.measured) == (float(device()["compute_capability"]) >= 9)
            if "tuned" in done.measured:
                assert ("makes two passes" in notes(done)) == (length > 262_144)

        self.check_in_one_process(
            check, [(most + more,) for most in (32_768, 262_144) for more in (0, 1, 4)]
        )

    def test_many_short_rows(self):
        """There are more rows than the reference has distinct ones."""
        run(["--size=129", "--rows=1000003", "--repeats=1"]).expect(PASSED)
