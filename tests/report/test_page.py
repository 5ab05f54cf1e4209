"""What the page says about results that can be read."""

import re

from reporting import DEVICE, ReportTest, measurement, result

EXPECTED = """## alpha

Passed with `--benchmark --size=1000 --seed=1 --repeats=21`: 1 check matched the reference.

**Add**

| Variant | What it does | Median | Min–max | GB/s | Clock |
|---|---|--:|--:|--:|---|
| `fast` | the fast way | 2.00 µs | 1.00–4.00 µs | 2,500 | GPU |
| `slow` | the slow way | 1.00 ms | 0.500–2.00 ms | 5.00 | host |

**Wait**

| Variant | What it does | Median | Min–max | GB/s | Clock |
|---|---|--:|--:|--:|---|
| `idle` | the idle way | 25.0 s | 12.5–50.0 s |  | GPU |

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
            measurement("fast", 2),
            measurement("slow", 999.96, clock="host"),
            measurement("idle", 2.5e7, section="Wait", bytes=0),
        ]
        self.add(
            result(
                measurements=runs,
                ratios={"fast_vs_slow": 499.98, "slow_vs_fast": 0.002, "odd": None},
                observations={"footprint_bytes": 2**25, "share": 0.125},
                notes=["First.", "Second."],
            )
        )
        page = self.page()
        self.assertEqual(page[page.index("## alpha") :], EXPECTED)
        for part in (
            "| Card | Imaginary GPU |",
            "| Memory | 3.00 GiB |",
            "| Driver's CUDA version | 12.4 |",
            "| CUDA Toolkit | 12.2 |",
            "\ncmake --workflow --preset benchmark\npython3 tools/samples.py report build/",
            "## Method",
        ):
            self.assertIn(part, page)

    def test_a_comparison_program_goes_under_its_sample(self):
        self.add(*map(result, ("Beta", "alpha_blas", "alpha", "alpha2", "lone_wolf")))
        self.assertEqual(
            re.findall(r"(?m)^##+ (?!Method).*", self.page()),
            ["## alpha", "### alpha_blas", "## alpha2", "## Beta", "## lone_wolf"],
        )

    def test_a_run_that_did_not_pass_shows_its_reason_and_no_figures(self):
        self.add(
            result("alpha", status="failed", reason="[3] is nan", ratios={"a_vs_b": 9}),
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
