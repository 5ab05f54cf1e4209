"""The writer in Python gives a result the fields that the one in Common does."""

import json
import re
from pathlib import Path
from unittest import mock

from reporting import REPOSITORY, ReportTest

# isort: split
from catalogue.results import writer
from catalogue.results.reader import read_result


def whole_result():
    device = writer.Device(0, "Card", "9.0", 1, 1, "13.0", "13.0")
    record = writer.Record("alpha", writer.options(9, 1, 3, False), device)
    record.add_check("wrong", 1, 2, "one is off")
    record.add_measurement("Add", "ours", "a kernel", [3, 1, 2], 8000, 0, "step", 4)
    record.leave_out("tuned", "a newer GPU")
    return json.dumps(record.as_json("passed", "it is right"))


def in_common(pattern):
    """The text of the one file that has it."""
    texts = (file.read_text("utf-8") for file in (REPOSITORY / "Common").glob("helper_*"))
    [text] = [text for text in texts if re.search(pattern, text)]
    return text


class Writer(ReportTest):
    def test_the_two_writers_have_the_same_fields(self):
        # There, each member of an object is written as {"name", value}.
        theirs = set(re.findall(r'\{"(\w+)",\s', in_common('"rate_unit"')))
        self.assertEqual(set(re.findall(r'"(\w+)": ', whole_result())), theirs)

    def test_the_reader_gets_back_what_was_written(self):
        (self.results / "alpha.json").write_text(whole_result())
        result = read_result(self.results / "alpha.json")
        [run] = result.sections["Add"]
        self.assertEqual((run.role, run.step, run.median, run.rate), ("step", 4, 2, 4))
        self.assertEqual((result.left_out, result.own_options), ({"tuned": "a newer GPU"}, ()))
        self.assertIn(f'"{result.version}"', in_common("kVersion ="))

    def test_the_driver_is_found_for_either_kernel_module(self):
        for module in ("x86_64 Kernel Module ", "Open Kernel Module for x86_64 "):
            text = f"NVRM version: NVIDIA UNIX {module} 580.65.06  Sun\nGCC version:  gcc 12.2.0 \n"
            with mock.patch.object(Path, "read_text", return_value=text):
                self.assertEqual(json.loads(whole_result())["device"]["driver"], "580.65.06")
