"""Whatever form gives a wrong answer, the sample fails and shows it."""

import re

from running import BARRIER, FAILED, IPC, MANAGED, SAMPLES, Cases, clean_run, device, needs, probe
from sites import sites_of

setUpModule = device

COUNT = r"^(\w+)(?: again)?: (\d+) of (\d+) elements are wrong"
MISMATCH = r"\[(\d+)\] is (\S+), expected \S+"


def forms_of(sample):
    return dict.fromkeys(check["name"].split()[0] for check in clean_run(sample).result["checks"])


def expect_wrong_answer(done):
    """Returns the form, how many of how many are wrong, and the mismatches that are shown."""
    done.expect(FAILED)
    counted = re.match(COUNT, done.reason)
    assert counted, done.reason
    wrong, total = int(counted[2]), int(counted[3])
    shown = re.findall(MISMATCH, done.reason)
    assert len(shown) == min(wrong, 3), done.reason
    assert wrong > 0 or "were never checked" in done.reason, done.reason
    assert not done.result["checks"][-1]["passed"]
    assert counted[1] not in [timed["name"] for timed in done.result["measurements"]]
    return counted[1], wrong, total, shown


class WrongAnswers(Cases):
    def test_one_wrong_element_in_any_form(self):
        def check(sample, form, spoil):
            done = probe(sample, form=form, spoil=spoil)
            named, wrong, total, shown = expect_wrong_answer(done)
            index, value = shown[0]
            assert (named, wrong) == (form, 1), done.reason
            assert int(index) == (0 if spoil == "first" else total - 1), done.reason
            assert ("nan" in value) == (spoil == "nan"), done.reason

        cases = [(sample, form) for sample in SAMPLES for form in forms_of(sample)]
        self.check_each(check, [(*case, way) for case in cases for way in ("first", "last", "nan")])

    def test_skipped_work_in_any_form(self):
        def check(sample, form):
            assert expect_wrong_answer(probe(sample, form=form, spoil="skip"))[0] == form

        cases = [(sample, form) for sample in SAMPLES for form in forms_of(sample)]
        # That one times a prefetch, which is a hint: no value depends on it.
        self.check_each(check, [case for case in cases if case != (MANAGED, "migration")])

    def test_any_kernel_that_does_not_run(self):
        def check(sample, site):
            expect_wrong_answer(probe(sample, fault="skip", site=site.selector))

        cases = [
            (sample, site)
            for sample in SAMPLES
            for site in sites_of(sample)
            if site.is_launch or (sample, site.call) == (BARRIER, "cudaLaunchCooperativeKernel")
        ]
        self.check_each(check, cases)

    @needs(MANAGED)
    def test_one_dropped_product(self):
        arguments = ["--tasks=1", "--threads=1", "--size=300", "--repeats=1"]
        done = probe(MANAGED, arguments, fault="skip", site="parent cublasDgemv_v2", once=True)
        expect_wrong_answer(done)

    @needs(IPC)
    def test_a_check_on_the_gpu_that_never_ran(self):
        site = next(site for site in sites_of(IPC) if site.is_launch and site.role == "worker")
        done = probe(IPC, fault="skip", site=site.selector, once=True)
        done.expect(FAILED, "0 of ", "and 1009 were never checked")
