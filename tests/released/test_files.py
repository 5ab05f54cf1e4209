"""What users stored with a release opens whole in today's tool."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from promises import losses, read_json, stored, title, tool

UNITS = {"µs": 1, "ms": 1e3, "s": 1e6}


def documents_in(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def machine_of(result):
    """What a page says of where a run was made, as far as the result records it."""
    device = result["device"]
    keys = ("name", "compute_capability", "multiprocessors", "driver", "driver_cuda", "toolkit")
    known = [device.get(key) for key in keys] + [f"{device['memory_bytes'] / 2**30:.1f} GiB"]
    known += [result.get("host", {}).get("cpu"), result.get("version"), result.get("time", "")[:10]]
    return [str(fact) for fact in known if fact]


def results_in(document):
    return [run["result"] for run in document["runs"]] if "runs" in document else [document]


class Entries(unittest.TestCase):
    def test_show_keeps_every_field(self):
        for entry in stored("entries/*.xml"):
            with self.subTest(title(entry)):
                shown = json.loads(tool("show", "--json", entry))
                self.assertEqual(losses(read_json(entry.with_suffix(".json")), shown), [])


class Report(unittest.TestCase):
    def assert_figure(self, pattern, text, value):
        found = re.search(pattern + r" \| ([\d,.]+) ?(\w*)", text)
        self.assertTrue(found, pattern)
        shown = float(found[1].replace(",", "")) * UNITS.get(found[2], 1)
        self.assertAlmostEqual(shown, value, delta=0.006 * value, msg=pattern)

    def test_the_page_has_every_figure_and_sentence(self):
        for folder in stored("results"):
            top, *sections = re.split(r"\n##+ ", tool("report", folder).replace("\\", ""))
            for result in map(read_json, folder.glob("*.json")):
                with self.subTest(title(folder), sample=result["sample"]):
                    [text] = [s for s in sections if s.startswith(result["sample"] + "\n")]
                    for fact in (*machine_of(result), result["reason"], *result["notes"]):
                        self.assertIn(fact, top + text)
                    for row in result["measurements"]:
                        self.assertIn(row["section"], text)
                        cells = re.escape(f"`{row['name']}` | {row['label']}")
                        self.assert_figure(cells, text, row["median"])
                    for name, value in {**result["ratios"], **result["observations"]}.items():
                        self.assert_figure(f"`{name}`", text, value)


class Compare(unittest.TestCase):
    def assert_every_timing_is_read(self, files):
        """Beside the stored files, a copy that took a thousand times as long is slow in each."""
        documents = [document for file in files for document in documents_in(file)]
        timings = []
        for result in (result for document in documents for result in results_in(document)):
            for row in result["measurements"]:
                row.update({key: 1000 * row[key] for key in ("median", "minimum", "maximum")})
                timings.append(f"{result['sample']}.{row['name']}")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "slow.json").write_text(json.dumps(documents), "utf-8")
            only = "--only=" + ",".join(timings)  # So that forms on the CPU are compared too.
            words = tool("compare", folder, "--all", only, "--baseline", *files, code=1).split()
        self.assertEqual([timing for timing in timings if f"{timing}:" not in words], [])
        self.assertEqual({"ERROR", "MISSING"} & set(words), set())

    def test_it_reads_every_timing(self):
        groups = [sorted(folder.glob("*.json")) for folder in stored("results")]
        groups += [[file] for file in stored("gpuCheck/passed.json") + stored("grader/*.jsonl")]
        for files in groups:
            with self.subTest(title(files[0])):
                self.assert_every_timing_is_read(files)

    def test_it_names_what_the_grader_did_not_pass(self):
        for file in stored("grader/*.jsonl"):
            for line in documents_in(file):
                if line["status"] != "passed":
                    text = " ".join(tool("compare", file, "--all", code=1).split())
                    self.assertIn(line["reason"], text)

    def test_it_names_all_that_went_wrong_in_a_gpu_check(self):
        for file in stored("gpuCheck/failed.json"):
            report = read_json(file)
            expected = [report["host"]["name"], report["reason"]]
            for run in report["runs"]:
                if run["status"] != "passed":
                    expected += [run["sample"], run["reason"]]
                if run["status"] == "failed":
                    gpu = report["gpus"][run["gpu"]]
                    expected += [gpu["name"], gpu["uuid"], gpu["pci_address"]]
            text = " ".join(tool("compare", file, "--all", code=1).split())
            self.assertEqual([fact for fact in expected if fact not in text], [], text)
            self.assertNotIn("ERROR", text)
