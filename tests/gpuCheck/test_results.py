"""A sample's JSON is checked before it is believed, or copied into the report."""

import json
import random

from stand_ins import CheckTest, uuid

START = (
    f'{{"schema": 1, "sample": "alpha", "status": "passed", "device": {{"uuid": "{uuid(0)}"}}, '
    '"checks": [{"passed": true}], "extra": '
).encode()
PIECES = [bytes([byte]) for byte in b'{}[]":,\\ \n\0-+.0159eEu\x7f\x80\xc3\xed\xf4\xff']
RICH = r'[0, -1.5e+3, true, false, null, {"a": [{}]}, "\"\n\u00e9\ud83d\ude00 é 😀"]'.encode()


def damaged(rng, text):
    for _ in range(rng.randint(1, 2)):
        start = rng.randrange(len(text))
        text = text[:start] + rng.choice([b"", *PIECES]) + text[start + rng.randrange(3) :]
    return text


class Results(CheckTest):
    def run_with(self, text, code):
        (self.folder / "text").write_bytes(text)
        self.stand_in("alpha", "cat text > $file; echo 'PASSED: yes'; exit 0")
        return self.check("--only=alpha", code=code)["runs"][0]

    def test_broken_json_fails_its_run_and_spoils_no_report(self):
        values = rb"""nan -inf NaN 1,5 01 1. .5 - +1 1e 1e+ tru [1,] [,] [1} {"a"} {"a":1,} {a:1}
            'a' "a "\x" "\u12" "\u12g4" "\u-123" 1}{"a":1 1}x""".split()
        values += [b"", b"[1 2]", b'"\n"', b'"\0"', b'"\xff"', b'"\xed\xa0\x80"', 100000 * b"["]
        whole = START + b"1}"
        others = [b"", b"[]", whole[:-1], whole + b"\n" + whole, whole.replace(b"1", b"2", 1)]
        others.append(START + b'1, "left_out": [{"name": "tuned"}]}')
        for text in [START + value + b"}\n" for value in values] + others:
            with self.subTest(text[len(START) :][:40]):
                run = self.run_with(text, code=1)
                self.assertEqual(run["reason"], "said PASSED, but left no whole JSON")
                self.assertIsNone(run["result"])

    def test_all_of_json_is_kept_as_it_is_in_any_layout(self):
        extra = r"""[0, -0.5, 1e-07, 2E+3, 10, true, false, null, {}, [], [[{"status": "failed"}]],
            "\"\\\/\b\f\n\r\t\u001b\ufffd\ud83d\ude00 é € 😀"]}"""
        text = START + extra.encode()
        result = json.loads(text)
        indented = json.dumps(result, indent="\t").replace("\n", "\r\n")
        for layout in (text, indented.encode(), json.dumps(result, separators=",:").encode()):
            self.assertEqual(self.run_with(layout, code=0)["result"], result)
            self.assertEqual(len(self.lines_of("report.json")), 1)

    def test_it_accepts_what_python_accepts_among_randomly_damaged_texts(self):
        rng = random.Random(1)
        for text in (START + damaged(rng, RICH) + b"}" for _ in range(100)):
            try:
                expected = json.loads(text.decode())
            except ValueError:
                expected = None
            with self.subTest(text[len(START) :]):
                self.assertEqual(self.run_with(text, code=0 if expected else 1)["result"], expected)

    def test_a_result_from_another_gpu_or_sample_is_dropped(self):
        self.machine(gpus=2)
        first = f"""device='{{"uuid": "{uuid(0)}"}}'"""
        mix_up = f"it ran on {uuid(0)}, not on {uuid(1)}$"
        for script, reason in {
            first: f"^said PASSED, but {mix_up}",
            f"{first}; waive 'too old'": f"^said WAIVED, but {mix_up}",
            f"{first}; fail wrong": f"^wrong; {mix_up}",
            "name=alpha": "but its JSON is the result of 'alpha'$",
        }.items():
            self.stand_in("beta", f"if [ $gpu = 1 ]; then {script}; fi")
            run = self.assert_only_failure(self.check(code=1), "beta", 1, reason)
            self.assertIsNone(run["result"])

    def test_the_json_must_bear_out_the_exit_code(self):
        for script, reason in {
            "result failed; echo 'PASSED: yes'; exit 0": "PASSED, but .* status 'failed'",
            "result waived; echo 'PASSED: yes'; exit 0": "PASSED, but .* status 'waived'",
            "result failed; echo 'WAIVED: old'; exit 2": "WAIVED, but .* status 'failed'",
            "echo 'WAIVED: old'; exit 2": "WAIVED, but left no whole JSON",
            """checks='{"passed": true}, {"passed": false}'""": "holds a check that failed",
            "device=null": "names no GPU",
        }.items():
            self.stand_in("beta", script)
            self.assert_only_failure(self.check(code=1), "beta", 0, reason)
