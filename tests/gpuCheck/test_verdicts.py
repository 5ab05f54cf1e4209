"""What each way in which a sample can end means for its cell, and for the whole."""

from stand_ins import LONG, SAMPLES, CheckTest

LOADER = "echo 'beta: error while loading shared libraries: libcublas.so.13: {}' >&2; exit 127"
ABSENT = LOADER.format("cannot open shared object file: No such file or directory")


class Verdicts(CheckTest):
    def test_a_bad_end_fails_its_own_cell(self):
        self.machine(gpus=2)
        for script, reason, has_result in [
            ("fail 'element 7 is wrong'", "^element 7 is wrong$", True),
            ("ulimit -c 0; kill -SEGV $$", "killed by signal 11", False),
            ("result passed; echo 'PASSED: yes'; kill -KILL $$", "killed by signal 9", False),
            ("""printf '{"schema": 1, "a": {}' > $file; exit 1""", "exited with code 1", False),
            ("exit 0", "did not say PASSED", False),
            ("result passed; echo 'PASSED: yes'; echo more; exit 0", "did not say PASSED", True),
            ("echo 'PASSED: yes'; exit 0", "no whole JSON", False),
            ("result passed; echo 'PASSED: yes'; exit 1", "exited with code 1", True),
            ("exit 2", "exited with code 2", False),
            ("echo 'no GLIBC_2.34' >&2; exit 1", "code 1: no GLIBC_2.34$", False),
            (LOADER.format("file too short"), "file too short", False),
        ]:
            with self.subTest(script):
                self.stand_in("beta", f"if [ $gpu = 1 ]; then {script}; fi")
                run = self.assert_only_failure(self.check(code=1), "beta", 1, reason)
                self.assertEqual(run["result"] is not None, has_result)
                self.assertRegex(self.text, r"\nbeta +ok +FAIL\n")
                self.assertIn("\nbeta failed on GPU 1:\n", self.text)
                self.assertTrue(self.text.endswith("\nFAILED: 1 of 6 runs failed: beta\n"))

    def test_a_missing_or_ruined_binary_fails(self):
        (self.bin / "beta").write_bytes(b"\x7fELF")
        self.assert_only_failure(self.check(code=1), "beta", 0, "cannot execute")
        (self.bin / "beta").unlink()
        self.assert_only_failure(self.check(code=1), "beta", 0, "bin/beta: No such file")

    def test_much_output_and_a_late_warning_do_not_hide_the_verdict(self):
        self.stand_in("beta", "trap 'echo warning >&2' EXIT; seq 400000; seq 400000 >&2")
        self.assertEqual(self.check(code=0)["runs"][1]["reason"], "all is well")

    def test_a_waiver_is_named_and_fails_only_when_strict(self):
        for script, reason in [("waive 'no pools'", "no pools"), (ABSENT, "libcublas.so.13 is")]:
            self.stand_in("beta", script)
            self.environment["CUDA_SAMPLES_STRICT"] = "0"
            self.assertIn("2 runs passed on 1 GPU, 1 waived", self.check(code=0)["reason"])
            self.assertIn(f"beta waived on GPU 0:\n  {reason}", self.text)
            self.assert_only_failure(self.check("--strict", code=1), "beta", 0, reason)
            self.environment["CUDA_SAMPLES_STRICT"] = "1"
            self.assert_only_failure(self.check(code=1), "beta", 0, "strict mode")

    def test_each_gpu_must_compute_something(self):
        self.machine(gpus=2)
        for sample in SAMPLES:
            self.stand_in(sample, "[ $gpu = 0 ] || waive 'too old'")
        self.assertEqual(self.check(code=1)["reason"], "no sample that computes passed on GPU 1")
        self.stand_in("alpha", "checks=")  # As deviceQuery.
        self.assertEqual(self.check(code=1)["reason"], "no sample that computes passed on GPU 1")

    def test_copies_alone_are_not_computing(self):
        for sample in ("alpha", "beta"):
            self.stand_in(sample, "waive 'too old'")
        report = self.check(code=1)
        self.assertEqual(report["runs"][-1]["status"], "passed")
        self.assertEqual(report["reason"], "no sample that computes passed on GPU 0")

    def test_a_user_who_chose_the_samples_gets_the_verdict_on_those(self):
        self.stand_in("alpha", "waive 'too old'")
        self.check(f"--only={LONG}", code=0)
        self.assertIn("untested: alpha", self.check(f"--only=alpha,{LONG}", code=0)["reason"])
        self.check("--skip=beta", code=1)
        self.assertIn("untested: alpha", self.check("--skip=alpha,beta", code=0)["reason"])
        self.stand_in(LONG, "waive 'too old'")
        report = self.check(f"--only={LONG}", code=1)
        self.assertEqual(report["reason"], "none of the chosen samples passed on GPU 0")

    def test_the_last_line_of_a_pass_names_all_that_went_untested(self):
        self.machine(gpus=3)
        self.stand_in("beta", "[ $gpu = 0 ] || waive 'too old'")
        self.stand_in(LONG, ABSENT)
        for options, verdict in {
            "": f"4 runs passed on 3 GPUs, 5 waived; untested: beta (GPU 1, 2), {LONG}, "
            "gamma (not built)",
            f"--skip=beta,{LONG} --strict": "3 runs passed on 3 GPUs; untested: beta (skipped), "
            f"{LONG} (skipped), gamma (not built)",
            "--only=alpha": "3 runs passed on 3 GPUs",
        }.items():
            self.assertEqual(self.check(*options.split(), code=0)["reason"], verdict)
            self.assertEqual(self.text.splitlines()[-1], f"PASSED: {verdict}")

    def test_forms_that_were_left_out_are_shown(self):
        self.machine(gpus=2)
        needs = {"ring": "TMA", "mma": r"\"sm_80\"\u0020code", "tuned": "TMA"}
        forms = ", ".join(f'{{"name": "{name}", "needs": "{needs[name]}"}}' for name in needs)
        self.stand_in("beta", f"[ $gpu = 0 ] || left_out='{forms}'")
        self.check("--strict", code=0)
        entry = (
            "\nbeta passed without some forms on GPU 1:\n"
            '  mma needs "sm_80" code\n'
            "beta passed without some forms on GPU 1:\n"
            "  ring, tuned need TMA\n\n"
        )
        self.assertIn(entry, self.text)

    def test_a_seed_reaches_every_sample_that_has_inputs(self):
        refusal = """echo "beta: unknown option '$2'" >&2; exit 64"""
        self.stand_in("beta", f"case $2 in --seed=*) {refusal} ;; esac")
        seed = f"--seed={2**64 - 1}"
        self.check("--only=alpha,beta", seed, code=0)
        calls = [(call.split()[0], *call.split()[3:]) for call in self.lines_of("calls")]
        self.assertEqual(calls, [("alpha", seed), ("beta", seed), ("beta",)])

    def test_options_reach_the_samples_that_they_are_for(self):
        floors = ["--at-least=alpha.htod:40.5", "--at-least=alpha.a.b:2"]
        self.check("--only=alpha,beta,alpha", "--benchmark", "--strict", *floors, code=0)
        calls = sorted((call.split()[0], *call.split()[3:]) for call in self.lines_of("calls"))
        both = ("--benchmark", "--strict")
        self.assertEqual(
            calls, [("alpha", *both, "--at-least=htod:40.5", "--at-least=a.b:2"), ("beta", *both)]
        )

    def test_a_floor_is_never_waived(self):
        for script in ("waive 'no pools'", ABSENT):
            self.stand_in("beta", script)
            report = self.check("--at-least=beta.htod:1", code=1)
            self.assert_only_failure(report, "beta", 0, "floor was not measured")
