"""Work that leaves its stream, launches that are refused, and what follows a wrong form."""

from running import ALL_QUEUES, FAILED, PASSED, Cases, device, run

setUpModule = device

STRAYS = ["default", "per_thread", "own", "half_default", "half_own", "early"]


def picking(*forms, more=()):
    return run([*(f"--form={form}" for form in forms), *more], environment=ALL_QUEUES)


class Timing(Cases):
    def test_no_work_escapes_the_clock(self):
        # The shorter kernel would be over while the GPU is still kept busy before a timed run.
        for length in (620, 100):
            done = picking("right", "joined", *STRAYS, more=[f"--size={length}"]).expect(PASSED)
            self.assertEqual(done.measured, ["right", "joined", *STRAYS])
            for form in done.result["measurements"]:
                with self.subTest(form=form["name"], length=length):
                    # The kernel waits that long by a clock of its own, which ticks coarsely.
                    self.assertGreater(form["minimum"], 0.6 * length)
                    self.assertEqual(form["clock"], "host" if form["name"] in STRAYS else "gpu")
            notes = dict(note.split(" ", 1) for note in done.result["notes"])
            self.assertEqual(list(notes), STRAYS)
            self.assertIn("outside the stream that it was given", notes["default"])
            self.assertIn("returns before its work", notes["early"])


class WrongForms(Cases):
    def test_a_refused_launch_is_named_and_the_others_go_on(self):
        for form, words in [
            ("refused", "a launch was refused"),
            ("refused_checked", "writeLate at"),
        ]:
            done = picking(form, "right").expect(FAILED, f"{form}: {words}", "cudaErrorInvalid")
            self.assertNotIn("elements are wrong", done.reason)
            self.assertEqual(done.measured, ["right"])

    def test_a_result_that_is_not_there_when_the_form_returns(self):
        picking("too_early").expect(FAILED, "too_early: it returns before its work")

    def test_every_wrong_form_is_named(self):
        done = picking("refused", "refused_checked", "idle", "right", "joined")
        done.expect(FAILED, "refused: ", "; also wrong: refused_checked, idle")
        self.assertEqual(list(done.result["ratios"]), ["joined_vs_right"])

    def test_a_fault_ends_the_run_and_names_its_form(self):
        done = picking("idle", "fault", "after_fault")
        done.expect(FAILED, "idle: 2 of 2", "; then fault: ", "cudaErrorIllegalAddress")
        self.assertEqual([check["name"] for check in done.result["checks"]], ["idle"])

    def test_an_unknown_name_lists_the_forms(self):
        picking("right", "rigth").expect(FAILED, "'rigth'", "refused, refused_checked, idle, right")
