"""Whatever form gives a wrong answer, the sample fails and shows it."""

from running import (
    FAILED,
    ONE_QUEUE,
    PASSED,
    TESTING,
    Cases,
    clean_run,
    device,
    needs_a_problem,
    probe,
    quick,
    run,
)
from sites import sites
from verdicts import expect_wrong_answer, read_wrong_answer

setUpModule = device


def forms():
    return list(dict.fromkeys(check["name"].split()[0] for check in clean_run().result["checks"]))


def spoil_each(names, way):
    """One run spoils them all. But a wrong reference ends a run, so the rest then need another."""
    when = " after timing" if way == "late" else ""
    while names:
        done = probe(form=",".join(names), spoil=way, log=True).expect(FAILED)
        failed = [check for check in done.result["checks"] if not check["passed"]]
        reached = [check["name"] for check in done.result["checks"]]
        expected = [name + when for name in names if name + when in reached]
        assert expected and [check["name"] for check in failed] == expected, (expected, failed)
        assert not {name.split()[0] for name in expected} & set(done.measured), done.measured

        answers = [read_wrong_answer(check["name"], check["reason"]) for check in failed]
        spoiled = [call.arguments for call in done.calls if call.name == "spoiled"]
        assert len(spoiled) == (0 if way == "skip" else len(answers)), done.reason
        for answer, (passing, integers) in zip(answers, spoiled):
            assert answer.wrong == 1, answer
            ((index, value),) = answer.shown
            assert index == (passing if way == "first" else answer.total - 1 - passing), answer
            assert ("nan" in value) == (way == "nan" and not integers), answer
        names = [name for name in names if name + when not in expected]


class Declaration(Cases):
    def test_each_check_covers_all_that_info_xml_declares(self):
        checks = clean_run().result["checks"]
        self.assertEqual(bool(checks), any(checked.elements for checked in TESTING.checked))
        for check in checks:
            declared = TESTING.check_of(check["name"].split()[0])
            self.assertTrue(declared, f"no <checked> matches {check['name']}")
            self.assertEqual(check["matched"], declared.elements, check["name"])


@needs_a_problem
class WrongAnswers(Cases):
    def test_a_wrong_element_or_skipped_work_in_any_form(self):
        cases = [(forms(), way) for way in ("first", "last", "nan")]
        cases += [([form for form in forms() if not TESTING.check_of(form).hint], "skip")]
        self.check_in_one_process(spoil_each, [*cases, (clean_run().measured, "late")])

    def test_the_other_forms_go_on_after_a_wrong_one(self):
        first = (clean_run().measured or forms())[0]
        done = probe(form=first, spoil="last")
        self.assertEqual(expect_wrong_answer(done).check, first)
        self.assertNotIn("also wrong", done.reason)
        self.assertEqual(done.measured, clean_run().measured[1:])

    def test_one_form_alone(self):
        last = (clean_run().measured or forms())[-1]
        done = run(quick(f"--form={last}")).expect(PASSED)
        self.assertIn(last, [check["name"] for check in done.result["checks"]])
        self.assertEqual([name for name in done.measured if not name.startswith(last)], [])

    def test_any_kernel_that_does_not_run(self):
        def check(site):
            expect_wrong_answer(probe(fault="skip", site=site.selector, environment=ONE_QUEUE))

        # No value depends on the kernels that run before the clock starts.
        ours = [s for s in sites() if s.is_launch and not s.of_timing]
        # Without the kernel that sets its condition, a WHILE node would never end.
        ours = [s for s in ours if "cudaGraphSetConditional" not in s.file.read_text("utf-8")]
        # Of a library call, the kernel that ends it: without an earlier one, that could hang.
        launches = {(s.role, s.file, s.line): s for s in ours}.values()
        if launches:
            self.check_each(check, [(site,) for site in launches])
