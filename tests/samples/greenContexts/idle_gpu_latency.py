"""The urgent kernel does get past."""

from running import PASSED, Cases, clean_run, device, run

setUpModule = device


class Latency(Cases):
    def test_each_way_shortens_the_wait(self):
        """The results would be right with no priority and no partition."""
        ratios = run(["--repeats=11"]).expect(PASSED).result["ratios"]
        self.assertGreater(ratios["priority_vs_second_stream"], 2)
        if "green" in clean_run().measured:
            self.assertGreater(ratios["green_vs_priority_long"], 2)

    def test_a_note_says_when_no_kernel_was_in_the_way(self):
        done = run(["--repeats=11", "--size=1"]).expect(PASSED)
        self.assertIn("hardly delayed", " ".join(done.result["notes"]))
