"""The real gpuCheck, on the real samples and GPUs."""

import json
import os
import subprocess
import unittest

STRICT = os.environ.get("CUDA_SAMPLES_STRICT", "").lower() not in ("", "0", "false", "no", "off")


def check(*arguments, **variables):
    command = [os.environ["GPU_CHECK"], "--json", *arguments]
    done = subprocess.run(command, env={**os.environ, **variables}, stdout=subprocess.PIPE)
    report = json.loads(done.stdout)
    assert done.returncode == {"passed": 0, "failed": 1}[report["status"]], done.returncode
    return report


def failures(report):
    return [(run["sample"], run["reason"]) for run in report["runs"] if run["status"] == "failed"]


class RealSamples(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.whole = check("--seed=7")
        absent = ("no NVIDIA driver is installed", "the driver finds no CUDA device")
        if cls.whole["reason"].startswith(absent) and not STRICT:
            raise unittest.SkipTest("there is no GPU")

    def test_all_pass_and_each_on_its_own_gpu(self):
        self.assertEqual(
            self.whole["status"], "passed", (self.whole["reason"], failures(self.whole))
        )
        for run in self.whole["runs"]:
            if run["status"] == "passed":
                self.assertEqual(run["result"]["sample"], run["sample"])
                device = run["result"]["device"]
                self.assertEqual(device["uuid"], self.whole["gpus"][run["gpu"]]["uuid"])

    def test_the_seed_reaches_the_samples(self):
        [run, *_] = (run for run in self.whole["runs"] if run["sample"] == "vectorAdd")
        self.assertEqual(run["result"]["options"]["seed"], 7)

    def test_the_utilities_can_be_chosen_alone(self):
        report = check("--device=0", "--only=deviceQuery,bandwidthTest")
        self.assertEqual(report["reason"], "2 runs passed on 1 GPU")

    def test_one_gpu_too_few(self):
        expected = len(self.whole["gpus"]) + 1
        report = check(f"--expect-gpus={expected}", "--only=vectorAdd")
        self.assertEqual((report["status"], failures(report)), ("failed", []))
        self.assertIn(f"expected {expected} GPUs, but CUDA shows {expected - 1}", report["reason"])

    def test_a_floor_that_is_too_high(self):
        floors = ["--at-least=bandwidthTest.htod:100000", "--at-least=bandwidthTest.dtoh:0.01"]
        report = check("--device=0", "--only=bandwidthTest", *floors)
        [(_, reason)] = failures(report)
        self.assertRegex(reason, "^htod reached [^;]* below its floor of 100000$")

    def test_a_hidden_gpu(self):
        report = check(CUDA_VISIBLE_DEVICES="")
        self.assertEqual((report["status"], report["gpus"]), ("failed", []))
        self.assertIn("CUDA_VISIBLE_DEVICES is ''", report["reason"])
