"""Results that are saved in other ways, damaged, or do not belong together."""

import json

from reporting import DEVICE, ReportTest, measurement, result

# isort: split
from catalogue.errors import CatalogueError
from catalogue.results.reader import read_result


class Reading(ReportTest):
    def test_the_way_a_file_is_saved_changes_nothing(self):
        original = result(notes=["Größe “x”"])
        self.add(original)
        expected = self.page()
        self.assertIn("Größe “x”", expected)
        text = json.dumps(original, indent=2, ensure_ascii=False, sort_keys=True)
        (self.results / "notes.txt").write_text("not a result")
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"):
            (self.results / "alpha.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
            self.assertEqual(self.page(), expected, encoding)

    def test_files_that_are_no_result(self):
        whole = json.dumps(result()).encode()
        for data, message in {
            b"": ":1: Expecting value",
            whole[:-20]: ":1: .* at column",
            whole + b"\n" + whole: ":2: Extra data",
            b"PASSED: all checks\n": ":1: .*one run with --json",
            b'{"sample": "\xe9"}': ": this cannot be read as JSON",
            b"[" * 100_000: ":",
            b"[]": r": the file is \[\]; expected an object",
            b"{}": ": schema is missing",
        }.items():
            (self.results / "alpha.json").write_bytes(data)
            self.assertRegex(self.error(), f"^error: results.alpha.json{message}")

    def test_values_that_make_no_sense(self):
        for message, changes in {
            "schema is 2; expected 1": {"schema": 2},
            'status is "ok"; expected passed or': {"status": "ok"},
            'sample is "../up"; expected a sample': {"sample": "../up"},
            "device is null": {"device": None},
            "measurements[0].unit": {"measurements": [measurement(unit="ms")]},
            "median is 0; expected a positive time": {"measurements": [measurement(median=0)]},
            "to its maximum, 3": {"measurements": [measurement(maximum=3)]},
            "bytes is -1": {"measurements": [measurement(bytes=-1)]},
            "rate is -1": {"measurements": [measurement(rate=-1)]},
            "rate_unit is missing": {"measurements": [measurement(rate=1)]},
            "expected GB/s or GFLOP/s": {"measurements": [measurement(rate=1, rate_unit="MB/s")]},
            "repeats is 2.5": {"measurements": [measurement(repeats=2.5)]},
            'role is "best"; expected step or': {"measurements": [measurement(role="best")]},
            "step is null": {"measurements": [measurement(role="step")]},
            "left_out[0].needs is missing": {"left_out": [{"name": "tuned"}]},
            "options.own.a is []": {"options": {**result()["options"], "own": {"a": []}}},
            "device.driver is 580": {"device": {**DEVICE, "driver": 580}},
            "host.cpu is 7": {"host": {"cpu": 7}},
            'time is "today"; expected a time': {"time": "today"},
            "ratios.a is NaN": {"ratios": {"a": float("nan")}},
            "ratios.b is 1000": {"ratios": {"b": 10**400}},
            'ratios.c is "1,5"': {"ratios": {"c": "1,5"}},
        }.items():
            (self.results / "alpha.json").write_text(json.dumps({**result(), **changes}))
            self.assertIn(message, self.error())

    def test_each_field_that_is_missing_or_of_another_type_is_named(self):
        whole = result()
        file = self.results / "alpha.json"
        for holder in (whole, whole["device"], whole["options"], whole["measurements"][0]):
            # The first three are not read here, and older results lack the others.
            for key in set(holder) - {"checks", "index", "step", "role", "own", "left_out"}:
                value = holder.pop(key)
                for replacement in ({}, {key: None}, {key: [[]]}):
                    holder.update(replacement)
                    file.write_text(json.dumps(whole))
                    with self.assertRaisesRegex(CatalogueError, rf"alpha.json: \S*{key}\S* is "):
                        read_result(file)
                holder[key] = value

    def test_a_folder_with_nothing_to_report(self):
        self.results.rmdir()
        self.assertRegex(self.error(), "No such file.*results")
        self.results.mkdir()
        self.assertIn("results holds no .json file", self.error())
        self.add(result(status="waived", reason="no driver", device=None))
        self.assertRegex(self.error(), "no run passed.*\n  alpha waived: no driver")

    def test_two_results_of_one_sample(self):
        self.add(result())
        (self.results / "copy.json").write_text(json.dumps(result()))
        self.assertRegex(self.error(), "copy.json: .*alpha.json is a result of alpha too")
