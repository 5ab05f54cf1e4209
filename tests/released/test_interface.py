"""The options, commands, exit codes and presets that the user docs of f6df4c5 show still work."""

import json
import os
import re
import unittest
from pathlib import Path

from promises import HERE, ROOT, kinds, losses, read_json, run, tool

BIN, BUILD = Path(os.environ["CUDA_SAMPLES_BIN"]), Path(os.environ["CUDA_SAMPLES_BUILD"])
RELEASE = HERE / "f6df4c5"

COMMON = """--size=1024 --seed=2 --repeats=1000 --benchmark --form=a --form=b
    --json-file=result.json --at-least=a:0.5 --at-least b:35"""
WITHOUT_OWN = """vectorAdd roofline reduction histogram scan radixSort spmv virtualMemory
    greenContexts simpleAWBarrier"""
SAMPLES = dict.fromkeys(WITHOUT_OWN.split(), COMMON) | {
    "deviceQuery": "--noprompt",
    "imageBlur": "--height=100 --radius=7 --output=blur.pgm",
    "bandwidthTest": "--htod --dtoh --dtod --memory=pinned --wc --csv --cputiming --noprompt "
    "--mode=range --start=1 --end=10000 --increment=1000",
    "simpleStreams": "--chunks=4",
    "transpose": "--columns=100",
    "findingBugs": "--bug=race",
    "matrixMul": "-hA=10 -wA=20 -hB=20 -wB=30",
    "stencil": "--columns=100 --steps=500",
    "simpleZeroCopy": "--use_generic_memory",
    "UnifiedMemoryStreams": "--threads=64 --tasks=4096 --products=1000 --threshold=100",
    "simpleCudaGraphs": "--kernels=1000 --dot=graph.dot",
    "graphMemoryNodes": "--dot=graph.dot",
    "graphConditionalNodes": "--unroll=256 --limit=100 --host-only",
    "streamOrderedAllocationIPC": "--processes=8 --deadline=3600",
    "clusterSoftmax": "--rows=100",
    "tensorCoreGemm": "--m=10 --n=20 --k=30 --padded --tiling=7",
    "rmsNorm": "--rows=100",
    "quantizedGemv": "--columns=256",
    "flashAttention": "--batch=2 --heads=3 --head-size=64 --product=100",
}
GPU_CHECK = """--expect-gpus=8 --device=0 --seed=2 --at-least=bandwidthTest.htod:35 --timeout=60
    --benchmark --strict --json --json-file=report.json --junit=report.xml"""
COMMANDS = {
    "list": "--concept --keyword --call --arch",
    "show": "--json",
    "check": "--fix",
    "new": "--help",
    "export": "--lesson",
    "report": "--output --charts",
    "exercise": "--help",
    "grade": "--json --time-limit",
    "compare": "--tolerance --only --all --baseline --allow-differences",
}
EXIT_CODES = {
    "list --call cudaMallocAsync --arch sm75": 0,
    "list --call cudaNoSuchCall": 1,
    "export reduction folder --lesson": 0,
    "exercise vectorAdd mine.cu": 0,
    "grade vectorAdd": 64,
    "compare --tolerance=much -": 2,
}
BUILD_OPTIONS = "HOST_TESTS GPU_TESTS BENCHMARK EXERCISES WERROR SANITIZE NARROW_TO CODE_PATHS"


class Programs(unittest.TestCase):
    """Every GPU is hidden, so a program that takes its options goes on to find none."""

    def expect(self, code, name, arguments):
        done = run(BIN / name, *arguments.split())
        self.assertEqual(done.returncode, code, f"{arguments}: {done.stdout}{done.stderr}")
        return done.stdout

    def test_each_sample_takes_its_options_and_waives_with_every_field(self):
        released = read_json(RELEASE / "results/imageBlur.json")
        fields = {**kinds(released), "device": type(None), "options": kinds(released["options"])}
        for sample, options in SAMPLES.items():
            with self.subTest(sample):
                self.assertTrue(any(ROOT.glob(f"Samples/*/{sample}/info.xml")))
                if not (BIN / sample).exists():
                    self.skipTest("this build leaves it out")
                result = json.loads(self.expect(2, sample, f"--device 0 {options} --json"))
                found = {**kinds(result), "options": kinds(result["options"])}
                self.assertEqual(losses(fields, found), [])

    def test_the_other_exit_codes(self):
        for program, failing in (("vectorAdd", "--strict"), ("gpuCheck", "")):
            self.assertIn("--device", self.expect(0, program, "-h"))
            self.assertRegex(self.expect(0, program, "--version"), r"\d+\.\d+\.\d+")
            self.assertRegex(self.expect(1, program, failing), r"(?m)^FAILED: .*\n\Z")
            self.assertEqual(self.expect(64, program, "--no-such-option"), "")

    def test_gpu_check_takes_its_options(self):
        for choice in ("--only=vectorAdd,bandwidthTest", "--skip=scan"):
            report = json.loads(self.expect(1, "gpuCheck", f"{GPU_CHECK} {choice}"))
            self.assertEqual(report["status"], "failed")


class Tool(unittest.TestCase):
    def test_it_has_its_commands_and_options(self):
        for command, options in COMMANDS.items():
            offered = re.findall(r"--[\w-]+", tool(command, "--help"))
            self.assertLessEqual(set(options.split()), set(offered), command)

    def test_it_has_its_exit_codes(self):
        for line, code in EXIT_CODES.items():
            with self.subTest(line):
                tool(*line.split(), code=code)


class Build(unittest.TestCase):
    def test_it_has_its_presets(self):
        presets = read_json(ROOT / "CMakePresets.json")
        for step in ("configure", "build", "workflow"):
            names = {item["name"] for item in presets[f"{step}Presets"] if not item.get("hidden")}
            self.assertLessEqual({"run", "test", "gpu-test", "benchmark"}, names, step)

    def test_each_preset_builds_in_the_folder_of_its_name(self):
        presets = read_json(ROOT / "CMakePresets.json")["configurePresets"]
        folders = {item["binaryDir"] for item in presets if "binaryDir" in item}
        self.assertEqual(folders, {"${sourceDir}/build/${presetName}"})

    def test_it_declares_its_options(self):
        # A preset puts a variable into the cache even if the project no longer knows it.
        cache = (BUILD / "CMakeCache.txt").read_text("utf-8")
        declared = re.findall(r"(?m)^//(?!No help).*\nCUDA_SAMPLES_(\w+):", cache)
        self.assertLessEqual(set(BUILD_OPTIONS.split()), set(declared))

    def test_find_package_answers_the_released_version(self):
        file = BUILD / "package_files/CudaSamplesConfigVersion.cmake"
        options = [f"-DFILE={file}", "-DPACKAGE_FIND_VERSION=0.3", "-DPACKAGE_FIND_VERSION_MAJOR=0"]
        done = run(os.environ["CMAKE_COMMAND"], *options, "-P", HERE / "require_version.cmake")
        self.assertEqual(done.returncode, 0, done.stderr)
