"""`compare`, on made-up fleets."""

import json
import re

from reporting import DEVICE, REPOSITORY, in_old_style, result

from .fleets import EARLIER, NOW, CompareTest, gpu, report, run, single, timed


class AmongPeers(CompareTest):
    def test_failures_come_first_and_then_the_slowest(self):
        failure = run(0, status="failed", reason="timed out")
        self.save(a=report("a", 100, 150, 300, 100, 100), b=report("b", runs=[failure]))
        self.assertEqual(
            self.compare(status=1).split("DIFFERENT")[0].splitlines(),
            [
                "FAILED b 0000:00:00.0 GPU-b-0",
                "  Imaginary GPU, in results/b.json",
                "  alpha: timed out",
                "SLOW a 0000:02:00.0 GPU-a-2",
                "  Imaginary GPU, in results/a.json",
                "  alpha.fast: 3.00x the time of its model (300 µs, not 100 µs)",
                "SLOW a 0000:01:00.0 GPU-a-1",
                "  Imaginary GPU, in results/a.json",
                "  alpha.fast: 1.50x the time of its model (150 µs, not 100 µs)",
            ],
        )

    def test_the_tolerance_applies_to_the_best_repeat(self):
        self.save(a=report("a", 100, 100, runs=[run(2, timed(200, minimum=119))]))
        self.assertIn("Compared 3 of 3 timings of 3 cards", self.compare(status=0))
        self.assertIn("GPU-a-2", self.compare("--tolerance=17.5%", status=1))

    def test_a_time_within_the_usual_spread_is_not_slow(self):
        noisy = [run(i, timed(median, maximum=160)) for i, median in enumerate((100, 100, 160))]
        self.save(a=report("a", runs=noisy))
        self.assertNotIn("SLOW", self.compare(status=0))

    def test_most_cards_can_be_slow(self):
        for slow, fast in ((2, 1), (7, 1), (90, 10)):
            self.save(a=report("a", *[300] * slow, *[100] * fast))
            output = self.compare("--all", status=1)
            self.assertEqual(output.count("3.00x the time of its model"), slow)
            self.assertIn(f"FAILED: {slow} slow\n", output)

    def test_one_fast_card_in_a_large_fleet_makes_no_other_slow(self):
        self.save(a=report("a", 50, *[100] * 39))
        self.assertNotIn("SLOW", self.compare(status=0))

    def test_only_like_is_compared_with_like(self):
        options = result()["options"]
        unlike = [
            run(2, timed(900), device={**DEVICE, "name": "Lesser GPU"}),
            run(3, timed(900), sample="beta"),
            run(4, timed(900, "other")),
            run(5, timed(900), options={**options, "size": 9}),
            run(6, timed(900), options={**options, "benchmark": False}),
            run(7, timed(900, bytes=9)),
            run(8, timed(900, clock="host")),
        ]
        self.save(a=report("a", 100, 100, runs=unlike))
        output = self.compare("--allow-differences", status=0)
        self.assertIn("NOTE 7 cards had no timing that could be compared", output)

    def test_one_card_is_no_comparison_and_two_are(self):
        self.save(a=report("a", 100), copy=report("a", 100))
        self.assertIn("ERROR nothing could be compared", self.compare(status=1))
        self.save(b=report("b", 130))
        self.assertIn("SLOW b 0000:00:00.0 GPU-b-0", self.compare(status=1))

    def test_a_card_counts_once_with_its_newest_timing(self):
        single = result(device={**DEVICE, **gpu("b", 0)}, measurements=[timed(200)], time=NOW)
        self.save(a=report("a", 100), b=report("b", 200), c=single)
        self.save(d=report("b", 100, time=EARLIER))
        output = self.compare("results/b.json", self.results, status=1)
        self.assertRegex(output, "(?s)^SLOW b .* 2.00x.*2 of 2 timings of 2 cards")

    def test_a_later_pass_does_not_hide_a_failure(self):
        failure = run(0, status="failed", reason="wrong sum")
        self.save(a=report("a", 100, 100), b=report("a", runs=[failure], time=EARLIER))
        self.assertIn("alpha: wrong sum", self.compare(status=1))

    def test_results_without_a_uuid_count_by_their_content(self):
        slow = result(measurements=[timed(200)])
        self.save(a=result(measurements=[timed()]), b=slow, c=dict(reversed(slow.items())))
        self.assertRegex(self.compare(status=1), "(?s)^SLOW results/b.json\n.* of 2 cards")

    def test_only_restricts_the_timings(self):
        both = [run(i, timed(), timed(time, "odd")) for i, time in enumerate((100, 200))]
        self.save(a=report("a", runs=both))
        self.assertIn("2 of 2 timings", self.compare("--only=alpha.fast", status=0))
        self.assertIn("alpha.odd: 2.00x", self.compare("--only=alpha", status=1))
        self.assertIn(
            "--only names alpha.fats", self.compare("--only=alpha.fast,alpha.fats", status=1)
        )

    def test_forms_on_the_cpu_make_no_card_slow(self):
        for uses_gpu in (False, True):
            facts = {"uses_gpu": uses_gpu, "label": "no GPU" if uses_gpu else "a kernel"}
            runs = [run(i, timed(), timed(t, "host", **facts)) for i, t in enumerate((100, 300))]
            self.save(a=report("a", runs=runs))
            self.compare(status=int(uses_gpu))
            self.compare("--only=alpha", status=int(uses_gpu))
            self.assertIn("alpha.host: 3.00x", self.compare("--only=alpha.host", status=1))

    def test_a_waiver_is_a_note(self):
        waived = [run(i, sample="beta", status="waived", reason="no cuBLAS") for i in (0, 1)]
        self.save(a=report("a", 100, 100, runs=waived))
        self.assertIn("beta on 2 cards: no cuBLAS", self.compare(status=0))

    def test_a_node_fails_without_a_failed_run(self):
        self.save(
            a=report("a", 100, 100, status="failed", reason="2 GPUs of 8"),
            b=report("b", status="failed", reason="no GPU"),
            c=result(status="waived", reason="no driver", device=None),
        )
        output = self.compare(status=1)
        self.assertIn("FAILED a\n  2 GPUs of 8 (in results/a.json)\nFAILED b\n  no GPU", output)
        self.assertIn("FAILED results/c.json\n  alpha: no driver", output)

    def test_failed_nodes_that_share_a_name_count_apart(self):
        down = report("vm", status="failed", reason="no driver")
        self.save(a=down, b=down, c=down, d=report("d", 100, 100))
        self.assertRegex(self.compare(status=1), r"(?s)a\.json.*b\.json.*c\.json.*: 3 failed\n")
        alpha, beta = (
            result(name, status="waived", reason="no driver", device=None, host={"name": "vm"})
            for name in ("alpha", "beta")
        )
        self.save(a=alpha, b=beta, c=alpha)
        self.assertIn("FAILED: 2 failed\n", self.compare(status=1))

    def test_a_node_that_failed_twice_is_known_by_its_cards(self):
        short = report("a", 100, 100, status="failed", reason="2 GPUs of 8")
        self.save(a=short, b={**short, "time": EARLIER})
        self.assertIn("FAILED: 1 failed\n", self.compare(status=1))

    def test_different_nodes_that_share_a_name_count_apart(self):
        sizes = {"a": 3, "b": 3, "c": 2, "d": 2}
        self.save(
            **{k: {**report(k, *[100] * n), "host": {"name": "vm"}} for k, n in sizes.items()}
        )
        self.assertRegex(self.compare(status=1), r"(?s)^DIFFERENT vm \(in results/c.*: 2 different")


