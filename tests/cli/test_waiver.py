"""What each sample says where it finds no GPU, as text and as JSON."""

import json
import os
import socket
import unittest

from programs import FAILED, WAIVED, for_each_program

REASON = "no NVIDIA driver is installed|the driver finds no CUDA device"


class Waiver(unittest.TestCase):
    def assert_verdict(self, done, code, word):
        self.assertEqual((done.returncode, done.stderr), (code, ""), done.stdout)
        self.assertRegex(done.stdout.splitlines()[-1], f"^{word}: ({REASON})")
        self.assertNotIn("PASS", done.stdout)

    @for_each_program
    def test_no_gpu_is_a_waiver(self, program):
        for strict in (None, "", "0", "false", "No", "OFF"):
            self.assert_verdict(program.run(strict=strict), WAIVED, "WAIVED")
        self.assert_verdict(program.run("--benchmark"), WAIVED, "WAIVED")

    @for_each_program
    def test_strict_mode_makes_it_a_failure(self, program):
        self.assert_verdict(program.run("--strict"), FAILED, "FAILED")
        self.assert_verdict(program.run("--strict", strict="0"), FAILED, "FAILED")
        self.assert_verdict(program.run(strict="1"), FAILED, "FAILED")

    @for_each_program
    def test_json_is_one_object_with_every_field(self, program):
        options = {"size": 77, "seed": 2**64 - 1, "repeats": 3}
        arguments = [f"--{name}={value}" for name, value in options.items()]
        if "size" not in [name for name, _, _ in program.options()]:
            options, arguments = {"size": 0, "seed": 1, "repeats": 5}, []
        for strict, code, status in (("0", WAIVED, "waived"), ("1", FAILED, "failed")):
            done = program.run("--json", *arguments, strict=strict)
            self.assertEqual((done.returncode, done.stderr), (code, ""))
            result = json.loads(done.stdout)
            self.assertRegex(result.pop("reason"), REASON)
            self.assertRegex(result.pop("time"), r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")
            host = result.pop("host")
            self.assertEqual((host["name"], set(host)), (socket.gethostname(), {"name", "cpu"}))
            own = result["options"].pop("own")
            self.assertLessEqual(set(own), {name for name, _, _ in program.options()})
            expected = {
                "schema": 1,
                "sample": program.name,
                "status": status,
                "device": None,
                "options": {**options, "benchmark": False, "forms": []},
                "checks": [],
                "measurements": [],
                "left_out": [],
                "ratios": {},
                "observations": {},
                "notes": [],
                "version": os.environ["CUDA_SAMPLES_VERSION"],
            }
            self.assertEqual(result, expected)
