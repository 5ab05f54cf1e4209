"""What the page says about results that can be read."""

import re
import subprocess
import sys

from reporting import DEVICE, REPOSITORY, ReportTest, measurement, result

EXPECTED = """## alpha

| Card | Driver | CUDA Toolkit |
|---|---|---|
| Imaginary GPU: compute capability 8.6, 7 multiprocessors, 3.00 GiB | for CUDA 12.4 | 12.2 |

Passed with `--benchmark --size=1000 --seed=1 --repeats=21 --mode=quick --radius=3 --wc`: right.

**Add**

| Step | Form | What it does | Median | Min–max | GB/s | Clock |
|---|---|---|--:|--:|--:|---|
| 2 | `fast` | the fast way | 2.00 µs | 1.00–4.00 µs | 2,500 | GPU |
|  | `slow` | the slow way | 1.00 ms | 0.500–2.00 ms | 5.00 | host |

**Wait**

| Form | What it does | Median | Min–max | GB/s | Clock |
|---|---|--:|--:|--:|---|
| `idle` | the idle way | 25.0 s | 12.5–50.0 s |  | GPU |

| Left out | What it needs |
|---|---|
| `tuned` | a newer GPU |

| Ratio | Speed |
|---|--:|
| `fast_vs_slow` | 500× |
| `slow_vs_fast` | 0.00200× |
| `odd` | undefined |

| Observation | Value |
|---|--:|
| `footprint_bytes` | 33,554,432 |
| `share` | 0.125 |

- First.
- Second.
"""


class Page(ReportTest):
    def test_a_sample_in_full(self):
        runs = [
            measurement("fast", 2, role="step", step=2),
            measurement("slow", 999.96, clock="host"),
            measurement("idle", 2.5e7, section="Wait", bytes=0),
        ]
        own = {"radius": 3, "mode": "quick", "wc": True, "csv": False}
        self.add(
            result(
                reason="right",
                options={**result()["options"], "own": own},
                left_out=[{"name": "tuned", "needs": "a newer GPU"}],
                measurements=runs,
                ratios={"fast_vs_slow": 499.98, "slow_vs_fast": 0.002, "odd": None},
                observations={"footprint_bytes": 2**25, "share": 0.125},
                notes=["First.", "Second."],
            )
        )
        page = self.page()
        self.assertEqual(page[page.index("## alpha") :], EXPECTED)

    def test_a_comparison_program_goes_under_its_sample(self):
        self.add(*map(result, ("Beta", "alpha_blas", "alpha", "alpha2", "lone_wolf")))
        self.assertEqual(
            re.findall(r"(?m)^##+ (?!Method).*", self.page()),
            ["## alpha", "### alpha_blas", "## alpha2", "## Beta", "## lone_wolf"],
        )

    def test_a_run_that_did_not_pass_shows_its_reason_and_no_figures(self):
        self.add(
            result(
                "alpha", status="failed", reason="[3] is nan", ratios={"a_vs_b": 9}, device=None
            ),
            result("beta", status="waived", reason="no pools", device=None, measurements=[]),
            result("gamma"),
        )
        done = self.run_report()
        self.assertIn(
            "## alpha\n\n**FAILED**, so there are no figures: \\[3\\] is nan\n\n"
            "## beta\n\n**WAIVED**, so there are no figures: no pools\n\n## gamma",
            done.stdout,
        )
        self.assertRegex(done.stderr, "alpha failed: .*\n.*beta waived: no pools")

    def test_each_run_is_shown_with_its_own_machine(self):
        identity = {"uuid": "GPU-1234", "pci_address": "0000:3b:00.0"}
        self.add(
            result(
                device={**DEVICE, **identity, "name": "Card A", "driver": "580.178.04"},
                host={"name": "private-host", "cpu": "Some | CPU"},
                time="2030-01-31T23:59:01Z",
                version="1.2.0",
            ),
            result("alpha_blas", device={**DEVICE, "name": "Card B", "driver": None}),
            result("beta", status="failed", device={**DEVICE, "name": "Card C"}),
            result("gamma", status="waived", device=None, host={"name": None, "cpu": None}),
        )
        page = self.page()
        parts = re.split(r"(?m)^##+ (?!Method)", page)
        self.assertEqual(
            [re.findall("Card [A-C]", part) for part in parts],
            [[], ["Card A"], ["Card B"], ["Card C"], []],
        )
        self.assertIn(
            r"| 580.178.04, for CUDA 12.4 | 12.2 | Some \| CPU | 1.2.0 | 2030-01-31 |", page
        )
        self.assertNotRegex(page, "private-host|GPU-1234|0000:3b")

    def cards_by_section(self):
        parts = re.split(r"(?m)^##+ (?!Method)", self.page())
        return [re.findall("Imaginary GPU|Other GPU|not recorded", part) for part in parts]

    def test_a_machine_that_all_runs_share_is_shown_once(self):
        self.add(*map(result, ("alpha", "alpha_blas", "beta")))
        self.assertEqual(self.cards_by_section(), [["Imaginary GPU"], [], [], []])
        self.assertIn("Every run was made on a machine of this kind.", self.page())

    def test_two_cards_of_one_model_are_not_called_one_machine(self):
        self.add(*(result(name, device={**DEVICE, "uuid": f"GPU-{name}"}) for name in "ab"))
        page = self.page()
        self.assertIn("may have run on different cards", page)
        self.assertNotIn("this machine", page)

    def test_one_card_is_claimed_only_if_every_run_names_it(self):
        self.add(*(result(name, device={**DEVICE, "uuid": "GPU-1234"}) for name in "ab"))
        self.assertIn("Every run was made on the same card, with this set-up.", self.page())
        self.assertNotIn("GPU-1234", self.page())
        self.add(result("c"))
        self.assertIn("may have run on different cards", self.page())

    def test_a_run_that_differs_from_the_usual_machine_says_so(self):
        self.add(
            result("alpha", device={**DEVICE, "name": "Other GPU"}),
            result("beta"),
            result("delta"),
            result("gamma", status="waived", device=None),
            result("later", time="2030-01-31T23:59:01Z"),
        )
        self.assertEqual(
            self.cards_by_section(),
            [["Imaginary GPU"], ["Other GPU"], [], [], ["not recorded"], ["Imaginary GPU"]],
        )
        self.assertIn("unless its own section says otherwise", self.page())

    def test_rates_have_their_unit_and_fewer_repeats_are_shown(self):
        flops = {"flops": 10**9, "rate": 10_000, "rate_unit": "GFLOP/s", "repeats": 21}
        copy = {"flops": 0, "rate": 50, "rate_unit": "GB/s", "repeats": 3}
        runs = [
            measurement("gemm", **flops),
            measurement("idle", bytes=0, flops=0, rate=0, rate_unit="GB/s"),
            measurement("gemm2", section="Mixed", **flops),
            measurement("copy", section="Mixed", **copy),
        ]
        self.add(result(measurements=runs))
        page = self.page()
        for part in (
            "| Min–max | GFLOP/s | Clock |",
            "µs | 10,000 | GPU |",
            "µs |  | GPU |",
            "| Min–max | Rate | Repeats | Clock |",
            "µs | 10,000 GFLOP/s | 21 | GPU |",
            "µs | 50.0 GB/s | 3 | GPU |",
        ):
            self.assertIn(part, page)

    def test_a_plain_run_is_not_shown_as_a_benchmark(self):
        self.add(result(options={"size": 9, "seed": 2**64 - 1, "repeats": 5, "benchmark": False}))
        self.assertIn(f"--seed={2**64 - 1} --repeats=5`, **not with `--benchmark`**", self.page())

    def test_text_stays_text(self):
        text = "a|b <N>\n# *c* _d_ [e](f) `g` $h$ &amp; @SAMPLES@ \\ \0\ud800"
        escaped = (
            r"a\|b \<N\> \# \*c\* \_d\_ \[e\](f) \`g\` \$h\$ \&amp; @SAMPLES@ \\ " + "\ufffd\ufffd"
        )
        self.add(
            result(
                reason=text,
                device={**DEVICE, "name": text},
                measurements=[measurement(text, label=text, section=text)],
                ratios={text: 1},
                observations={text: 1},
                notes=[text, "- dash", "1. one", "1.5 times"],
            )
        )
        page = self.page()
        self.assertEqual(page.count(escaped), 8, page)
        self.assertTrue(page.endswith("\n- \\- dash\n- 1\\. one\n- 1.5 times\n"), page)