class WithABaseline(CompareTest):
    def against(self, *arguments, status):
        return self.compare("--baseline", "old", *arguments, status=status)

    def test_a_card_is_held_to_its_own_result(self):
        self.save("old", a=report("a", 100, 150, time=EARLIER))
        self.save(a=report("a", 150, 150))
        self.assertRegex(self.against(status=1), "(?s)^SLOW .*GPU-a-0.*of its baseline.*: 1 slow")

    def test_a_lucky_baseline_gets_the_noise_of_its_model(self):
        noisy = [run(i, timed(120, maximum=150)) for i in (1, 2)]
        self.save("old", a=report("a", 100, runs=noisy, time=EARLIER))
        self.save(a=report("a", 130, runs=noisy))
        self.assertNotIn("SLOW", self.against(status=0))

    def test_missing_and_replaced_cards(self):
        self.save("old", a=report("a", 100, 100, time=EARLIER))
        self.save(a=report("a", 100))
        self.assertIn(
            "MISSING a: 1 card of the baseline\n  0000:01:00.0 GPU-a-1", self.against(status=1)
        )
        self.save(a=report("a", 100, 100, gpus=[gpu("a", 0), gpu("new", 1)]))
        self.assertRegex(self.against(status=0), "gave way .*\n  a 0000:01:00.0 GPU-a-1")

    def test_a_new_card_replaces_only_one_on_nodes_that_share_a_name(self):
        vm = {"host": {"name": "vm"}}
        self.save("old", **{name: report(name, 100, time=EARLIER) | vm for name in "ab"})
        self.save(c=report("c", 100) | vm)
        self.assertIn("MISSING vm: 1 card", self.against(status=1))

    def test_a_card_is_missing_from_single_results_of_the_same_fleet(self):
        self.save("old", a=single("a", EARLIER), b=single("b", EARLIER))
        self.save(a=single("a", NOW))
        self.assertIn("MISSING b: 1 card", self.against(status=1))

    def test_a_card_of_a_report_is_missing_even_if_all_the_others_are(self):
        self.save("old", a=report("a", 100, time=EARLIER))
        self.save(b=report("b", 100))
        self.assertIn("MISSING a: 1 card", self.against(status=1))

    def test_a_newer_result_that_names_no_place_keeps_the_known_one(self):
        placeless = single("a", "2030-01-02T00:00:00Z")
        del placeless["host"], placeless["device"]["pci_address"]
        placed = report("a", 100, time=EARLIER)
        self.save(a=report("a", 100, gpus=[gpu("new", 0)]))
        for first, second in ((placed, placeless), (placeless, placed)):
            self.save("old", a=first, b=second)
            self.assertRegex(self.against(status=0), "gave way .*\n  a 0000:00:00.0 GPU-a-0")

    def test_a_report_is_not_its_own_baseline(self):
        for folder in ("old", "results"):
            self.save(folder, a=report("a", 100, 100))
        self.assertIn("nothing could be compared with the baseline", self.against(status=1))

    def expect_a_baseline_for_their_model(self, results):
        mine = json.loads((results / "simpleZeroCopy.json").read_text())
        mine["device"].update(uuid="GPU-mine", pci_address="0000:42:00.0")
        mine["host"] = {"name": "my-workstation", "cpu": None}
        self.save(a=mine)
        self.assertIn("only by model", self.compare("--baseline", results, status=0))
        for each in mine["measurements"]:
            each.update({key: each[key] * 3 for key in ("minimum", "median", "maximum")})
        self.save(a=mine)
        output = self.compare("--baseline", results, status=1)
        self.assertIn("3.00x the time of the baseline's model", output)

    def test_published_results_are_a_baseline_for_their_model(self):
        self.expect_a_baseline_for_their_model(REPOSITORY / "docs/results")

    def test_released_results_without_a_uuid_are_a_baseline_for_their_model(self):
        self.expect_a_baseline_for_their_model(REPOSITORY / "tests/released/f98e230/results")


