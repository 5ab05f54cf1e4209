"""Nodes and cards that differ from their peers in what they have, in what they ran, or in age."""

from reporting import DEVICE, result

from .fleets import EARLIER, NOW, CompareTest, gpu, report, run, timed

SAMPLES = ("alpha", "beta", "gamma")
OPTIONS = result()["options"]


def node(host, gpus=8, samples=SAMPLES, timings=None, time=NOW, **changes):
    timings = timings or [timed(), timed(name="tuned")]
    runs = [run(i, *timings, sample=name, **changes) for i in range(gpus) for name in samples]
    return report(host, runs=runs, time=time)


def loose(host, index=0, sample="alpha", **changes):
    device = {**DEVICE, **gpu(host, index)}
    return result(sample, **{"device": device, "host": {"name": host}, "time": NOW, **changes})


class Peers(CompareTest):
    def expect(self, odd, *lines, kind="DIFFERENT"):
        """`odd` alone is named beside two healthy nodes."""
        self.save(a=node("a"), b=node("b"), odd=odd)
        output = self.compare("--all", status=1)
        findings = output.replace("\n    ", " ").split("\nNOTE")[0].split("\n\n")[0]
        self.assertEqual(findings.splitlines(), [f"{kind} odd", *(f"  {x}" for x in lines)])

    def test_a_healthy_fleet_has_no_finding(self):
        self.save(a=node("a"), b=node("b"), c=node("c", time="2030-01-31T01:00:00Z"))
        self.assertRegex(self.compare(status=0), "^Compared 144 of 144")

    def test_a_slow_node_cannot_hide_behind_other_tasks(self):
        slow = [timed(300), timed(300, "tuned")]
        other_work = [{**each, "bytes": 9} for each in slow]
        every = "alpha, beta, gamma"
        for changes, remark in [
            ({"options": {**OPTIONS, "size": 9}}, f"ran {every} with --size=9, not 1000"),
            ({"options": {**OPTIONS, "benchmark": False}}, f"ran {every} without --benchmark"),
            ({"timings": [timed()]}, f"ran {every} without tuned"),
            (
                {"timings": other_work},
                f"timed other work in {every} (another seed or version can cause this)",
            ),
        ]:
            self.expect(node("odd", **{"timings": slow, **changes}), f"8 cards: {remark}")

    def test_a_node_with_other_gpus(self):
        usual = "not 8 x Imaginary GPU (in results/odd.json)"
        self.expect(node("odd", gpus=7), f"has 7 x Imaginary GPU, {usual}")
        mixed = node("odd")
        mixed["gpus"][7]["name"] = "Lesser GPU"
        self.expect(mixed, f"has 7 x Imaginary GPU and 1 x Lesser GPU, {usual}")

    def test_a_card_with_less_of_something(self):
        odd = node("odd")
        for each in odd["runs"][:3]:
            each["result"]["device"].update(multiprocessors=6, memory_bytes=2**30)
        for each in odd["runs"][3:]:  # As with another driver.
            each["result"]["device"]["memory_bytes"] -= 2**24
        lines = ("has 1.00 GiB of memory, not 3.00", "has 6 multiprocessors, not 7")
        self.expect(odd, *(f"GPU-odd-0: {line}" for line in lines))

    def test_a_report_with_few_of_the_samples_or_cards(self):
        self.expect(node("odd", samples=["beta"]), "8 cards: did not run alpha, gamma")
        self.assertRegex(self.compare("--only=beta.fast", status=0), "^Compared 24 of 24")
        odd = node("odd")
        del odd["runs"][-3:]
        odd["runs"][1] = run(0, sample="beta", status="waived", reason="no cuBLAS")
        self.expect(odd, "GPU-odd-7: did not run alpha, beta, gamma", "GPU-odd-0: waived beta")

    def test_an_old_report(self):
        dates = "on 2030-01-01, and the other cards on 2030-02-01"
        old = node("odd", time=EARLIER)
        self.expect(old, f"8 cards: ran alpha, beta, gamma {dates}", kind="STALE")
        self.save(again=node("odd", samples=["alpha"]))
        self.expect(old, f"8 cards: ran beta, gamma {dates}", kind="STALE")
        self.save(again=node("odd"))
        self.assertRegex(self.compare(status=0), "^Compared")

    def test_of_two_nodes_the_lesser_or_older_is_named(self):
        for host in ("a", "z"):
            self.save(m=node("m"), odd=node(host, gpus=7, samples=["alpha"], time=EARLIER))
            output = self.compare(status=1)
            self.assertRegex(output, f"^DIFFERENT {host}\n  has 7 .*\n  7 cards: did not run beta")
            self.assertRegex(output, f"(?s)\nSTALE {host}\n.*FAILED: 1 different, 1 stale\n")
        self.assertRegex(
            self.compare("--allow-differences", status=0), "(?s)NOTE z is different.*z is stale"
        )

    def test_a_node_counts_as_its_newest_report_shows_it(self):
        self.save(before=node("odd", time="2030-01-31T23:00:00Z"))
        lost = "has 7 x Imaginary GPU, not 8 x Imaginary GPU (in results/odd.json)"
        self.expect(node("odd", gpus=7), lost)

    def test_nodes_that_share_a_name_are_told_apart(self):
        for name, gpus in {"a": 8, "b": 7, "c": 8}.items():
            self.save(**{name: {**node(name, gpus), "host": {"name": "vm"}}})
        self.assertRegex(self.compare(status=1), r"^DIFFERENT vm \(in .*b.json\)\n  has 7 .*\n\n")

    def test_reports_of_one_gpu_each_add_up(self):
        for host, gpus in {"a": 3, "b": 2, "c": 3}.items():
            for i in range(gpus):
                self.save(**{f"{host}{i}": report(host, 100, gpus=[gpu(host, i)])})
        self.assertRegex(self.compare(status=1), "^DIFFERENT b\n  has 2 x .*, not 3 x .*\n\n")

    def test_the_same_choice_of_one_card_on_every_node_is_no_difference(self):
        for host in "ab":
            self.save(**{host: report(host, 100, gpus=[gpu(host, 0), gpu(host, 1)])})
        self.assertNotIn("DIFFERENT", self.compare(status=0))

    def test_another_model_or_driver_is_a_note(self):
        lesser = node("c", gpus=2, samples=["alpha"], device={**DEVICE, "name": "Lesser GPU"})
        lesser["gpus"] = [{**each, "name": "Lesser GPU"} for each in lesser["gpus"]]
        a, b = (node(h, device={**DEVICE, "driver": d}) for h, d in (("a", "570"), ("b", "580")))
        self.save(a=a, b=b, c=lesser)
        output = self.compare(status=0)
        self.assertIn("another driver than most\n  a, 8 cards: driver 570, not 580\n", output)
        self.assertIn("a model that no other node has\n  c: Lesser GPU\n", output)

    def test_loose_results_differ_only_from_a_majority(self):
        self.save(a=loose("a"), a2=loose("a", sample="beta"), b=loose("b", time=EARLIER))
        self.assertRegex(self.compare(status=0), "^Compared 2 of 3")
        self.save(c=loose("c"), c2=loose("c", sample="beta"))
        self.assertRegex(self.compare(status=1), "^DIFFERENT b\n.*did not run beta\nSTALE b\n")

    def test_loose_results_with_no_task_in_common_differ(self):
        for i in (0, 1):
            other = loose("b", i, options={**OPTIONS, "size": 9})
            self.save(**{f"a{i}": loose("a", i), f"b{i}": other})
        self.assertRegex(self.compare(status=1), "^DIFFERENT .\n.* ran alpha with --size=")