class Output(ReportTest):
    def test_the_file_gets_what_would_be_printed(self):
        self.add(result())
        self.assertEqual(self.page("--output", "new folder/page.md"), "")
        (page,) = (self.scratch / "new folder").iterdir()
        self.assertEqual(page.read_text(encoding="utf-8"), self.page())

    def test_a_link_stays_a_link(self):
        self.add(result())
        (self.scratch / "link.md").symlink_to("page.md")
        self.page("--output", "link.md")
        self.assertIn(b"## alpha", (self.scratch / "page.md").read_bytes())

    def test_a_result_is_never_overwritten(self):
        self.add(result())
        (self.scratch / "link.md").symlink_to("results/alpha.json")
        for name in ("results/alpha.json", "results/../results/alpha.json", "link.md"):
            self.assertIn("is the result of alpha", self.error("--output", name))

    def test_standard_streams_and_devices_are_written_into(self):
        self.add(result())
        page = self.page()
        for name in ("/dev/stdout", "/dev/fd/1"):
            self.assertEqual(self.page("--output", name), page)
        self.assertEqual(self.run_report("--output", "/dev/stderr").stderr, page)
        self.assertEqual(self.page("--output", "/dev/null"), "")
        self.assertIn("No space left", self.error("--output", "/dev/full"))

    def test_standard_output_that_is_a_file_keeps_what_it_held(self):
        self.add(result())
        log = self.scratch / "log"
        log.write_text("before\n")
        tool = REPOSITORY / "tools/samples.py"
        with log.open("ab") as stream:
            command = [sys.executable, tool, "report", self.results, "--output", "/dev/stdout"]
            subprocess.run(command, stdout=stream, check=True)
        self.assertEqual(log.read_text(encoding="utf-8"), "before\n" + self.page())

    def test_a_failure_keeps_the_old_page(self):
        (self.scratch / "page.md").write_text("old")
        self.add(result(), result("beta", schema=2))
        self.assertIn("beta.json", self.error("--output", "page.md"))
        self.add(result("beta"))
        self.assertIn("results is not a regular file", self.error("--output", "results"))
        self.assertIn("page.md", self.error("--output", "page.md/inner.md"))

    def test_only_charts_need_matplotlib(self):
        self.add(result())
        bare = ("-S", "-E")  # Hides every installed package.
        self.assertIn("## alpha", self.run_report(python_options=bare).stdout)
        message = self.error("--output", "page.md", "--charts", "charts", python_options=bare)
        self.assertIn("--charts needs matplotlib", message)