def with_options(index, median, **own):
    return run(index, timed(median), options={**result()["options"], "own": own})


def unrecorded(index, median, *more):
    each = run(index, timed(median), *more)
    return {**each, "result": in_old_style(each["result"])}


class OwnOptions(CompareTest):
    def test_a_run_with_others_is_different_and_not_slow(self):
        usual = [with_options(i, 100, radius=3, wc=True) for i in (0, 1)]
        for own, remark in (
            ({"radius": 7, "wc": True}, "ran alpha with --radius=7\n"),
            ({"radius": 3, "wc": False}, "ran alpha without --wc\n"),
        ):
            self.save(a=report("a", runs=[*usual, with_options(2, 450, **own)]))
            output = self.compare(status=1)
            self.assertIn(remark, output)
            self.assertNotIn("SLOW", output)

    def test_their_order_an_unset_flag_and_the_device_make_no_difference(self):
        first = with_options(0, 100, a=1, b="x")
        self.save(a=report("a", runs=[first, with_options(1, 200, b="x", a=1, c=False, device=1)]))
        self.assertIn("FAILED: 1 slow\n", self.compare(status=1))

    def test_a_run_that_did_not_record_them_is_taken_to_have_the_usual_ones(self):
        new = [with_options(i, 200, radius=radius) for i, radius in enumerate((7, 3, 3))]
        self.save("old", a=report("a", runs=[unrecorded(i, 100) for i in range(3)], time=EARLIER))
        self.save(a=report("a", runs=new))
        output = self.compare("--baseline", "old", status=1)
        self.assertEqual(re.findall(r"SLOW .* (GPU-a-\d)", output), ["GPU-a-1", "GPU-a-2"])

    def test_such_runs_are_peers_of_each_other_and_of_new_ones(self):
        on_cpu = timed(900, "host", label="no GPU, 12 threads")
        for first in (unrecorded(0, 100), with_options(0, 100, radius=3)):
            self.save(a=report("a", runs=[first, unrecorded(1, 200, on_cpu)]))
            self.assertRegex(self.compare(status=1), "2 of 2 timings.*\nFAILED: 1 slow\n")


