"""Rounds of any length, a solve that cannot converge, and machines without WHILE nodes."""

from running import FAILED, PASSED, Cases, clean_run, device, probe, quick, run, version

setUpModule = device

STEPS = ["launches", "graph", "batch", "while", "unrolled", "batch_overlap", "tuned"]


def iterations(*arguments):
    return run(quick(*arguments)).expect(PASSED).result["observations"]["iterations"]


class Loops(Cases):
    def test_a_round_s_length_changes_no_count(self):
        needed = iterations()

        def check(unroll):
            assert iterations(f"--unroll={unroll}") == needed

        self.check_in_one_process(
            check, [(n,) for n in (1, 2, needed - 1, needed, needed + 1, 256)]
        )

    def test_a_solve_that_is_cut_short_fails(self):
        done = run(quick("--limit=5")).expect(FAILED, "residual")
        self.assertIn("reached its limit of 5 iterations", " ".join(done.result["notes"]))


class Steps(Cases):
    def test_a_new_machine_runs_them_all(self):
        if min(version("toolkit"), version("driver_cuda")) < (12, 4):
            self.skipTest("this machine has no WHILE node")
        expected = STEPS if version("compute_capability") >= (9, 0) else STEPS[:5]
        self.assertEqual(clean_run().measured, expected)

    def test_a_driver_without_while_nodes(self):
        done = probe(quick("--strict"), driver=12020).expect(PASSED)
        self.assertEqual(done.measured, STEPS[:3])
        self.assertEqual(list(done.left_out), STEPS[3:])
        self.assertIn("12.4", done.left_out["while"])

    def test_an_eager_environment(self):
        run(quick(), environment={"CUDA_MODULE_LOADING": "EAGER"}).expect(PASSED)

    def test_code_for_sm_75(self):
        done = run(quick("--strict"), "ptx75").expect(PASSED)
        self.assertIn(done.measured, (STEPS[:3], STEPS[:5]))
        lacking = "sm_90" if version("compute_capability") >= (9, 0) else "a GPU"
        self.assertIn(lacking if "while" in done.measured else "12.4", done.left_out["tuned"])
