"""Rounds of any length, a solve that cannot converge, and machines without WHILE nodes."""

from running import FAILED, PASSED, Cases, device, probe, quick, run

setUpModule = device


def iterations(*arguments):
    return run(quick(*arguments)).expect(PASSED).result["observations"]["iterations"]


class Loops(Cases):
    def test_a_round_s_length_changes_no_count(self):
        needed = iterations()

        def check(unroll):
            assert iterations(f"--unroll={unroll}") == needed

        self.check_each(check, [(n,) for n in (1, 2, needed - 1, needed, needed + 1, 256)])

    def test_a_solve_that_is_cut_short_fails(self):
        done = run(quick("--limit=5")).expect(FAILED, "residual")
        self.assertIn("reached its limit of 5 iterations", " ".join(done.result["notes"]))

    def test_overlap_changes_no_count(self):
        self.assertEqual(iterations("--overlap"), iterations())


class LeftOut(Cases):
    def test_a_driver_without_while_nodes(self):
        done = probe(quick("--strict"), driver=12020).expect(PASSED)
        self.assertEqual(done.measured, ["launches", "graph", "batch"])
        self.assertRegex(" ".join(done.result["notes"]), r"Left out: while and tuned.*12\.4")

    def test_overlap_in_code_for_sm_75(self):
        done = run(quick("--strict", "--overlap"), "ptx75").expect(PASSED)
        self.assertRegex(" ".join(done.result["notes"]), "Left out: --overlap.*sm_90")
