"""--bug never passes, and says why. The standard suites never give that option."""

import re

from bugs import BUGS, SOURCE
from running import FAILED, PASSED, Cases, device, probe, program, quick, run
from sites import EVENTS, frames_at, site_of_call
from verdicts import expect_wrong_answer

setUpModule = device

LUCK = "the answer is right, but only by luck"
LARGEST_ACCEPTED = 1024 * 256  # Of the launch whose blocks and threads are swapped.


def own_sites(bug):
    """The places in the sample's file from which that run calls CUDA."""
    done = probe([f"--bug={bug}", "--size=1000"], log=True).expect(FAILED)
    calls = [call for call in done.calls if call.name not in EVENTS]
    frames = frames_at(program("probe"), sorted({a for call in calls for a in call.stack}))
    sites = dict.fromkeys(site_of_call(call, frames) for call in calls)
    return [site for site in sites if site.file == SOURCE]


def check_failed_call(bug, site):
    done = probe([f"--bug={bug}", "--size=1000"], fault="error 999", site=site.selector)
    if site.is_launch and bug == "launch":  # That nothing reports it is the bug.
        assert expect_wrong_answer(done).wrong == 1000, done.reason
        return
    done.expect(FAILED, "cudaErrorUnknown")
    blame = re.match(rf"(\w+).* at {SOURCE.name}:\d+: ", done.reason)
    is_of_a_launch = site.is_launch or site.call == "cudaGetLastError"
    assert blame and re.fullmatch(r"buggy\w+Kernel" if is_of_a_launch else site.call, blame[1]), (
        done.reason
    )


class Verdicts(Cases):
    def test_no_bug_passes_at_any_size_and_the_gpu_works_afterwards(self):
        def check(bug, size):
            done = run([f"--bug={bug}", f"--size={size}"]).expect(FAILED)
            symptom = "IllegalAddress" if bug == "late" else f"{LUCK}|elements are wrong"
            assert re.search(symptom, done.reason), done.reason
            assert not done.measured

        sizes = (1, 256, 1000, 1_000_003)
        self.check_each(check, [(bug, size) for bug in BUGS for size in sizes])
        run(quick()).expect(PASSED)

    def test_a_right_answer_is_called_luck(self):
        # At these sizes the bug has no effect, on any GPU.
        for bug, size in (("bounds", 1024), ("race", 1), ("launch", LARGEST_ACCEPTED)):
            with self.subTest(bug):
                done = run([f"--bug={bug}", f"--size={size}"]).expect(FAILED, f"{bug}: {LUCK}")
                (check,) = done.result["checks"]
                self.assertEqual((check["matched"], check["passed"]), (size, False))

    def test_a_refused_launch_leaves_every_element_wrong_and_gives_no_error(self):
        done = run(["--bug=launch", f"--size={LARGEST_ACCEPTED + 1}"])
        self.assertEqual(expect_wrong_answer(done).wrong, LARGEST_ACCEPTED + 1)
        self.assertNotIn("cudaError", done.reason)

    def test_each_call_that_only_a_bug_reaches_fails_in_turn(self):
        cases = [(bug, site) for bug in BUGS for site in own_sites(bug)]
        self.assertEqual([bug for bug, site in cases if site.is_launch], BUGS)
        self.check_each(check_failed_call, cases)