class Input(CompareTest):
    def test_bad_files_are_named_and_hide_nothing(self):
        damaged = [run(0, timed(unit="ms"), sample="beta"), run(1, timed(200))]
        self.save(a=report("a", 100, runs=damaged), b=report("b", 100, gpus=[]))
        self.save(c=report("c", 100, schema=2), d=report("d"), e=[])
        (self.results / "empty.json").touch()
        (self.results / "cut.json").write_text(json.dumps(report("cut", 100))[:-30])
        self.save("none")
        output = self.compare("absent.json", "none", "--baseline", "gone", status=1)
        for message in (
            "a.json: runs[1].result.measurements[0].unit is",
            "b.json: runs[0].gpu is 0",
            "c.json: schema is 2",
            "d.json: runs is []",
            "e.json:1: there is no report",
            "empty.json:1:",
            "cut.json:1:",
            "absent.json: No such file",
            "none holds no .json file",
            "in the baseline, gone: No such file",
            "SLOW a 0000:01:00.0 GPU-a-1",
        ):
            self.assertIn(message, output)

    def test_a_bad_file_fails_a_healthy_fleet(self):
        self.save(a=report("a", 100, 100))
        (self.results / "b.json").touch()
        self.assertIn("FAILED: 1 error", self.compare(status=1))

    def test_bad_command_lines(self):
        for option in ("--tolerance=-1", "--tolerance=nan", "--tolerance=7,5", "--only=a,"):
            self.assertIn("is not a", self.compare(option, status=2))

    def test_the_way_a_file_is_saved_changes_nothing(self):
        self.save(a=report("a", 100, 200))
        expected = self.compare(status=1)
        text = json.dumps(report("a", 100, 200), indent=2, sort_keys=True).replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16"):
            (self.results / "a.json").write_bytes(text.encode(encoding))
            self.assertEqual(self.compare(status=1), expected)

    def test_text_stays_text_and_output_stays_short(self):
        reason = "\x1b[2J\nPASSED: " + "word " * 100
        runs = [run(0, sample=f"s{i}", status="failed", reason=f"{i}{reason}") for i in range(5)]
        self.save(**{"a\x1b\nb": report("a\r", runs=runs)})
        brief, whole = self.compare(status=1), self.compare("--all", status=1)
        self.assertIn("and 2 more", brief)
        self.assertEqual(whole.count("word"), 500)
        for output in (brief, whole):
            self.assertNotRegex(output, "(?m)\x1b|^PASSED|.{81}")
