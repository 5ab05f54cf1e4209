"""Several reports in one file, and reports among other output."""

import json
import re
import subprocess
import sys
from itertools import chain, zip_longest

from reporting import DEVICE, REPOSITORY, result

from .fleets import CompareTest, gpu, report, timed

SINGLE = result(device={**DEVICE, **gpu("c", 0)}, measurements=[timed(300)], host={"name": "c"})
REPORTS = [report("a", 100, 100), report("b", 100, 200), SINGLE]
A, B, C = LINES = [json.dumps(each) for each in REPORTS]
NOISE = """
==========
== CUDA ==
==========
WARNING: no driver was found in {/usr/lib}, so:
[ 3/17] pulling  10%\rpulling 100%
{"level": "info", "message": "started"}
INFO labels={"job":"burnin"}, mounts=[{"path":"/a"}, 7], {"schema":"public"} {"sample": 3}
{"job": burnin} [{"message": "cut sho
404: not found
"""


def labelled(texts, length):
    """As srun --label gives long lines: in pieces, and those of different tasks mixed."""
    tasks = [
        [f"{9 + task:2}: {text[i : i + length]}\n" for i in range(0, len(text), length)]
        for task, text in enumerate(texts)
    ]
    return "".join(chain.from_iterable(zip_longest(*tasks, fillvalue="")))


def without_places(output):
    return re.sub(r", in \S+", "", output)


class Logs(CompareTest):
    def read(self, text, encoding="utf-8"):
        (self.scratch / "log").write_bytes(text.encode(encoding))
        return self.compare("--all", reports="log", status=1).replace("\n    ", " ")

    def test_every_layout_gives_the_result_of_separate_files(self):
        self.save(**dict(zip("abc", REPORTS)))
        expected = without_places(self.compare("--all", status=1))
        self.assertRegex(expected, "(?s)^SLOW c .*SLOW b .* of 5 cards.*FAILED: 2 slow")
        indented = [json.dumps(each, indent=2, sort_keys=True) for each in REPORTS]
        for name, text in {
            "a line each": "\n".join(LINES) + "\n",
            "no line ends": "".join(LINES),
            "labels": NOISE.replace("404: ", "") + labelled(LINES, 10**6),
            "labelled pieces": labelled(LINES, 1024),
            "a piece for each character": labelled(LINES, 1),
            "a piece that starts with a result": labelled(LINES, A.index('{"schema"', 1)),
            "two steps with one label": labelled([A], 99) + labelled([B, C], 99),
            "timestamps": "".join(f"2030-02-01T00:00:00Z {line}\n" for line in LINES),
            "noise": NOISE + NOISE.join(LINES) + NOISE,
            "indented in noise": NOISE + NOISE.join(indented) + NOISE,
            "an array": json.dumps(REPORTS),
            "an array with other objects": json.dumps([{"a": 1}, *REPORTS, {"b": 2}]),
            "an indented array": json.dumps(REPORTS, indent=2),
            "no indentation": json.dumps(REPORTS, indent=0),
            "commas first": "[" + "\n,".join(LINES) + "\n]",
            "byte-order marks": "".join(f"\ufeff{line}\r\n" for line in LINES),
        }.items():
            with self.subTest(name):
                self.assertEqual(without_places(self.read(text)), expected)
        text = labelled(LINES, 100).replace("\n", "\r\n")
        self.assertEqual(without_places(self.read(text, "utf-16")), expected)

    def test_standard_input(self):
        output = self.compare(reports="-", input="\n".join(LINES), status=1)
        self.assertIn("GPU-b-1\n  Imaginary GPU, in stdin:2\n", output)
        self.save(b=report("b", 100, 200))
        output = self.compare("--baseline", "-", input=json.dumps(report("b", 50, 200)), status=1)
        self.assertIn("2.00x the time of its baseline", output)
        self.assertIn("stdin:1: there is no report", self.compare("-", input="", status=1))

    def test_a_signal_leaves_no_reader_behind(self):
        command = [sys.executable, REPOSITORY / "tools/samples.py", "compare", "-"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, text=True, **pipes) as process:
            process.stdin.write(f"{A}\n" * (2**21 // len(A)))  # So the readers have started.
            process.terminate()
            # The output ends only when the last process that inherited it has ended.
            self.assertEqual(process.communicate(timeout=60)[0], "")

    def test_a_damaged_report_is_named_and_the_others_are_compared(self):
        whole = json.dumps(report("cut", 100, 100))
        indented = json.dumps(report("cut", 100, 100), indent=2)
        second_result = whole.rindex('{"schema"')
        named = "the report of cut is cut short or damaged"
        for text, message in [
            (f"{A}\n{whole[:-3]}\n{B}\n", f"log:2: {named}: it stops at"),
            (f"{A}\n{whole[:second_result]}\n{B}\n", f"log:2: {named}"),
            (f"{A}\n{whole[:-99]}{B}\n", f"log:2: {named}"),
            (f"{A}\n{indented[:-99]}\n{B}\n", f"log:2: {named}"),
            (f"{A}\n{B}\n{{", "log:3: a report is cut short"),
            (f"{A}\n{whole[second_result:]}\n{B}\n", "log:2: .* its beginning is missing"),
            (f'{A}\n{{"log": {C}}}\n{B}\n', "log:2: .* inside other JSON"),
            (f"[{A},\n{B},\n{whole[:-99]}", f"log:3: {named}"),
            (f"[{A},\n{whole[:-99]},\n{B}]", f"log:2: {named}"),
            (f"[{A},\n{B}", "log:2: .* the array has no end"),
            (f"[{A}, null, {B}]", r"log\[1\]: the file is null"),
            (labelled([A, whole[:-99], B], 1024), f"log:2: {named}"),
            (labelled([A, whole[:30], B], 1024), "log:2: the report of task 10 is cut short"),
            (labelled([A, "execve(): No such file", B], 1024), "log: task 10 wrote no report"),
            (f'{A}\n{{"sample": "gpuCheck"}}\n{B}', "log:2: schema is missing"),
        ]:
            with self.subTest(message):
                self.assertRegex(
                    self.read(text), f"(?s)^ERROR {message}.* of 4 cards.*FAILED: 1 error, 1 slow"
                )

    def test_a_long_log_loses_no_report(self):
        lines = [json.dumps(report(f"n{i}", 100, 200 if i == 1234 else 100)) for i in range(1500)]
        self.assertRegex(
            self.read("\n".join(lines)), "(?s)^SLOW n1234 .* in log:1235\n.* of 3,000 cards"
        )
